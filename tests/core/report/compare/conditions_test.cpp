#include "core/report/compare/conditions.h"

#include <gmock/gmock.h>

#include "core/report/compare/comparison.h"

namespace warpglass::report {
namespace {

Kernel measured_at(double sm_hertz, double nanoseconds) {
  return {{{{kSmFrequency, sm_hertz}, {counter::kDuration, nanoseconds}}}, "k"};
}

TEST(Conditions, AComparisonSaysWhenTheClocksDiffer) {
  Report predicted{.kernels = {{{{{counter::kDuration, 1000}}}, "k"}}};
  predicted.kernels[0].timing = Timing{.sm_clock_mhz = 1590, .dram_clock_mhz = 5001};
  const auto compared_at = [&](double hertz) {
    return compare_launches(predicted, {.origin = Origin::imported, .kernels = {measured_at(hertz, 2500)}},
                            {});
  };
  const KernelComparison slower = compared_at(585e6);
  ASSERT_EQ(slower.mismatches.size(), 1);
  EXPECT_EQ(slower.mismatches[0].message, "The clocks differ: the SMs at 1,590 and 585 MHz.");
  EXPECT_EQ(slower.gaps.at(0).key, "clocks");
  EXPECT_EQ(slower.counters.at(0).left.basis, Basis::modelled);
  EXPECT_THAT(compared_at(1580e6).mismatches, ::testing::IsEmpty());
}

TEST(Conditions, ComeFromTheLongestLaunchOfAMeasurement) {
  Report report{.origin = Origin::imported,
                .kernels = {measured_at(500e6, 2000), measured_at(585e6, 90'000)}};
  EXPECT_EQ(conditions_of(report), (Conditions{.clocks = {585, 0}, .flushes_caches = true}));
  report.flushed_caches = false;
  EXPECT_EQ(conditions_of(report), (Conditions{.clocks = {585, 0}, .flushes_caches = false}));
  report.origin = Origin::predicted;
  EXPECT_EQ(conditions_of(report), std::nullopt);
}

}  // namespace
}  // namespace warpglass::report
