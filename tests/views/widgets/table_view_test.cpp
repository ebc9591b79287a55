#include <QClipboard>
#include <QHeaderView>
#include <QMenu>
#include <QTableView>
#include <QTextBrowser>

#include "tests/views/widgets/linking_fixture.h"
#include "views/figures/pages/table_text.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Tables = Linking;

TEST_F(Tables, SortingKeepsTheSelectionAndClicksFollowTheRows) {
  show_tab("Lines");
  pane.pick({.line = 0});
  auto* table = pane.current_view().findChild<QTableView*>();
  QHeaderView* header = table->horizontalHeader();
  for (int click = 0; click < 2; ++click) QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {12, 8});
  EXPECT_EQ(table->model()->index(0, 0).data(), "9");
  EXPECT_EQ(table->currentIndex().row(), 1);
  EXPECT_EQ(pane.selection().line, 0);

  QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {12, 8});
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_THAT(pane.current_view().findChild<QTextBrowser*>()->toPlainText().toStdString(),
              HasSubstr("shared load"));
}

TEST_F(Tables, TablesSortByNumberAndCopyWithTheirTitles) {
  kernel.lines[1].counters[report::counter::kWavefronts] = 7;  // 896 B, which as text is above 2 KiB
  kernel.lines[1].text = "=1+1\t\"x\"";
  show_tab("Lines");
  QHeaderView& header = *grid().horizontalHeader();
  const auto sorted_first = [&] {
    QTest::mouseClick(header.viewport(), Qt::LeftButton, {}, {header.sectionViewportPosition(3) + 20, 8});
    return grid().model()->index(0, 3).data().toString().toStdString();
  };
  EXPECT_EQ(sorted_first(), "2 KiB");
  EXPECT_EQ(sorted_first(), "896 B");
  click_row(0);
  QTest::keyClick(&grid(), Qt::Key_C, Qt::ControlModifier);
  EXPECT_EQ(QApplication::clipboard()->text().toStdString(),
            "Line\tSource\tData\tCost\tRequests\tSectors ÷ ideal\n9\t\"'=1+1\t\"\"x\"\"\"\t\t896 B\t\t\n");

  emit grid().customContextMenuRequested({20, 8});
  for (QAction* action : pane.current_view().findChild<QMenu*>()->actions()) {
    if (action->text().contains("exact")) action->trigger();
  }
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("\t2048\t2\t8\n"));
  EXPECT_THAT(table_html(lines_table({report})),
              AllOf(HasSubstr("in[i] &lt;b&gt; 1"), Not(HasSubstr("<b>"))));
}

}  // namespace
}  // namespace warpglass::views
