// What a launch may use: barriers, stack and the capacity of `auto` buffers.

#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

report::Kernel last_kernel_of(const Job& job) {
  Progress progress;
  return predict(job, {.threads = 1, .compute_all = true}, progress).report.kernels.back();
}

// The values are those of cuda_occupancy.h.
TEST(Resources, NamedBarriersLimitOccupancyFromHopperOn) {
  const auto blocks = [](const std::string& body, const char* device) {
    Job job = job_of({.body = body, .threads = 64});
    job.device = device::load_device(device, {});
    return last_kernel_of(job).occupancy->blocks_per_sm;
  };
  EXPECT_EQ(blocks("bar.sync 15, 64;", "a100"), 32U);
  EXPECT_EQ(blocks("bar.sync 15, 64;", "h100"), 4U);
  EXPECT_EQ(blocks("bar.sync 0; bar.arrive 2, 64;", "h100"), 21U);
  EXPECT_EQ(blocks("bar.sync %r0;", "h100"), 4U);
  EXPECT_EQ(blocks("bar.sync 0;", "h100"), 32U);
}

TEST(Resources, APreferredCarveOutIsRoundedUpToOneThatHoldsABlock) {
  const auto occupancy = [](uint32_t pct) {
    Job job = job_of({.shared_bytes = 20 << 10});
    job.workload.launches[0].carve_out_pct = pct;
    const report::Occupancy found = *last_kernel_of(job).occupancy;
    return std::pair(found.blocks_per_sm, found.shared_carve_out >> 10);
  };
  EXPECT_EQ(occupancy(0), std::pair(1U, 32U));
  EXPECT_EQ(occupancy(50), std::pair(4U, 100U));
  EXPECT_EQ(occupancy(100), std::pair(7U, 164U));
}

TEST(Resources, RecursionHasTheStackThatTheProgramAsksFor) {
  Job job = job_of({.body = "call down, (2000);", .declarations = R"(.func down(.reg .b32 n) {
    .local .align 4 .b8 kept[24]; .reg .pred more; .reg .b32 next;
    st.local.u32 [kept], n; sub.u32 next, n, 1; setp.ne.u32 more, n, 0; @more call down, (next);
    ld.local.u32 next, [kept]; setp.ne.u32 more, next, n; @more trap; ret; })"});
  EXPECT_EQ(last_kernel_of(job).status, report::Status::fault);
  job.workload.launches[0].stack_bytes = 64 << 10;
  EXPECT_EQ(last_kernel_of(job).status, report::Status::completed);
}

TEST(Resources, AnAutoBufferIsAsLargeAsTheModelAllows) {
  const auto status_at = [](uint64_t gib) {
    Job job =
        job_of({.body = "add.u64 %d0, %in, " + std::to_string(gib << 30) + "; ld.global.u32 %r0, [%d0];"});
    for (launch::Buffer& buffer : job.workload.buffers) buffer = {.name = buffer.name};
    return name_of(last_kernel_of(job).status);
  };
  EXPECT_EQ(status_at(100), "completed");
  EXPECT_THROW(status_at(200), InputError);
  EXPECT_EQ(status_at(300), "fault");
}

}  // namespace
}  // namespace warpglass::testing
