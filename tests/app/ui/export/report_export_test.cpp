#include "app/ui/export/export_command.h"
#include "core/report/json.h"
#include "tests/app/ui/export/export_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using ReportExport = ExportWindow;

TEST_F(ReportExport, TheWholeReportIsOnePageInTheWindowAndFromTheCommandLine) {
  open_small_launch();
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  answer_dialog(folder.path() / "page");
  export_figures(
      {.input = folder.path() / "k.toml", .targets = {"report=" + (folder.path() / "cli.html").string()}});
  for (const char* name : {"page.html", "cli.html"})
    EXPECT_THAT(written(name),
                AllOf(HasSubstr("Memory traffic"), HasSubstr("L1 use is"), HasSubstr("</html>")));
}

TEST_F(ReportExport, ClosingWaitsForThePageThatIsBeingWritten) {
  open_small_launch();
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  enter_in_dialog(folder.path() / "page.html");
  EXPECT_FALSE(window->close());
  ASSERT_TRUE(QTest::qWaitFor([&] { return window->isHidden(); }, kPatience)) << error();
  EXPECT_THAT(written("page.html"), HasSubstr("</html>"));
}

TEST_F(ReportExport, AWriteThatFailsKeepsAClosingWindowOpenOnItsError) {
  open_small_launch();
  fs::create_directory(folder.path() / "gone");
  press(Qt::Key_E, Qt::ControlModifier | Qt::ShiftModifier);
  enter_in_dialog(folder.path() / "gone/page.html");
  fs::remove(folder.path() / "gone");
  EXPECT_FALSE(window->close());
  wait();
  QApplication::processEvents();
  EXPECT_TRUE(window->isVisible());
  EXPECT_THAT(error(), HasSubstr("page.html"));
}

TEST_F(ReportExport, SavingCutsLockSpansAndSaysSo) {
  report::Report report = report::sample_report();
  report.kernels[0].locks = {{report::Lock{.spans = std::vector<report::LockSpan>(12'005)}}};
  open(folder.write("long.json", report::to_json(report)));
  answer_dialog(Qt::Key_S, folder.path() / "out");
  EXPECT_EQ(report::read_report(folder.path() / "out.json").kernels.at(0).locks->at(0).spans_cut, 5);
  EXPECT_THAT(window->statusBar()->currentMessage().toStdString(), HasSubstr("lock spans"));
}

}  // namespace
}  // namespace warpglass::ui
