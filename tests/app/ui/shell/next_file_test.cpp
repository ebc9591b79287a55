#include <QDockWidget>
#include <QScrollBar>

#include "app/ui/launch_form/launch_form.h"
#include "core/report/json.h"
#include "tests/app/ui/keyboard_fixture.h"
#include "tests/core/report/sample_report.h"
#include "views/plot/plot.h"

namespace warpglass::ui {
namespace {

// A file looks the same whichever file was open before it.
class NextFile : public Keyboard {
 protected:
  fs::path report_with_locks(size_t locks) {
    report::Report report = report::sample_report();
    report.kernels[0].locks->resize(locks, report.kernels[0].locks->front());
    return folder.write(std::to_string(locks) + ".json", report::to_json(report));
  }

  int timeline_height() {
    QApplication::processEvents();
    for (QWidget* child : window->bench().results.pane().current_view().findChildren<QWidget*>()) {
      if (dynamic_cast<views::Plot*>(child) != nullptr) return child->height();
    }
    return 0;
  }

  int width_of(const char* dock) const {
    QApplication::processEvents();
    return find<QDockWidget>(dock)->width();
  }

  fs::path profile =
      folder.write("p.csv", "Kernel Name,Metric Name,Metric Value\nk,dram__bytes_read.sum,9\n");
  fs::path launch = folder.write(
      "k.toml",
      "source = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = ['auto']\n");
};

TEST_F(NextFile, ThePanesGetTheirWidthsBackAfterAProfile) {
  for (const int width : {1280, 1920}) {  // tabs, and side by side
    start_window();
    window->resize(width, 720);
    open(launch);
    window->resizeDocks({find<QDockWidget>("source_dock")}, {530}, Qt::Horizontal);
    const int source_width = width_of("source_dock");
    ASSERT_NEAR(source_width, 530, 5);
    answer_dialog(Qt::Key_O, profile);
    ASSERT_FALSE(shows_dock("source_dock"));
    answer_dialog(Qt::Key_O, launch);
    EXPECT_EQ(width_of("source_dock"), source_width) << width;
  }
  open(profile);
  window->close();
  start_window();
  open(launch);
  EXPECT_NEAR(width_of("source_dock"), 530, 5);
}

TEST_F(NextFile, TheTimelineTakesItsOwnHeight) {
  window->resize(1280, 1100);
  open(report_with_locks(20));
  click_tab("Locks");
  const int tall = timeline_height();
  answer_dialog(Qt::Key_O, report_with_locks(2));
  EXPECT_LT(timeline_height(), tall);
  answer_dialog(Qt::Key_O, report_with_locks(20));
  EXPECT_EQ(timeline_height(), tall);
}

TEST_F(NextFile, TheSelectionTheScrollingAndTheRunsOptionsAreReset) {
  window->resize(1280, 500);
  open(report_with_locks(2));
  key(Qt::Key_F4);
  const views::ReportPane& pane = window->bench().results.pane();
  ASSERT_TRUE(pane.selection().line);
  summary().verticalScrollBar()->setValue(50);
  ASSERT_EQ(summary().verticalScrollBar()->value(), 50);
  open(report_with_locks(3));
  EXPECT_TRUE(pane.selection().is_whole_launch() && !pane.can_go(-1));
  EXPECT_EQ(summary().verticalScrollBar()->value(), 0);

  open(ptx);
  type_in(Qt::Key_S, "7");
  key(Qt::Key_I, Qt::AltModifier);
  key(Qt::Key_End);
  ASSERT_EQ(window->bench().form.options().sample, 0.1);
  open(launch);
  EXPECT_EQ(window->shown_report()->seed, 0);
  EXPECT_EQ(window->bench().form.options().sample, std::nullopt);
}

TEST_F(NextFile, AFileThatDoesNotCompileShowsNoOtherFilesResult) {
  open(launch);
  open(folder.write("bad.ptx", "{ ?"));
  EXPECT_THAT(error(), ::testing::HasSubstr("bad.ptx"));
  EXPECT_EQ(window->shown_report(), nullptr);
}

}  // namespace
}  // namespace warpglass::ui
