#include <QPushButton>
#include <QTabBar>
#include <QTableView>
#include <QTextBrowser>
#include <QWheelEvent>

#include "tests/views/views_fixture.h"
#include "views/figures/pages/lock_tables.h"
#include "views/figures/timeline/binning.h"
#include "views/figures/timeline/hover.h"
#include "views/plot/axes.h"
#include "views/plot/plot.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Locks : public Views {
 protected:
  Plot& shown_plot() { return plot_of_tab("Locks"); }

  static void turn_wheel(Plot& plot, QPoint at, int notches, Qt::KeyboardModifiers keys = {}) {
    QWheelEvent event(at, plot.mapToGlobal(at), {}, {0, 120 * notches}, {}, keys, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&plot, &event);
    QApplication::processEvents();
  }

  Range shown_time(size_t row = 0) const {
    return range_of(pane.current_figure()->rows.at(row).panels.at(0).x);
  }

  /// The colours down one column of a picture, with no repeats.
  static std::vector<Colour> colours_down(const Picture& picture, int x) {
    std::vector<Colour> colours;
    for (const Stripe& stripe : picture.stripes) {
      if (colours.empty() || colours.back() != stripe.pixels.at(x)) colours.push_back(stripe.pixels.at(x));
    }
    return colours;
  }

  report::Lock& first_lock = kernel.locks->front();
  const Viewport first_row{{0, 200}, {0, 1}, 200, 40};  // a pixel a cycle
};

TEST_F(Locks, HoldsWaitsFailuresAndStealsEachHaveTheirColour) {
  const Picture picture = bin_turns({kernel, RowsBy::lock}, first_row);
  EXPECT_THAT(colours_down(picture, 5), ElementsAre(colour::kPanel, colour::kWaiting));
  EXPECT_THAT(colours_down(picture, 30), ElementsAre(colour::kHolding, colour::kFailing));
  EXPECT_THAT(colours_down(picture, 70), ElementsAre(colour::kStolen, colour::kPanel));
  EXPECT_THAT(colours_down(picture, 150), ElementsAre(colour::kPaper)) << "its later spans were cut";
}

TEST_F(Locks, AnInstantSurvivesAmongMoreSpansAndRowsThanPixels) {
  constexpr uint64_t kSpans = 50'000;
  first_lock.spans.clear();
  for (uint64_t i = 0; i < kSpans; ++i) first_lock.spans.push_back({i, 10 * i, 10 * i, 10 * i + 5});
  first_lock.spans[31'415].stolen = true;
  first_lock.spans[31'415].released = first_lock.spans[31'415].acquired;
  const Timeline timeline(kernel, RowsBy::thread);
  const Picture picture = bin_turns(timeline, {{0, timeline.end}, {0, kSpans}, 300, 100});
  EXPECT_LE(picture.stripes.size(), 100);
  EXPECT_THAT(colours_down(picture, 31'415 * 300 / kSpans), ::testing::Contains(colour::kStolen));
}

TEST_F(Locks, WarpsAreCountedWithinTheirBlocks) {
  kernel.block = {48, 1, 1};
  const Timeline timeline(kernel, RowsBy::warp);
  ASSERT_EQ(timeline.rows.size(), 3);
  EXPECT_EQ(timeline.row_name(1), "block 0, warp 1");
  EXPECT_EQ(timeline.row_name(2), "block 1, warp 0");
}

TEST_F(Locks, WaitersAreCountedUntilTheyAcquireOrTheLaunchStops) {
  const Timeline timeline(kernel, RowsBy::lock);
  EXPECT_EQ(timeline.most_waiting, 1);
  EXPECT_EQ(peak_between(timeline, 0, 10).failing, 0);
  EXPECT_EQ(peak_between(timeline, 0, 11).failing, 1);
  EXPECT_EQ(peak_between(timeline, 60, 120).waiting, 0);
  EXPECT_EQ(peak_between(timeline, 199, 200).waiting, 1);
}

TEST_F(Locks, ACutTimelineEndsWithItsLastSpanUnlessThreadsStillWait) {
  kernel.model_cycles = 9000;
  EXPECT_EQ(Timeline(kernel, RowsBy::lock).end, 9000);
  kernel.locks->back().waiters.clear();
  EXPECT_EQ(Timeline(kernel, RowsBy::lock).end, 200);
}

TEST_F(Locks, HoverTellsAHolderFromTheThreadThatWaitsBelowIt) {
  const Timeline timeline(kernel, RowsBy::lock);
  EXPECT_THAT(probe_turns(timeline, first_row, {30, 0.2}).text,
              AllOf(HasSubstr("Thread 0 "), HasSubstr("Held it 50 model cycles, from 10 to 60")));
  const Probe waiter = probe_turns(timeline, first_row, {30, 0.7});
  EXPECT_THAT(waiter.text, AllOf(HasSubstr("Thread 69 (block 1, warp 0, lane 5)"),
                                 HasSubstr("4 failed attempts"), HasSubstr("stole")));
  EXPECT_EQ(waiter.pick.line, 1);
  EXPECT_THAT(probe_turns(timeline, first_row, {150, 1.7}).text, HasSubstr("Never got flag+0 in block 3"));
}

TEST_F(Locks, TheExportHoldsTheChainTheCutsAndTheUnit) {
  for (const char* rows : {"lock", "warp", "thread"}) {
    EXPECT_THAT(labels_of(figure("locks", {{"rows", rows}})),
                AllOf(HasSubstr("lanes <i>wait"), HasSubstr("held by thread 33"), HasSubstr("Take turns."),
                      HasSubstr("Seed\n11"), HasSubstr("latest 2 of 5 spans"),
                      HasSubstr("6 less contended locks"), HasSubstr("model cycles")));
  }
}

TEST_F(Locks, WithNoLockOrNoSpanASentenceSaysSo) {
  kernel.locks = {{report::Lock{.spans_cut = 3}}};
  EXPECT_THAT(labels_of(figure("locks")), HasSubstr("none of its locks' spans"));
  kernel.locks->clear();
  EXPECT_THAT(labels_of(figure("locks")), AllOf(HasSubstr("No lock was found"), HasSubstr("lanes <i>wait")));
  EXPECT_THAT(locks_table({report, {}}).note, HasSubstr("No lock was found"));
}

TEST_F(Locks, TheWheelZoomsBothPanelsAboutThePointerAndADragPans) {
  Plot& plot = shown_plot();
  const QPoint middle = pixel_at(plot, 0.5, 0.1);
  turn_wheel(plot, middle, 2);
  EXPECT_NEAR(shown_time().from, 50, 1);
  EXPECT_NEAR(shown_time(1).to, 150, 1);

  QTest::mousePress(&plot, Qt::LeftButton, {}, middle);
  QTest::mouseMove(&plot, middle + QPoint(5000, 0));
  QTest::mouseRelease(&plot, Qt::LeftButton, {}, middle);
  EXPECT_EQ(shown_time().from, 0);
  EXPECT_NEAR(shown_time().to, 100, 1);
  EXPECT_TRUE(pane.selection().is_whole_launch()) << "a drag is no click";

  turn_wheel(plot, middle, 500);
  EXPECT_NEAR(shown_time().size(), 8, 1e-6);
  QTest::mouseClick(pane.currentWidget()->findChild<QPushButton*>("show_all"), Qt::LeftButton);
  EXPECT_EQ(shown_time().size(), 200);
}

TEST_F(Locks, AClickChoosesTheSpansLockAndLineAndTheZoomOutlastsIt) {
  Plot& plot = shown_plot();
  turn_wheel(plot, pixel_at(plot, 0, 0.1), 2);
  QTest::mouseClick(&plot, Qt::LeftButton, {}, pixel_at(plot, 0.7, 0.1));
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.selection().lock, 0);
  EXPECT_NEAR(shown_time().to, 100, 1);
}

TEST_F(Locks, TablesLeadWithTheMostContendedAndLinkToLines) {
  const Subject subject{report, {}};
  EXPECT_EQ(locks_table(subject).columns.at(0).cells.at(0).text, "flag+0 in block 3");
  EXPECT_EQ(lock_tables_table(subject).columns.back().title, "False\nconflicts");
  kernel.lock_tables[0].false_conflicts.reset();
  EXPECT_THAT(lock_tables_table(subject).columns.back().title, Not(HasSubstr("False")));

  show_tab("Locks");
  pane.currentWidget()->findChild<QTabBar*>()->setCurrentIndex(3);
  for (QTableView* table : pane.currentWidget()->findChildren<QTableView*>()) {
    if (!table->isVisible()) continue;
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                      table->visualRect(table->model()->index(0, 2)).center());
  }
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.selection().buffer, 0);
}

TEST_F(Locks, TheSummaryHoldsTheChainAsText) {
  show_tab("Summary");
  EXPECT_THAT(
      pane.currentWidget()->findChild<QTextBrowser*>()->toPlainText().toStdString(),
      AllOf(HasSubstr("lanes <i>wait"), HasSubstr("and 30 others: spinning, waiting for the lock <b>"),
            HasSubstr("k.cu:9"), HasSubstr("Take turns."), HasSubstr("Seed 11")));
}

}  // namespace
}  // namespace warpglass::views
