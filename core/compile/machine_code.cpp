#include "core/compile/machine_code.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <initializer_list>

// NVIDIA does not document the encoding. These fields and numbers come from comparing cubins with nvdisasm's
// listings of them.
namespace warpglass::compile {
namespace {

using MachineKind = MachineInstruction::Kind;

constexpr uint32_t kFirstKnownCapability = 75;
constexpr uint32_t kLastKnownCapability = 121;

struct Encoding {
  std::array<uint64_t, 2> words{};

  uint32_t field(uint32_t first, uint32_t bits) const {
    return static_cast<uint32_t>(words[first / 64] >> first % 64 & ((uint64_t{1} << bits) - 1));
  }
  /// The three bits above it only tell registers from constants.
  uint32_t opcode() const { return field(0, 9); }
};

constexpr uint32_t kTruePredicate = 7;
constexpr uint32_t kFalsePredicate = 15;

MachineKind kind_of(uint32_t opcode, uint32_t capability) {
  const auto is = [&](std::initializer_list<uint32_t> opcodes) {
    return std::ranges::count(opcodes, opcode) != 0;
  };
  if (is({0x020, 0x021, 0x023, 0x030, 0x031, 0x032})) return MachineKind::fp32;  // FMUL to HMUL2
  if (opcode >= 0x049 && opcode <= 0x04b) return MachineKind::fp32;              // FFMA2 to FADD2
  if (opcode >= 0x024 && opcode <= 0x027) return MachineKind::multiply;          // IMAD, IDP
  if (opcode == 0x035 && capability < 100) return MachineKind::fp32;             // HFMA2.MMA, later IADD
  if (opcode >= 0x028 && opcode <= 0x02b) return MachineKind::fp64;              // DMUL to DFMA
  if (is({0x037, 0x03c, 0x03d, 0x03f, 0x07a, 0x1f0, 0x1f1, 0x1f3})) return MachineKind::tensor;
  if (is({0x03a, 0x03b, 0x044})) return MachineKind::memory;  // MOVM, LDSM, STSM
  if (opcode == 0x012) return MachineKind::logic;
  if (opcode < 0x050) return MachineKind::integer;
  if (opcode < 0x100) return MachineKind::other;             // the uniform datapath
  if (opcode < 0x118) return MachineKind::special_function;  // MUFU, conversions, bit counts
  if (opcode == 0x11d) return MachineKind::barrier;
  if (opcode == 0x144) return MachineKind::call;
  if (opcode == 0x147) return MachineKind::branch;
  if (is({0x149, 0x14a, 0x14c, 0x158, 0x159})) return MachineKind::indirect_branch;  // BRX, JMP, JMX
  if (is({0x14d, 0x150, 0x15c})) return MachineKind::exit;                           // EXIT, RET, BPT
  // LDC reads through the constant cache.
  const bool is_load_or_store = opcode >= 0x180 && opcode <= 0x18e && opcode != 0x182;
  return is_load_or_store || is({0x1a6, 0x1a7, 0x1a8, 0x1a9, 0x1ae}) ? MachineKind::memory
                                                                     : MachineKind::other;
}

/// In instructions, from the next one. From sm_90 on, the lowest eight bits lie apart.
int64_t branch_distance(const Encoding& encoding, uint32_t capability) {
  const int64_t upper = static_cast<int32_t>(encoding.field(32, 32)) >> 2;
  return (capability >= 90 ? upper * 256 + encoding.field(16, 8) : upper) / 4;
}

void read_branch(const Encoding& encoding, MachineInstruction& branch) {
  constexpr uint32_t kIfDiverged = 2;
  constexpr uint32_t kUniformPredicateForm = 2;
  branch.is_predicated |=
      encoding.field(87, 4) != kTruePredicate || encoding.field(9, 3) == kUniformPredicateForm;
  // Warps are taken to be converged: BRA.DIV falls through, and BRA.CONV is taken.
  if (encoding.field(32, 2) == kIfDiverged) branch.kind = MachineKind::other;
}

/// LDL and STL, where they address from R1.
void read_stack_access(const Encoding& encoding, MachineInstruction& access) {
  constexpr std::array<uint8_t, 8> kWidths{1, 1, 2, 2, 4, 8, 16, 16};
  const bool is_load = encoding.opcode() == 0x183;
  const bool is_negative = encoding.field(63, 1) != 0;
  if ((!is_load && encoding.opcode() != 0x187) || encoding.field(24, 8) != 1 || is_negative) return;
  access.kind = is_load ? MachineKind::stack_load : MachineKind::stack_store;
  access.width = kWidths[encoding.field(73, 3)];
  access.offset = encoding.field(40, 23);
}

void read_scoreboards(const Encoding& encoding, MachineInstruction& instruction) {
  constexpr std::array kThroughL1{0x180U, 0x181U, 0x183U, 0x18aU, 0x18bU, 0x1a8U, 0x1a9U};  // LD to ATOMG
  constexpr uint32_t kScoreboards = 6;
  instruction.awaited = encoding.field(116, kScoreboards);
  const uint32_t held = encoding.field(110, 3);
  if (held < kScoreboards && std::ranges::count(kThroughL1, encoding.opcode()) != 0)
    instruction.held_by_load = 1U << held;
}

}  // namespace

std::optional<std::vector<MachineInstruction>> decode_machine_code(std::string_view text,
                                                                   uint32_t capability) {
  if (capability < kFirstKnownCapability || capability > kLastKnownCapability || text.empty() ||
      text.size() % sizeof(Encoding) != 0)
    return std::nullopt;
  std::vector<MachineInstruction> instructions(text.size() / sizeof(Encoding));
  for (uint32_t index = 0; index < instructions.size(); ++index) {
    Encoding encoding;
    std::memcpy(encoding.words.data(), &text[index * sizeof(Encoding)], sizeof(Encoding));
    MachineInstruction& instruction = instructions[index];
    // ptxas pads some hazards with instructions that never execute.
    if (encoding.field(12, 4) != kFalsePredicate) instruction.kind = kind_of(encoding.opcode(), capability);
    instruction.is_predicated = encoding.field(12, 4) != kTruePredicate;
    instruction.target = static_cast<uint32_t>(index + 1 + branch_distance(encoding, capability));
    read_scoreboards(encoding, instruction);
    if (instruction.kind == MachineKind::branch) read_branch(encoding, instruction);
    if (instruction.kind == MachineKind::memory) read_stack_access(encoding, instruction);
    // ptxas leaves a long loop by a call that skips the branch back, and never returns.
    if (instruction.kind == MachineKind::call && instruction.is_predicated && instruction.target == index + 2)
      instruction.kind = MachineKind::branch;
  }
  return instructions;
}

}  // namespace warpglass::compile
