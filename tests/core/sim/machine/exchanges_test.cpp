// Shuffles and votes that lanes execute in different arms of a branch.

#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

/// Lanes below 16 run `low`, and the others `high`. Each then stores its %r0.
Snippet in_two_arms(const std::string& low, const std::string& high) {
  return {.body = "add.u32 %r1, %id, 100; setp.lt.u32 %p0, %id, 16; @%p0 bra LOW;" + high +
                  "bra END; LOW:" + low + "END: st.global.u32 [%own], %r0;"};
}

TEST(Exchanges, EachArmReadsTheOthersOperand) {
  EXPECT_EQ(
      run(in_two_arms("shfl.sync.bfly.b32 %r0, %id, 16, 31, -1;", "shfl.sync.bfly.b32 %r0, %r1, 16, 31, -1;"))
          .out,
      table(32, [](uint32_t id) { return id < 16 ? id + 116 : id - 16; }));
  EXPECT_THAT(run(in_two_arms("vote.sync.ballot.b32 %r0, %p0, -1;",
                              "setp.eq.u32 %p1, %id, 31; vote.sync.ballot.b32 %r0, %p1, -1;"))
                  .out,
              ::testing::Each(0x8000FFFF));
  EXPECT_THAT(run(in_two_arms("redux.sync.add.u32 %r0, 1, -1;", "redux.sync.add.u32 %r0, 2, -1;")).out,
              ::testing::Each(48));
}

TEST(Exchanges, AnArmThatIgnoresItsResultStillOffersItsValue) {
  Snippet snippet =
      in_two_arms("shfl.sync.idx.b32 %r0, 0, 20, 31, -1;",
                  "ld.global.u32 %r2, [%in]; shfl.sync.idx.b32 %r3, %r2, 0, 31, -1; mov.u32 %r0, 1;");
  snippet.in = {42};
  EXPECT_EQ(run(snippet).out, table(32, [](uint32_t id) { return id < 16 ? 42 : 1; }));
}

TEST(Exchanges, OneArmMayRunAheadToItsNextShuffle) {
  const auto twice = [](const std::string& first) {
    return "shfl.sync.bfly.b32 %r2, " + first +
           ", 16, 31, -1; add.u32 %r2, %r2, 1000; shfl.sync.bfly.b32 %r0, %r2, 16, 31, -1;";
  };
  EXPECT_EQ(run(in_two_arms(twice("%id"), twice("%r1"))).out,
            table(32, [](uint32_t id) { return id < 16 ? id + 1000 : id + 1100; }));
}

TEST(Exchanges, WorkInsideCalledFunctions) {
  Snippet snippet = in_two_arms("call (%r0), swap, (%id);", "call (%r0), swap, (%r1);");
  snippet.declarations =
      ".func (.reg .b32 got) swap(.reg .b32 own) { shfl.sync.bfly.b32 got, own, 16, 31, -1; ret; }";
  EXPECT_EQ(run(snippet).out, table(32, [](uint32_t id) { return id < 16 ? id + 116 : id - 16; }));
}

TEST(Exchanges, InstructionsOfDifferentKindsAreRefused) {
  EXPECT_THAT(
      refusal(in_two_arms("shfl.sync.up.b32 %r0, %id, 1, 0, -1;", "vote.sync.ballot.b32 %r0, %p0, -1;")),
      ::testing::HasSubstr("do not match"));
}

}  // namespace
}  // namespace warpglass::testing
