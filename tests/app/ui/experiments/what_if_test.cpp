#include <QInputDialog>

#include "core/report/derived.h"
#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "views/source/line_notes.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class WhatIfs : public Window {
 protected:
  /// Opens a copy, because a checkout's file times can make the PTX look older than its source.
  void open_example(const char* name) {
    const fs::path copy = folder.path() / "examples";
    fs::copy(kExamples, copy, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    open(copy / name);
  }

  void type_what_if(const QString& spec) {
    auto* dialog = find<QInputDialog>("what_if");
    // The window gets the keyboard back from a closed dialog only after a few events.
    ASSERT_TRUE(QTest::qWaitFor([&] {
      if (!dialog->isVisible()) press(Qt::Key_F7);
      return dialog->isVisible();
    }));
    auto* field = dialog->findChild<QLineEdit*>();
    retype(field, spec);
    ASSERT_EQ(dialog->textValue().toStdString(), spec.toStdString());
    QTest::keyClick(field, Qt::Key_Return);
    wait();
  }

  views::Figure comparison() const { return window->bench().results.pane().current_figure().value(); }
  const SharedReport& after() const { return window->bench().results.other_report(); }
};

TEST_F(WhatIfs, OneClickOnAFindingComparesBeforeAndAfter) {
  open_example("transpose_tiled.toml");
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Estimate: Shared wavefronts"));
  retype(find<QLineEdit>("grid"), "1");  // not predicted, so no part of the what-if
  click_link("Try pad:tile");
  ASSERT_TRUE(after()) << error();
  const report::Kernel& padded = after()->kernels.at(0);
  EXPECT_EQ(padded.grid, window->bench().results.result()->kernels.at(0).grid);
  EXPECT_EQ(padded.counters.at(report::counter::kWavefronts),
            padded.counters.at(report::counter::kIdealWavefronts));
  EXPECT_EQ(comparison().legend.at(0).label, "Before");
  EXPECT_EQ(comparison().legend.at(1).label, "After");
  std::vector<std::string> changes;
  for (const auto& [line, note] : views::ptx_notes(*window->bench().results.pane().subject()).by_line) {
    if (!note.change.text.empty()) changes.push_back(note.change.marked());
  }
  EXPECT_EQ(changes, std::vector<std::string>(4, "−96.9% ✓"))
      << "each load of the unrolled loop, and nothing else";
  press(Qt::Key_1, Qt::ControlModifier);
  EXPECT_EQ(window->shown_report(), after().get()) << "so that \"better\" stands beside the new values";
  EXPECT_THAT(summary().toPlainText().toStdString(),
              AllOf(HasSubstr("· After"), HasSubstr("from Before to After"), HasSubstr("Before: ")));
  EXPECT_FALSE(find<QLabel>("source_notice")->isVisible()) << "the source can still be edited";

  click("predict");
  wait();
  EXPECT_FALSE(after());
  answer_next(QMessageBox::Discard);
  open(folder.write("saved.json", report::to_json(*window->shown_report())));
  click_link("Try pad:tile");
  EXPECT_THAT(error(), HasSubstr("--what-if pad:tile"));
}

TEST_F(WhatIfs, TypedWhatIfsShowTheirFieldsAndGroupsOrTheirRefusal) {
  open_example("traffic.toml");
  window->bench().results.pane().select_launch(1);
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Times diverged"));
  type_what_if("sao:agents");
  EXPECT_THAT(error(), AllOf(HasSubstr("sao:agents"), HasSubstr("soa:BUFFER")));
  EXPECT_FALSE(after());
  type_what_if("soa:agents + reorder:agents");
  ASSERT_EQ(error(), "");
  EXPECT_THAT(summary().toPlainText().toStdString(),
              AllOf(HasSubstr("16 to 19"), HasSubstr("16,384"), HasSubstr("No branch diverges")));

  open_example("transpose_tiled.toml");
  type_what_if("reorder:in");
  EXPECT_THAT(error(), HasSubstr("reorder:in"));
  EXPECT_FALSE(after());
}

TEST_F(WhatIfs, AFusedLaunchIsComparedWithTheSumOfItsParts) {
  open_example("maps.toml");
  type_what_if("fuse:scaled");
  ASSERT_EQ(error(), "");
  std::vector<std::string> labels;
  const views::Figure figure = comparison();
  for (const views::Label& label : figure.rows.at(0).panels.at(0).labels) labels.push_back(label.text);
  // 3,125 warps load three times, and twice once fused.
  EXPECT_THAT(labels, ::testing::IsSupersetOf({"9,375", "6,250"}));
}

}  // namespace
}  // namespace warpglass::ui
