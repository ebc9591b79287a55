#include "tests/views/widgets/linking_fixture.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using ReuseFigure = Linking;

TEST_F(ReuseFigure, ReuseShowsBothLevelsWithTheirCapacities) {
  EXPECT_THAT(labels_of(figure("reuse", {{"stack", "sharing"}})),
              AllOf(HasSubstr("capacity 4 KiB: 50% would hit"), HasSubstr("capacity 511 KiB"),
                    HasSubstr("cold"), HasSubstr("or more"), HasSubstr("Other block")));
}

TEST_F(ReuseFigure, ALineOrABufferNarrowsReuseOnlyIfTheReportHoldsItsHistogram) {
  kernel.lines[0].reuse->l1 = {1, {{8, 9, 6}}};
  const Figure line = figure("reuse", {}, 0);
  EXPECT_EQ(line.title, "Reuse distance of k.cu:7");
  EXPECT_THAT(line.rows.at(0).panels.at(0).title, HasSubstr("7 line accesses"));
  const Figure shared = figure("reuse", {}, 1);
  EXPECT_EQ(shared.title, "Reuse distance");
  EXPECT_THAT(shared.note, HasSubstr("k.cu:9 has no access"));

  show_tab("Buffers");
  pane.pick({.line = 1});
  click_row(0);
  EXPECT_EQ(pane.selection(), (Selection{.buffer = 0}));
  EXPECT_THAT(highlighted_lines(kernel, pane.selection()), ElementsAre(0)) << "a shared array is no buffer";
  show_tab("Reuse");
  EXPECT_THAT(pane.current_figure()->title, HasSubstr(report::kMarkupName));
}

TEST_F(ReuseFigure, ArrowKeysGoThroughBinsAndABinTakesThePlaceOfASet) {
  Plot& plot = plot_of_tab("Reuse");
  pane.pick({.sets = ChosenSets{}});
  for (int step = 0; step < 3; ++step) QTest::keyClick(&plot, Qt::Key_Right);
  EXPECT_EQ(pane.selection(), (Selection{.bin = ChosenBin{CacheLevel::l1, 8}}));
  EXPECT_EQ(column_of(lines_table(*pane.subject()), "Accesses in\nthe bin").cells.at(0).text, "30");
  pane.go(-1);
  EXPECT_TRUE(pane.selection().sets) << "the three steps are one entry";
}

}  // namespace
}  // namespace warpglass::views
