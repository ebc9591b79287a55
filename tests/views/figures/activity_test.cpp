#include "core/report/activity_tracks.h"
#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Eight blocks on three SMs of two slots: one whole wave, and two blocks more.
class ActivityFigure : public Views {
 protected:
  ActivityFigure() {
    using namespace report::counter;
    report.device.sm_count = 3;
    kernel.occupancy->blocks_per_sm = 2;
    kernel.sampled_fraction.reset();
    report::Activity& activity = kernel.activity.emplace();
    activity.column_width = 100;
    for (uint64_t block = 0; block < 8; ++block)
      activity.blocks.push_back({block, block % 3, block / 6 * 100, block / 6 * 100 + 100});
    activity.counters = {{kDramThroughput, {80, 20}}, {kL1Sectors, {8, 0}}, {kL1SectorHits, {2, 0}}};
    activity.stalls = {{"long_scoreboard", {30, 0}}, {"selected", {10, 5}}};
  }
};

TEST_F(ActivityFigure, NamesItsWavesAndTailAndGivesEachTracksValues) {
  const Figure drawn = figure("activity");
  EXPECT_THAT(labels_of(drawn), AllOf(HasSubstr("8 blocks in 1.33 waves"), HasSubstr("Last wave, 33% full"),
                                      HasSubstr("(50% of the time)"), HasSubstr("modelled")));
  ASSERT_EQ(drawn.rows.size(), 4);
  EXPECT_THAT(drawn.rows[1].panels[0].binned->probe({}, {150, 0}).text, HasSubstr("DRAM: 20%"));
  EXPECT_THAT(drawn.rows[2].panels[0].binned->probe({}, {50, 0}).text, HasSubstr("L1: 25%"));
  EXPECT_THAT(drawn.rows[2].panels[0].binned->probe({}, {150, 0}).text, HasSubstr("L1: no access"));
  EXPECT_THAT(drawn.rows[3].panels[0].probe({50, 0}).text, HasSubstr("75% (long_scoreboard)"));
  EXPECT_THAT(drawn.data(),
              AllOf(HasSubstr("modelled,block,1,100,200,7\n"), HasSubstr("stall_selected,,100,200,5\n")));
}

TEST_F(ActivityFigure, WhereSlotsAreTooThinAShadeShowsHowManyAreInUse) {
  const Picture picture = figure("activity").rows[0].panels[0].binned->picture({{0, 200}, {0, 3}, 2, 3});
  ASSERT_EQ(picture.stripes.size(), 3);
  EXPECT_EQ(picture.stripes[0].pixels[0], colour::kBlue);
  EXPECT_EQ(picture.stripes[0].pixels[1], blend(colour::kPaper, colour::kOrange, 0.625));
  EXPECT_EQ(picture.stripes[2].pixels[1], colour::kPanel);
}

TEST_F(ActivityFigure, AClickPicksABlockAndEveryTimelineMarksTheCursor) {
  Plot& plot = plot_of_tab("Activity");
  QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel_at(plot, 0.25, 0.6));
  EXPECT_EQ(pane.selection().block, 4);
  const Figure chosen = *pane.current_figure();
  EXPECT_EQ(chosen.rows[0].panels[0].highlights.at(0).y->from, 1.5);
  EXPECT_EQ(chosen.remarks.back().pick.view, "arrays");

  for (const char* name : {"activity", "sets", "locks"}) {
    const Figure marked = make_figure(figure_kind_named(name), {report, {.cursor = Cursor{0, 42}}});
    EXPECT_EQ(marked.rows[0].panels[0].marks.at(0).x, 42) << name;
  }
}

TEST_F(ActivityFigure, SaysWhatIsEstimatedOrMissing) {
  kernel.sampled_fraction = 0.1;
  EXPECT_THAT(figure("activity").caption, HasSubstr("estimated"));
  kernel.sampled_fraction.reset();
  kernel.activity.reset();
  EXPECT_THAT(labels_of(figure("activity")), HasSubstr("holds no activity over time"));
}

}  // namespace
}  // namespace warpglass::views
