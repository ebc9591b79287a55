#include <gtest/gtest.h>

#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

/// Records the offset of each warp's first request.
struct FirstRequests : events::Unobserved {
  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    for (const events::Request& request : batch.requests) {
      if (is_on) offsets.try_emplace(request.warp, request.origin + request.shape->lowest);
    }
  }

  bool is_on = false;
  std::map<uint32_t, int64_t> offsets;
};

/// Warp 0 does more than the others in each of a million iterations, between two barriers.
Snippet uneven_warps() {
  return {.body = R"(mov.u32 %r2, %tid.x; setp.ge.u32 %p1, %r2, 32; mov.u32 %r3, 0;
    again: mad.wide.u32 %d1, %r3, 4, %in; ld.global.u32 %r5, [%d1]; bar.sync 0; @%p1 bra rest;
    mad.lo.u32 %r6, %r6, %r5, 1; mad.lo.u32 %r6, %r6, %r5, 1; mad.lo.u32 %r6, %r6, %r5, 1;
    rest: bar.sync 0; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 1000000; @%p2 bra again;)",
          .blocks = 3,
          .threads = 128,
          .in_bytes = 4'000'000,
          .settings = {{"sm_count", "1"}}};
}

TEST(Leap, BringsABlocksWarpsToOneIterationFromAnyMoment) {
  const Job job = job_of(uneven_warps());
  const sim::Program program = program_of(job);
  for (int epochs = 0; epochs < 12; ++epochs) {
    SCOPED_TRACE(epochs);
    sim::Gpu gpu(job.device, job.workload, 1);
    FirstRequests first;
    const auto drive = [&](sim::Machine& machine) {
      for (int epoch = 0; epoch < epochs; ++epoch) machine.step();
      machine.leap({{{{1, 20'000'000}}}, 3}, 100'000);
      const std::vector<sim::Resident> residents = machine.placement().sms.at(0);
      ASSERT_EQ(residents.size(), 1U);
      EXPECT_EQ(residents[0].block, 1U);
      EXPECT_NEAR(static_cast<double>(residents[0].steps), 20e6, 5e6);
      first.is_on = true;
      for (int epoch = 0; epoch < 50; ++epoch) machine.step();
    };
    EXPECT_EQ(gpu.run(program, job.workload.launches[0], first, {.drive = drive}).status,
              sim::Outcome::Status::completed);
    // Between the same two barriers, a warp may be before its load or after it.
    ASSERT_EQ(first.offsets.size(), 4U);
    EXPECT_GT(first.offsets[0], 1'000'000);
    for (const auto& [warp, offset] : first.offsets)
      EXPECT_LE(std::abs(offset - first.offsets[0]), 4) << warp;
  }
}

TEST(Leap, GoesBackByStartingABlockAgainAndThenRunsToTheEnd) {
  const Job job = job_of(uneven_warps());
  const sim::Program program = program_of(job);
  sim::Gpu gpu(job.device, job.workload, 1);
  events::Unobserved nobody;
  const auto drive = [&](sim::Machine& machine) {
    machine.leap({{{{2, 20'000'000}}}, 3}, 100'000);
    machine.leap({{{{2, 1000}}}, 3}, 100'000);
    EXPECT_LT(machine.placement().sms.at(0).at(0).steps, 1200U);
    machine.leap({{{{2, UINT64_MAX / 2}}}, 3}, 100'000);
    EXPECT_FALSE(machine.step() && machine.step() && machine.step());
  };
  EXPECT_EQ(gpu.run(program, job.workload.launches[0], nobody, {.drive = drive}).status,
            sim::Outcome::Status::completed);
}

}  // namespace
}  // namespace warpglass::testing
