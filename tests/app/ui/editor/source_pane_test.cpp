#include "tests/app/ui/editor/editor_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using SourceListing = EditorWindow;

TEST_F(SourceListing, LinksSourceAndPtxBothWaysInASavedReportWithoutItsFiles) {
  open(launch);
  window->bench().results.pane().setFocus();
  answer_dialog(Qt::Key_S, folder.path() / "saved.json");
  fs::remove(source);
  fs::remove(stride);
  open(folder.path() / "saved.json");
  EXPECT_EQ(editor().text(), "    i = 32 * lane()\n    load(a + i)\n    return\n");
  EXPECT_TRUE(text_of(editor()).isReadOnly());
  EXPECT_THAT(editor().note_at_line(2)->tooltip, HasSubstr("896 B"));

  EXPECT_TRUE(ptx_editor().isHidden());
  click_text("PTX");
  click_row(editor(), 1);
  EXPECT_THAT(ptx_editor().chosen_origins(), ElementsAre(7, 8, 9));
  click_row(ptx_editor(), 7);
  EXPECT_EQ(ptx_editor().note_at_line(7)->cost, 32 * 32);
  EXPECT_THAT(editor().chosen_origins(), ElementsAre(3));
  EXPECT_EQ(selected_line(), 3);
}

TEST_F(SourceListing, WrapsOnlyOnRequest) {
  open(launch);
  EXPECT_EQ(text_of(editor()).wrapMode(), QsciScintilla::WrapNone);
  choose({"View", "Source", "Wrap"});
  start_window();
  open(launch);
  EXPECT_EQ(text_of(editor()).wrapMode(), QsciScintilla::WrapWhitespace);
}

TEST_F(SourceListing, MarksTheTimeCursorsLineAndLeavesTheCaret) {
  open(launch);
  click_row(editor(), 2);
  views::ReportPane& shown = window->bench().results.pane();
  const std::optional<size_t> load = report::worst_line(shown.subject()->kernel());
  shown.pick({.cursor = views::Cursor{.line = load}}, views::Gesture::step);
  EXPECT_THAT(editor().cursor_origins(), ElementsAre(3));
  EXPECT_THAT(ptx_editor().cursor_origins(), ElementsAre(12));
  EXPECT_EQ(editor().caret_origin(), 2);
  shown.select({});
  EXPECT_THAT(editor().cursor_origins(), ElementsAre());
}

TEST_F(SourceListing, TheMarginFollowsATimeRange) {
  open(launch);
  pane().time_toggle()->setChecked(false);
  views::ReportPane& shown = window->bench().results.pane();
  report::Kernel half = shown.subject()->kernel();
  half.lines[*report::worst_line(half)].counters[report::counter::kLoadSectors] = 16;
  half.lines[*report::worst_line(half)].counters[report::counter::kGlobalSectors] = 16;
  shown.pick({.time = views::Cycles{0, 10}});
  shown.set_detail(std::make_shared<report::Detail>(
      report::Detail{.query = shown.query(), .in_range = std::make_shared<report::Kernel>(half)}));
  EXPECT_EQ(editor().note_at_line(3)->cost, 16 * 32);
  EXPECT_THAT(label("source_footer"), HasSubstr("time range"));
  shown.select({});
  EXPECT_EQ(editor().note_at_line(3)->cost, 32 * 32);
}

TEST_F(SourceListing, SaysWhyThereIsNoSource) {
  open(folder.write(
      "k.toml",
      "source = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [1]\nblock = [32]\nargs = ['auto']\n"));
  EXPECT_THAT(label("source_absence"), HasSubstr("-lineinfo"));
  EXPECT_EQ(editor().note_at_line(11)->cost, 32);
  fs::remove(source);
  open(launch);
  EXPECT_THAT(label("source_absence"), HasSubstr("not at the paths"));
}

TEST_F(SourceListing, ShowsADamagedListing) {
  open(folder.write("bad.json",
                    R"({"format": 1, "kernels": [{"name": "k", "lines": [{"file": "a.cu", "line": 4000000000,
    "accesses": [{"ptx_line": 7, "actual": 1, "ideal": 9}]}]}], "listing": {"files": [{"file": "a.cu", "text": "a\rb\r"}],
    "functions": [{"name": "k", "first_line": 4294967295, "text": "x\ny\n\u0000", "runs": [{"from": 9, "to": 2}]},
    {"text": ".func ("}, {}]}})"));
  ASSERT_EQ(error(), "");
  click_text("PTX");
  click_row(ptx_editor(), 1);
  click_row(editor(), 2);
  EXPECT_THAT(editor().chosen_origins(), ::testing::Each(::testing::Le(2)));
  EXPECT_FALSE(pane().grab().isNull());
}

}  // namespace
}  // namespace warpglass::ui
