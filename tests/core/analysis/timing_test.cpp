#include <gtest/gtest.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

uint64_t stalled_for(const std::optional<report::Stalls>& stalls, const char* reason) {
  return stalls.value_or(report::Stalls{})[reason];
}

/// Line 1 hits in L1 beside line 2, which goes to DRAM, and line 3 only computes.
Snippet three_lines(uint32_t blocks) {
  return {.body = R"(mov.u32 %r1, %id; mov.u32 %r3, 0; again:
    .loc 1 1 0
    ld.global.u32 %r5, [%in];
    .loc 1 2 0
    mad.wide.u32 %d1, %r1, 4, %in; ld.global.u32 %r6, [%d1+128];
    .loc 1 3 0
    add.u32 %r7, %r5, %r6; div.rn.f32 %r8, %r7, %r8; add.u32 %r1, %r1, 8192; add.u32 %r3, %r3, 1;
    setp.lt.u32 %p1, %r3, 30; @%p1 bra again;)",
          .declarations = ".file 1 \"k.cu\"\n",
          .blocks = blocks,
          .threads = 256};
}

TEST(Timing, AWaitIsChargedToTheLoadThatArrivesLastAndLinesAddUpToTheKernel) {
  const report::Kernel kernel = run(three_lines(8)).kernel();
  std::map<uint32_t, uint64_t> waits;
  uint64_t all = 0;
  for (const report::Line& line : kernel.lines)
    all += waits[line.line] = stalled_for(line.stalls, "long_scoreboard");
  EXPECT_EQ(all, stalled_for(kernel.stalls, "long_scoreboard"));
  EXPECT_GT(waits.at(2), 20 * waits.at(1));
  EXPECT_EQ(waits.at(3), 0U);
  EXPECT_NEAR(stalled_for(kernel.stalls, "selected"), kernel.counters.at(kInstructions), 5);
}

TEST(Timing, AFewBlocksAreBoundByLatencyAndStallsCoverTheirWholeLives) {
  const report::Kernel kernel = run(three_lines(8)).kernel();
  EXPECT_EQ(kernel.bottleneck, report::Bottleneck::latency);
  EXPECT_NEAR(kernel.timing.value_or(report::Timing{}).active_sms_pct, 100.0 * 8 / 108, 0.5);
  EXPECT_NEAR(kernel.counters.at(kAchievedOccupancy), 100.0 * 8 / 64, 1);
}

TEST(Timing, AHalvedSmClockDoublesOnlyWhatTheSmsBound) {
  const auto running = [](Snippet snippet, const char* clock) {
    snippet.settings["sm_clock_mhz"] = clock;
    snippet.settings["launch_ns"] = "0";
    return run(snippet)[kDuration];
  };
  const Snippet empty{.blocks = 5000};
  EXPECT_NEAR(running(empty, "705") / running(empty, "1410"), 2, 0.01);
  Snippet streaming = three_lines(32);
  streaming.settings["dram_clock_mhz"] = "100";
  streaming.blocks = 256;
  EXPECT_NEAR(running(streaming, "2000") / running(streaming, "4000"), 1, 0.3);
}

}  // namespace
}  // namespace warpglass::testing
