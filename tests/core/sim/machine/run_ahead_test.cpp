#include <gtest/gtest.h>

#include <map>
#include <span>
#include <string>
#include <utility>

#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

struct Schedule : events::Unobserved {
  void observe_sm(unsigned /*worker*/, const events::SmBatch& /*batch*/) override { ++turns; }
  void observe_l2(std::span<const events::L2Access> accesses) override {
    for (const events::L2Access& access : accesses)
      is_in_order &= std::exchange(served_until, access.time) <= access.time;
  }

  uint64_t turns = 0;
  events::Cycle served_until = 0;
  bool is_in_order = true;
  double cycles = 0;
};

Schedule schedule_of(const Snippet& snippet, bool keeps_sms_in_step) {
  const Job job = job_of(snippet);
  sim::Gpu gpu(job.device, job.workload, 1);
  Schedule schedule;
  schedule.cycles = static_cast<double>(
      gpu.run(program_of(job), job.workload.launches[0], schedule, {.keeps_sms_in_step = keeps_sms_in_step})
          .cycles);
  return schedule;
}

TEST(RunAhead, TakesFewerTurnsAndKeepsTheTime) {
  const std::string own = "mad.wide.u32 %d1, %id, 8, %in;";
  const std::string next =
      "add.u64 %d3, %d3, %d2; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 64; @%p1 bra again;"
      "st.global.u64 [%own], %d3;";
  const std::map<std::string, Snippet> kernels{
      {"long blocks",
       {.body = own + "again: ld.global.u64 %d2, [%d1]; add.u64 %d1, %d1, 131072;" + next, .blocks = 64}},
      {"short blocks",
       {.body = own + "ld.global.u64 %d2, [%d1]; st.global.u64 [%own], %d2;", .blocks = 2048}},
      {"scattered",
       {.body = "again: mad.lo.u32 %r2, %r2, 69069, %id; mul.lo.u32 %r3, %r2, 40503; shr.u32 %r3, %r3, 12;"
                "mad.wide.u32 %d1, %r3, 8, %in; ld.global.u64 %d2, [%d1];" +
                next,
        .blocks = 8}},
      {"atomics",
       {.body = own + "again: atom.global.add.u64 %d2, [%d1], 1; add.u64 %d1, %d1, 131072;" + next,
        .blocks = 32}}};
  for (auto [name, snippet] : kernels) {
    snippet.threads = 256;
    snippet.in_bytes = 16 << 20;
    snippet.settings = {{"sm_count", "4"}, {"dram.bytes_per_cycle", "40"}};
    const Schedule in_step = schedule_of(snippet, true);
    const Schedule ahead = schedule_of(snippet, false);
    EXPECT_TRUE(ahead.is_in_order) << name;
    EXPECT_NEAR(ahead.cycles, in_step.cycles, 0.01 * in_step.cycles) << name;
    if (name != "atomics") {
      EXPECT_LT(ahead.turns, in_step.turns * 3 / 4) << name;
    }
  }
}

}  // namespace
}  // namespace warpglass::testing
