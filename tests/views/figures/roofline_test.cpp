#include <cmath>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Roofline : public testing::QtFixture {
 protected:
  Figure figure(const report::Report* against = nullptr) const {
    return make_figure(figure_kind_named("roofline"), {report, {}, against});
  }

  report::Report report = report::timed_report();
  report::Kernel& kernel = report.kernels[0];
};

TEST_F(Roofline, HasAPointForEachLevelAndOnlyTheRoofsThatApply) {
  const Figure drawn = figure();
  const Panel& panel = drawn.rows[0].panels[0];
  ASSERT_EQ(panel.dots.size(), 3);
  EXPECT_DOUBLE_EQ(panel.dots[2].at.x, std::log10(2));
  EXPECT_DOUBLE_EQ(panel.dots[2].at.y, std::log10(1800));
  EXPECT_THAT(panel.probe(panel.dots[2].at).text, HasSubstr("90% of the ceiling"));
  EXPECT_THAT(labels_of(drawn),
              AllOf(HasSubstr("DRAM, 1 TB/s"), HasSubstr("FP32, 20 TFLOP/s"), Not(HasSubstr("FP64"))));
  EXPECT_THAT(drawn.data(), HasSubstr("predicted,modelled,intensity,DRAM,2,FLOP/byte\n"));
  kernel.timing->flops.fp64 = 1e8;
  EXPECT_THAT(labels_of(figure()), HasSubstr("FP64, 10 TFLOP/s"));
}

TEST_F(Roofline, AMeasurementOfTheSameLaunchTakesThePredictedOperations) {
  report::Report measured = report;
  measured.origin = report::Origin::measured;
  measured.kernels[0].timing.reset();
  measured.kernels[0].counters[report::kDuration] = 800'000;
  const std::vector<Dot> dots = figure(&measured).rows[0].panels[0].dots;
  ASSERT_EQ(dots.size(), 6);
  EXPECT_EQ(dots[0].marker, Marker::ring);
  EXPECT_DOUBLE_EQ(dots[0].at.y, std::log10(900));
  measured.kernels[0].grid = {9, 1, 1};
  EXPECT_EQ(figure(&measured).rows[0].panels[0].dots.size(), 3);
}

TEST_F(Roofline, AKernelWithoutArithmeticShowsItsUtilisation) {
  kernel.timing->flops = {};
  EXPECT_THAT(labels_of(figure()),
              AllOf(HasSubstr("no floating-point"), HasSubstr("\n90%\n"), Not(HasSubstr("GFLOP"))));
}

TEST_F(Roofline, SaysWhyThereIsNoRunTime) {
  kernel.status = report::Status::fault;
  EXPECT_THAT(labels_of(figure()), HasSubstr("did not complete"));
  kernel.status = report::Status::completed;
  kernel.counters.erase(report::kDuration);
  EXPECT_THAT(labels_of(figure()), HasSubstr("holds no run time"));
}

TEST_F(Roofline, DrawsADamagedReport) {
  kernel.timing->flops = {1e300, -1, 0};
  kernel.timing->peaks.l2_bytes = 0;
  EXPECT_THAT(labels_of(figure()), HasSubstr("Utilisation"));
}

}  // namespace
}  // namespace warpglass::views
