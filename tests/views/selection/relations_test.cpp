#include "views/selection/relations.h"
#include "tests/views/widgets/linking_fixture.h"
#include "views/figures/pages/lock_tables.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using Relations = Linking;

TEST_F(Relations, OneClickOnAHotSetNamesItsLinesAndBuffers) {
  kernel.sets->l2.accesses[601] = 988;
  kernel.sets->l2.groups[150] = {{{"k.cu:9", 750}, {"cut.cu:3", 250}}, {{report::kMarkupName, 1000}}};
  Plot& plot = plot_of_tab("Sets");
  QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel_at(plot, 0.3, 1 - 608.0 / 1022));  // a row or two off
  ASSERT_EQ(pane.selection().sets, (ChosenSets{CacheLevel::l2, 150}));
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(1));
  EXPECT_THAT(strip_text(), AllOf(HasSubstr("L2 sets 600 to 603"), HasSubstr("k.cu:9</a> (75%)"),
                                  HasSubstr("cut.cu:3 (25%)"), HasSubstr("copy&lt;b&gt;")));
  const Figure exported = *pane.current_figure();
  EXPECT_EQ(exported.rows.at(0).panels.at(0).highlights.at(0).y->from, 600);
  EXPECT_THAT(exported.note, HasSubstr("k.cu:9 (75%)"));

  const Table lines = lines_table(*pane.subject());
  EXPECT_THAT(lines.natural_order(), ElementsAre(1, 0));
  EXPECT_EQ(column_of(lines, "Accesses to\nthe sets").cells.at(1).text, "750");
  EXPECT_TRUE(buffers_table(*pane.subject()).row(0).is_related);
}

TEST_F(Relations, ADraggedTimeCountsInSetsAndLocks) {
  Plot& plot = plot_of_tab("Sets");
  drag(plot, pixel_at(plot, 0.55, 0.5), pixel_at(plot, 3, 0.5));
  ASSERT_TRUE(pane.selection().time);
  EXPECT_NEAR(pane.selection().time->from, 110, 1);
  EXPECT_FALSE(pane.selection().sets);
  EXPECT_EQ(pane.current_figure()->rows.at(0).panels.at(1).boxes.at(0).to.x, 1) << "the second column alone";

  pane.pick({.time = Cycles{50, 100}});
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(1));
  const Table locks = locks_table(*pane.subject());
  EXPECT_EQ(column_of(locks, "Taken in\ntime range").cells.at(locks.natural_order()[0]).text, "1");
  kernel.locks->clear();
  show_tab("Lines");
  EXPECT_THAT(strip_text(), HasSubstr("needs the source"));

  report::Kernel in_range = kernel;
  in_range.lines[1].counters.clear();
  pane.set_detail(std::make_shared<report::Detail>(
      report::Detail{.query = pane.query(), .in_range = std::make_shared<report::Kernel>(in_range)}));
  EXPECT_THAT(strip_text(), AllOf(HasSubstr("k.cu:7</a> (100%)"), ::testing::Not(HasSubstr("k.cu:9"))));
}

TEST_F(Relations, AWaitPicksTheLockThatListsItsThreadOrElseItsHolder) {
  const report::Wait& wait = kernel.hang->waits[0];
  EXPECT_EQ(pick_of(kernel, wait), (Pick{.line = 0, .lock = 1}));
  kernel.locks->at(1).waiters.clear();
  EXPECT_FALSE(pick_of(kernel, wait).lock);
  kernel.locks->at(1).waiters_cut = 1;
  EXPECT_EQ(pick_of(kernel, wait).lock, 1);
}

}  // namespace
}  // namespace warpglass::views
