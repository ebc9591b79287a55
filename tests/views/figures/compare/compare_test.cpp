#include <QTabBar>
#include <QTableView>

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Compared : public Views {
 protected:
  Compared() {
    other.origin = report::Origin::measured;
    measured.sampled_fraction.reset();
    measured.measurement.emplace().spread = {{report::counter::kLoadSectors, 8}};
    measured.counters[report::counter::kLoadSectors] = 96;
  }

  Figure compared(const std::string& shown) const {
    return make_figure(figure_kind_named("compare"), {report, {}, &other}, {{"show", shown}});
  }

  report::Report other = report::sample_report();
  report::Kernel& measured = other.kernels[0];
};

TEST_F(Compared, BarsCarryValuesBasesErrorsAndReasons) {
  const Figure bars = compared("counters");
  EXPECT_THAT(labels_of(bars), AllOf(HasSubstr("96 ± 4\nmeasured"), HasSubstr("64\nsampled"),
                                     HasSubstr("+50%"), HasSubstr("Why they may differ")));
  EXPECT_EQ(std::ranges::count(bars.rows.at(0).panels.at(0).links, colour::kInk, &Link::colour), 3);
  measured.grid[0] = 5;
  EXPECT_THAT(labels_of(compared("counters")), HasSubstr("The grids differ: 4×2 and 5×2."));
}

TEST_F(Compared, EachLaunchIsADotThatNamesItself) {
  const Figure launches = compared("launches");
  const Panel& sectors = launches.rows.at(0).panels.at(0);
  ASSERT_EQ(sectors.dots.size(), 1);
  EXPECT_GT(sectors.dots[0].at.x, sectors.dots[0].at.y);
  EXPECT_THAT(sectors.probe(sectors.dots[0].at).text, HasSubstr("Predicted: 64\nMeasured: 96 ± 4"));
}

TEST_F(Compared, PicturesShareTheirAxesAndColours) {
  measured.reuse->l1.cold = 1000;
  const Figure reuse = compared("reuse");
  EXPECT_GT(reuse.rows.at(0).panels.at(0).y.to, 1000);

  for (auto& row : measured.sets->l2.by_time.accesses) row = {12, 1, 1, 1};
  const Figure sets = compared("l2");
  const std::vector<Panel>& maps = sets.rows.at(0).panels;
  EXPECT_EQ(maps.at(0).x.to, 400);
  EXPECT_EQ(std::ranges::max(maps.at(0).map.shares), 0.25);
  EXPECT_EQ(maps.at(1).title, "Measured (modelled, from measured addresses)");
  EXPECT_EQ(maps.at(1).x.label, "Time (GPU cycles)");

  measured.locks->at(1).spans[0].released = 900;
  const Figure locks = compared("locks");
  ASSERT_EQ(locks.rows.size(), 4);
  for (const Row& row : locks.rows) EXPECT_EQ(row.panels.at(0).x.zoom->whole.to, 900);
}

TEST_F(Compared, ASideWithOnlyCountersSaysWhatItLacks) {
  other = {.origin = report::Origin::imported, .kernels = {{{measured.counters}, "k"}}};
  for (int turn = 0; turn < 2; ++turn) {
    for (const char* shown : {"reuse", "l1", "l2", "locks"})
      EXPECT_THAT(labels_of(compared(shown)), HasSubstr("This imported report holds no")) << shown;
    std::swap(report, other);
  }
}

TEST_F(Compared, TheTabFollowsTheOtherReport) {
  show_tab("Compare");
  EXPECT_THAT(labels_of(*pane.current_figure()), HasSubstr("nothing to compare with"));
  pane.set_report(std::make_shared<const report::Report>(report),
                  std::make_shared<const report::Report>(other));
  EXPECT_THAT(labels_of(*pane.current_figure()), HasSubstr("96 ± 4"));
  for (int page = 1; page <= 3; ++page) pane.current_view().findChild<QTabBar*>()->setCurrentIndex(page);
  for (const QTableView* table : pane.current_view().findChildren<QTableView*>())
    EXPECT_GT(table->model()->rowCount(), 0);
}

}  // namespace
}  // namespace warpglass::views
