#include <gtest/gtest.h>

#include "tests/core/sim/decode/ptxas/machine_fixture.h"

namespace warpglass::testing {
namespace {

using report::counter::kInstructions;

const Snippet kHundredTrips{.body = R"(mov.u32 %r0, 0;
  again: mul.lo.u32 %r3, %id, %id;
  fma.rn.f32 %r1, %r1, %r3, %r2;
  add.u32 %r0, %r0, 1;
  setp.lt.u32 %p0, %r0, 100;
  @%p0 bra again;)"};

/// Of two warps, only the first stores.
const Snippet kGuardedStore{.body = R"(setp.ge.u32 %p0, %id, 32;
  @%p0 bra done;
  add.u32 %r0, %id, 1;
  st.global.u32 [%own], %r0;
  done: bar.sync 0;)",
                            .threads = 64};

TEST(MachineCounts, AHoistedInstructionRunsOnce) {
  using enum MachineKind;
  const Result result = run_with(kHundredTrips, {sass(other, 0), sass(multiply, 2), sass(fp32, 3),
                                                 sass(integer, 4), sass(integer, 5), sass_branch(6, 2)});
  EXPECT_EQ(result.kernel().timing->instructions_from, report::InstructionSource::machine_code);
  EXPECT_EQ(result[kInstructions], 2 + 100 * 4 + 1);
}

TEST(MachineCounts, AnUnrolledLoopSharesItsOverheadAndItsRemainderCountsLittle) {
  using enum MachineKind;
  const Result result =
      run_with(kHundredTrips, {sass(other, 0), sass(fp32, 3), sass(fp32, 3), sass(fp32, 3), sass(fp32, 3),
                               sass(integer, 4), sass(integer, 5), sass_branch(6, 1), sass(fp32, 3),
                               sass(integer, 4), sass(integer, 5), sass_branch(6, 8)});
  EXPECT_NEAR(result[kInstructions], 1 + 25 * 7 + 1, 1);
}

TEST(MachineCounts, AnUnrolledLoopWaitsForMemoryAsOftenAsItsMachineCodeDoes) {
  using enum MachineKind;
  const Snippet sums{.body = R"(mov.u64 %d1, %in;
  again: ld.global.u32 %r1, [%d1];
  add.f32 %r2, %r2, %r1;
  add.u64 %d1, %d1, 4096;
  add.u32 %r0, %r0, 1;
  setp.lt.u32 %p0, %r0, 96;
  @%p0 bra again;
  st.global.u32 [%own], %r2;)"};
  const auto cycles = [&](uint32_t together) {
    std::vector code{sass(other, 0)};
    for (uint32_t first = 0; first < 4; first += together) {
      for (uint32_t load = 0; load < together; ++load)
        code.emplace_back(sass(memory, 2)).held_by_load = 1U << load;
      for (uint32_t load = 0; load < together; ++load) code.emplace_back(sass(fp32, 3)).awaited = 1U << load;
    }
    code.insert(code.end(), {sass(integer, 5), sass(integer, 6), sass_branch(7, 1), sass(memory, 8)});
    return static_cast<double>(run_with(sums, code).kernel().model_cycles.value());
  };
  EXPECT_NEAR(cycles(1) / cycles(2), 2, 0.3);
  EXPECT_NEAR(cycles(1) / cycles(4), 4, 0.9);
}

TEST(MachineCounts, PredicatedInstructionsIssueInWarpsThatSkipThem) {
  using enum MachineKind;
  const Result result = run_with(
      kGuardedStore, {sass(integer, 1), sass(integer, 3, true), sass(memory, 4, true), sass(barrier, 5)});
  EXPECT_EQ(result[kInstructions], 2 * 5);
}

TEST(MachineCounts, InstructionsBehindABranchDoNot) {
  using enum MachineKind;
  const Result result = run_with(kGuardedStore, {sass(integer, 1), sass_branch(2, 4), sass(integer, 3),
                                                 sass(memory, 4), sass(barrier, 5)});
  EXPECT_EQ(result[kInstructions], 2 * 4 + 2);
}

TEST(MachineCounts, TheSlowPathOfADivisionIsNotTaken) {
  using enum MachineKind;
  const Result result =
      run_with({.body = "div.rn.f32 %r0, %r1, %r2;"},
               {sass(special_function, 1), sass_branch(1, 4), sass(integer, 1), sass(call, 1)});
  EXPECT_EQ(result[kInstructions], 3);
}

TEST(MachineCounts, ARoutineThatIsAlwaysCalledIsEstimated) {
  const Snippet division{.body = "div.u64 %d0, %d1, %d2;"};
  const double estimate = run(division)[kInstructions] - run({})[kInstructions];
  EXPECT_EQ(run_with(division, {sass(MachineKind::call, 1)})[kInstructions], estimate + 2);
}

TEST(MachineCounts, CodeThatCannotBeFollowedFallsBackToTheEstimate) {
  using enum MachineKind;
  for (const auto& odd : {sass(indirect_branch, 6), sass_branch(6, 1000), sass(memory, 4)}) {
    const Result result = run_with(kHundredTrips, {sass(other, 0), odd});
    EXPECT_EQ(result.kernel().timing->instructions_from, report::InstructionSource::ptx);
    EXPECT_EQ(result[kInstructions], run(kHundredTrips)[kInstructions]);
  }
}

}  // namespace
}  // namespace warpglass::testing
