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

  click_row(editor(), 1);
  EXPECT_THAT(ptx_editor().chosen_origins(), ElementsAre(7, 8, 9));
  click_row(ptx_editor(), 7);
  EXPECT_EQ(ptx_editor().note_at_line(7)->cost, 32 * 32);
  EXPECT_THAT(editor().chosen_origins(), ElementsAre(3));
  EXPECT_EQ(selected_line(), 3);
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
  click_row(ptx_editor(), 1);
  click_row(editor(), 2);
  EXPECT_THAT(editor().chosen_origins(), ::testing::Each(::testing::Le(2)));
  EXPECT_FALSE(pane().grab().isNull());
}

}  // namespace
}  // namespace warpglass::ui
