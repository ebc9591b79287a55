#include "tests/views/views_fixture.h"
#include "views/plot/diagram_layout.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using TrafficFigure = Views;

TEST_F(TrafficFigure, TrafficFollowsTheSelectionAndNeverShowsAnAbsentCounterAsZero) {
  using namespace report::counter;
  kernel.counters[kL2Reads] = 16;
  kernel.counters[kDramRead] = 0;
  kernel.buffers[0].counters[kLoadSectors] = 32;
  const report::Report measured{.origin = report::Origin::measured, .kernels = {{{{{kLoadSectors, 128}}}}}};
  const auto diagram_of = [&](const Selection& selection, const report::Report* against) {
    return make_figure(figure_kind_named("traffic"), {report, selection, against}).rows[0].panels[0].diagram;
  };
  const auto both = diagram_of({}, &measured);
  EXPECT_THAT(both->levels[0].read.facts[0].values, ElementsAre("2 KiB", "4 KiB"));
  EXPECT_THAT(both->levels[2].read.facts[0].values, ElementsAre("0 B", "–"));
  EXPECT_EQ(both->levels[1].read.streams[0].share, 0.125);
  EXPECT_EQ(both->levels[1].read.streams[1].share, std::nullopt);
  EXPECT_FALSE(both->shared);
  EXPECT_THAT(diagram_of({.buffer = 0}, &measured)->levels[0].read.facts[0].values, ElementsAre("1 KiB"));
  EXPECT_TRUE(diagram_of({.line = 1}, nullptr)->shared);

  const DiagramLayout layout(*both, {0, 0, 340, 0});
  std::string tooltips;
  for (int y = 0; y < layout.height(); y += 5) tooltips += layout.tooltip_at({100, y});
  EXPECT_THAT(tooltips, AllOf(HasSubstr("Bytes that L2 fetches"), HasSubstr("Measured: not counted"),
                              HasSubstr(kDramRead)));
}

TEST_F(TrafficFigure, BarsSplitTheBytesByBufferAndLeadToIt) {
  kernel.buffers.resize(1);
  kernel.counters = {{report::counter::kL2Reads, 64}};
  kernel.buffers[0].counters = {{report::counter::kL2Reads, 16}};
  const Panel bars = figure("traffic").rows.at(1).panels[0];
  EXPECT_EQ(bars.probe({1.5, 500}).pick.buffer, 0);
  EXPECT_EQ(bars.probe({1.5, 520}).text, "Other\nL2 read: 1.5 KiB");
  EXPECT_EQ(figure("traffic", {{"by", "none"}}).rows.size(), 1);
}

TEST_F(TrafficFigure, EachLinkShowsItsShareOfItsPeak) {
  report = report::timed_report();
  const auto diagram = figure("traffic").rows[0].panels[0].diagram;
  EXPECT_EQ(diagram->levels[1].read.facts[1].label, "Of peak");
  EXPECT_THAT(diagram->levels[1].read.facts[1].values, ElementsAre("50%"));
  EXPECT_THAT(diagram->levels[2].read.facts[1].values, ElementsAre("90%"));
}

}  // namespace
}  // namespace warpglass::views
