#include <QTabBar>
#include <QTableView>

#include "tests/views/views_fixture.h"
#include "views/figures/pages/lock_tables.h"

namespace warpglass::views {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

using LockTables = Views;

TEST_F(LockTables, TablesLeadWithTheMostContendedAndLinkToLines) {
  const Subject subject{report, {}};
  EXPECT_EQ(locks_table(subject).columns.at(0).cells.at(0).text, "flag+0 in block 3");
  EXPECT_EQ(lock_tables_table(subject).columns.back().title, "False\nconflicts");
  kernel.lock_tables[0].false_conflicts.reset();
  EXPECT_THAT(lock_tables_table(subject).columns.back().title, Not(HasSubstr("False")));

  show_tab("Locks");
  pane.current_view().findChild<QTabBar*>()->setCurrentIndex(3);
  for (QTableView* table : pane.current_view().findChildren<QTableView*>()) {
    if (!table->isVisible()) continue;
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                      table->visualRect(table->model()->index(0, 2)).center());
  }
  EXPECT_EQ(pane.selection().line, 1);
  EXPECT_EQ(pane.selection().buffer, 0);
}

}  // namespace
}  // namespace warpglass::views
