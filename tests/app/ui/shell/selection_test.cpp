#include "core/report/document/readable.h"
#include "tests/app/ui/window_fixture.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using HangSelection = Window;

TEST_F(HangSelection, LeadsFromAHangToItsLockAndItsLineAndShowsTheFix) {
  press(Qt::Key_O, Qt::ControlModifier);
  answer_dialog(fs::path(kExamples) / "bank.toml");
  QTest::keyClick(find<QComboBox>("scheduling"), Qt::Key_End);
  click("predict");
  wait();
  const views::ReportPane& pane = window->bench().results.pane();
  ASSERT_EQ(pane.subject()->kernel().name, "transfer_naive") << "the launch that hangs comes up by itself";
  EXPECT_THAT(summary().toPlainText().toStdString(), AllOf(HasSubstr("Deadlock"), HasSubstr("To fix")));

  const report::Wait& first = pane.subject()->kernel().hang->waits.at(0);
  const report::Frame& call = first.call_stack.value().at(1);
  click_link(views::qt_text(report::readable_location(call.file, call.line)));
  ASSERT_TRUE(pane.selection().line && pane.selection().lock);
  EXPECT_THAT(pane.subject()->kernel().lines.at(*pane.selection().line).text, HasSubstr("atomicCAS"));
  EXPECT_EQ(find<QComboBox>("source_file")->currentText(), "bank.cu");
  click_tab("Locks");
  EXPECT_FALSE(pane.current_figure()->rows.at(0).panels.at(0).highlights.empty());

  press(Qt::Key_B, Qt::ControlModifier);
  QTest::keyClick(find<QComboBox>("scheduling"), Qt::Key_Up);
  press(Qt::Key_F5);
  wait();
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Baseline: deadlock. Here: completed."));
}

}  // namespace
}  // namespace warpglass::ui
