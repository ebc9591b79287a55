#include "tests/views/widgets/linking_fixture.h"

namespace warpglass::views {
namespace {

using SelectionHistory = Linking;

TEST_F(SelectionHistory, BackAndForwardRestoreTheSelectionAndTheTab) {
  show_tab("Lines");
  click_row(1);
  show_tab("Buffers");
  click_row(0);
  EXPECT_FALSE(button("chip_buffer").isHidden());
  EXPECT_TRUE(button("chip_line").isHidden());
  for (int step = 0; step < 2; ++step) QTest::mouseClick(&button("back"), Qt::LeftButton);
  EXPECT_EQ(tab(), "Lines");
  EXPECT_EQ(pane.selection(), (Selection{.line = 1}));
  EXPECT_EQ(grid().selectionModel()->selectedRows().value(0).row(), 1);
  QTest::mouseClick(&button("forward"), Qt::LeftButton);
  EXPECT_EQ(tab(), "Buffers");

  QTest::mouseClick(&button("chip_line"), Qt::LeftButton);
  EXPECT_TRUE(pane.selection().is_whole_launch());
  EXPECT_FALSE(button("forward").isEnabled());
  EXPECT_TRUE(strip->isHidden());
}

TEST_F(SelectionHistory, TheSelectionAndItsHistoryFollowAnEditAndDropWhatIsGone) {
  show_tab("Sets");
  pane.pick({.line = 0, .sets = ChosenSets{CacheLevel::l2, 200}});
  pane.pick({.line = 1, .time = Cycles{0, 50}, .lock = 1});
  kernel.lines.insert(kernel.lines.begin(), {{}, "src/k.cu", 7, "z = fresh[j];"});
  kernel.lines[1].line = 9;
  kernel.lines[2].line = 11;
  kernel.locks->erase(kernel.locks->begin());
  kernel.sets->l2 = report::sample_sets(8, 1);
  show_tab("Sets");
  EXPECT_EQ(pane.selection(), (Selection{.line = 2, .time = Cycles{0, 50}, .lock = 0}));
  pane.go(-1);
  EXPECT_EQ(pane.selection(), (Selection{.line = 1}));

  pane.go(1);
  report = {.origin = report::Origin::imported, .kernels = {{}}};
  for (const ListedView& listed : pane.views()) show_tab(listed.label);
  while (pane.can_go(-1)) {
    pane.go(-1);
    EXPECT_TRUE(pane.selection().is_whole_launch());
  }
}

}  // namespace
}  // namespace warpglass::views
