#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

double cycles_taken(const Snippet& snippet) {
  return static_cast<double>(run(snippet).kernel().model_cycles.value_or(0));
}

std::string repeated(const std::string& code, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += code;
  return all;
}

/// The cycles that one more copy of the code takes, on one SM.
double cycles_per_copy(const std::string& code, uint32_t threads, device::Settings settings = {}) {
  constexpr int kCopies = 200;
  settings["sm_count"] = "1";
  const auto cycles = [&](int copies) {
    return cycles_taken({.body = repeated(code, copies),
                         .declarations = ".shared .b32 tile[64];",
                         .threads = threads,
                         .settings = settings});
  };
  return (cycles(2 * kCopies) - cycles(kCopies)) / kCopies;
}

TEST(Duration, DependentArithmeticTakesItsLatencyAndIndependentArithmeticItsIssueSlots) {
  const device::Settings settings{{"fp32.latency", "10"}, {"fp32.lanes", "128"}};
  EXPECT_NEAR(cycles_per_copy("fma.rn.f32 %r1, %r1, %r2, %r3;", 32, settings), 10, 0.1);
  EXPECT_NEAR(cycles_per_copy("fma.rn.f32 %r1, %r4, %r2, %r3;", 32, settings), 1, 0.1);
  EXPECT_NEAR(cycles_per_copy("fma.rn.f32 %r1, %r4, %r2, %r3;", 128, settings), 1, 0.1);
  EXPECT_NEAR(cycles_per_copy("fma.rn.f32 %r1, %r4, %r2, %r3;", 1024, settings), 8, 0.3);
}

TEST(Duration, EachPipeHasItsOwnRateAndPipesOverlap) {
  const device::Settings settings{{"fp64.lanes", "2"}, {"special_function.lanes", "4"}};
  const std::string doubles = "fma.rn.f64 %d1, %d4, %d2, %d3;";
  const std::string roots = "ex2.approx.ftz.f32 %r1, %r2;";
  EXPECT_NEAR(cycles_per_copy(doubles, 1024, settings), 32 * 16, 10);
  EXPECT_NEAR(cycles_per_copy(roots, 1024, settings), 32 * 8, 10);
  EXPECT_NEAR(cycles_per_copy(doubles + roots, 1024, settings), 32 * 16, 10);
}

TEST(Duration, ABarrierTakesItsLatencyFromTheLastWarpsArrival) {
  EXPECT_NEAR(cycles_per_copy("bar.sync 0;", 64, {{"barrier_latency", "100"}}), 101, 1);
  const std::string chain =
      "setp.ge.u32 %p1, %id, 32; @%p1 bra meet;" + repeated("fma.rn.f32 %r1, %r1, %r2, %r3;", 100);
  const auto cycles = [&](const std::string& between) {
    return cycles_taken(
        {.body = chain + "meet:" + between + "@!%p1 ret;" + repeated("fma.rn.f32 %r4, %r4, %r2, %r3;", 100),
         .threads = 64});
  };
  EXPECT_NEAR(cycles("bar.sync 0;") - cycles(""), 400 + 30, 40);
}

TEST(Duration, LoadsPassStoresToSharedMemoryAndShortBranches) {
  const auto trips = [](const std::string& between) {
    const std::string body = "ld.global.u32 %r1, [%in]; st.shared.u32 [tile], %r1;" + between +
                             "ld.global.u32 %r2, [%in+512]; st.shared.u32 [tile+4], %r2; bar.sync 0;";
    return static_cast<int>(cycles_taken({.body = body,
                                          .declarations = ".shared .b32 tile[64];",
                                          .settings = {{"dram.latency", "10000"}}}) /
                            10'000);
  };
  EXPECT_EQ(trips(""), 1);
  EXPECT_EQ(trips("setp.eq.u32 %p1, %id, 99; @%p1 bra on; add.u32 %r5, %r5, 1; on:"), 1);
  EXPECT_EQ(trips("bar.sync 0;"), 2);
  EXPECT_EQ(trips("ld.shared.u32 %r5, [tile];"), 2);
}

TEST(Duration, ALoadPassesAGlobalStoreOnlyIfItIsReadOnlyOrAtAnotherOffset) {
  const auto trips = [](const std::string& load) {
    const std::string body =
        "ld.global.u32 %r1, [%in]; st.global.u32 [%in+4], %r1;" + load + "st.global.u32 [%in+8], %r2;";
    return static_cast<int>(cycles_taken({.body = body, .settings = {{"dram.latency", "10000"}}}) / 10'000);
  };
  EXPECT_EQ(trips("ld.global.u32 %r2, [%in+512];"), 1);
  EXPECT_EQ(trips("ld.global.nc.u32 %r2, [%own];"), 1);
  EXPECT_EQ(trips("ld.global.u32 %r2, [%own];"), 2);
}

TEST(Duration, BlocksStartNoFasterThanTheyAreDispatchedOrTheirSlotsAreFreed) {
  EXPECT_NEAR(cycles_taken({.blocks = 1000, .settings = {{"dispatch_cycles", "7.5"}}}), 7500, 100);
  EXPECT_NEAR(
      cycles_taken(
          {.blocks = 11, .settings = {{"sm_count", "1"}, {"blocks_per_sm", "1"}, {"block_latency", "5000"}}}),
      50'000, 500);
}

TEST(Duration, StoresNeverOutrunDram) {
  const Result result = run({.body = "st.global.u64 [%own], 1;",
                             .blocks = 512,
                             .threads = 256,
                             .settings = {{"l2.kib", "64"}, {"dram.bytes_per_cycle", "4"}}});
  EXPECT_GE(4 * result.kernel().model_cycles.value_or(0), result[kDramWritten]);
  EXPECT_EQ(result.kernel().bottleneck, report::Bottleneck::dram);
  EXPECT_NEAR(result[kDramThroughput], 90, 2);
}

TEST(Duration, AWarpDoesNotWaitForAReductionThatNothingReads) {
  const std::string flush =
      "mov.u32 %r1, 0; again: red.global.add.u64 [%own], 3; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 500; "
      "@%p1 bra again;";
  const Result posted = run({.body = flush});
  EXPECT_LT(posted.kernel().model_cycles, 500U * 40);
  EXPECT_THAT(posted.out, ::testing::Each(1500));
  const Result read =
      run({.body = flush + "ld.global.u64 %d1, [%own]; add.u64 %d1, %d1, 1; st.global.u64 [%own], %d1;"});
  EXPECT_THAT(read.out, ::testing::Each(1501));
}

TEST(Duration, AtomicsOnOneAddressBoundAKernelAndFloatsTakeTwiceAsLong) {
  for (const auto& [type, cycles] : {std::pair{"max.u32", 10}, {"add.f32", 20}}) {
    const Result result = run({.body = fmt::format("red.global.{} [%in], %id;", type),
                               .blocks = 64,
                               .settings = {{"l2.atomic_cycles", "10"}}});
    EXPECT_NEAR(result.kernel().model_cycles.value_or(0), 64 * 32 * cycles, 1000) << type;
    EXPECT_EQ(result.kernel().bottleneck, report::Bottleneck::atomics);
  }
}

TEST(Duration, AnAtomicThatNeverExecutesChangesNothing) {
  const auto with = [](const std::string& instruction) {
    return run({.body = R"(mov.u32 %r1, %id; mov.u32 %r3, 0;
        again: and.b32 %r4, %r1, 65535; mad.wide.u32 %d1, %r4, 4, %in; ld.global.u32 %r5, [%d1]; add.u32 %r6, %r6, %r5;
        ld.global.u32 %r5, [%d1+4]; add.u32 %r6, %r6, %r5; add.u32 %r1, %r1, 1; add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 1000; @%p2 bra again;
        setp.ne.u32 %p1, %id, 99999; @%p1 ret;)" +
                        instruction,
                .blocks = 2,
                .threads = 1024,
                .settings = {{"sm_count", "1"}}})
        .kernel();
  };
  const report::Kernel atomic = with("red.global.add.u64 [%own], 1;");
  const report::Kernel plain = with("st.global.u64 [%own], 1;");
  EXPECT_EQ(atomic.counters, plain.counters);
  EXPECT_EQ(atomic.stalls, plain.stalls);
}

TEST(Duration, SleepsAndTheGlobalTimerAreInNanoseconds) {
  const Result result = run({.body = "mov.u64 %d1, %globaltimer; nanosleep.u32 50000; bar.sync 0; mov.u64 "
                                     "%d2, %globaltimer; sub.u64 %d2, %d2, %d1; st.global.u64 [%own], %d2;"});
  EXPECT_NEAR(result.out[0], 50'000, 200);
  EXPECT_NEAR(result[kDuration], 50'000 + device::load_device("a100").launch_ns, 500);
  EXPECT_NEAR(result.kernel().stalls.value_or(report::Stalls{})["sleeping"], 70'500, 10);
}

}  // namespace
}  // namespace warpglass::testing
