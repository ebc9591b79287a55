#include "core/compile/machine_code.h"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <string>

namespace warpglass::compile {
namespace {

using InstructionKind = MachineInstruction::Kind;

/// The words are in the order in which `nvdisasm -hex` prints them.
MachineInstruction decoded(uint32_t capability, uint64_t low, uint64_t high = 0x000fea0003800000) {
  const std::array words{low, high};
  std::string text(sizeof words, '\0');
  std::memcpy(text.data(), words.data(), sizeof words);
  return decode_machine_code(text, capability).value().at(0);
}

TEST(MachineCode, OpcodesGiveKindsWhateverTheirOperands) {
  EXPECT_EQ(decoded(75, 0x0000000006027a24).kind, InstructionKind::multiply);          // IMAD with a constant
  EXPECT_EQ(decoded(75, 0x0000000c07077224).kind, InstructionKind::multiply);          // IMAD
  EXPECT_EQ(decoded(75, 0x0000000400047308).kind, InstructionKind::special_function);  // MUFU
  EXPECT_EQ(decoded(75, 0x0000000002037381).kind, InstructionKind::memory);            // LDG
  EXPECT_FALSE(decoded(75, 0x0000000002037381).is_predicated);
  EXPECT_TRUE(decoded(75, 0x0000000008039984).is_predicated);               // @!P1 LDS
  EXPECT_EQ(decoded(80, 0x00000000fffff984).kind, InstructionKind::other);  // @!PT LDS
}

TEST(MachineCode, BranchesAreEncodedDifferentlyFromHopperOn) {
  EXPECT_EQ(decoded(75, 0x0000003000001947).target, 4U);
  EXPECT_EQ(decoded(90, 0x0000000000188947).target, 7U);
  EXPECT_EQ(decoded(75, 0xfffffff000007947).target, 0U);
  EXPECT_EQ(decoded(90, 0xfffffffc00fc7947).target, 0U);
  EXPECT_TRUE(decoded(120, 0x0000000100b87547, 0x002fea000b800000).is_predicated);  // BRA.U UP0
  EXPECT_EQ(decoded(80, 0x0000001000000944).kind, InstructionKind::branch);         // @P0 CALL over one
}

TEST(MachineCode, StackAccessesHaveOffsetsAndWidths) {
  const MachineInstruction store = decoded(80, 0x0000782401007387, 0x000fe80000100a00);  // STL.64 [R1+0x78]
  EXPECT_EQ(store.kind, InstructionKind::stack_store);
  EXPECT_EQ(store.offset, 0x78U);
  EXPECT_EQ(store.width, 8);
}

TEST(MachineCode, OnlyLoadsThroughL1HoldTheScoreboardsThatInstructionsAwait) {
  constexpr uint64_t kWritesScoreboard2 = 0x000ea80000000000;
  EXPECT_EQ(decoded(75, 0x0000000002037381, kWritesScoreboard2).held_by_load, 0b100);  // LDG
  EXPECT_EQ(decoded(75, 0x0000000008039984, kWritesScoreboard2).held_by_load, 0);      // LDS
  EXPECT_EQ(decoded(75, 0x0000000c07077224, 0x004fe20000000000).awaited, 0b100);
}

TEST(MachineCode, UnknownArchitecturesAndPartialInstructionsAreNotRead) {
  EXPECT_FALSE(decode_machine_code(std::string(16, '\0'), 61));
  EXPECT_FALSE(decode_machine_code(std::string(16, '\0'), 130));
  EXPECT_FALSE(decode_machine_code(std::string(24, '\0'), 80));
}

}  // namespace
}  // namespace warpglass::compile
