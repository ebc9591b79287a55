#pragma once

#include <QAbstractButton>
#include <QLabel>
#include <QTableView>

#include "tests/views/views_fixture.h"
#include "views/widgets/selection_bar.h"

namespace warpglass::views {

/// A report pane with its selection bar and its strip of related lines.
class Linking : public Views {
 protected:
  QTableView& grid() const { return *pane.current_view().findChild<QTableView*>(); }
  QAbstractButton& button(const char* name) const { return *bar->findChild<QAbstractButton*>(name); }
  std::string tab() const { return pane.current().label.toStdString(); }
  std::string strip_text() const { return strip->text().toStdString(); }

  void click_row(int row) const {
    QTest::mouseClick(grid().viewport(), Qt::LeftButton, {},
                      grid().visualRect(grid().model()->index(row, 0)).center());
  }

  static void drag(Plot& plot, QPoint from, QPoint to) {
    QTest::mousePress(&plot, Qt::LeftButton, {}, from);
    QTest::mouseMove(&plot, to);
    QTest::mouseRelease(&plot, Qt::LeftButton, {}, to);
  }

  std::unique_ptr<QWidget> bar{new_selection_bar(pane)};
  std::unique_ptr<QLabel> strip{static_cast<QLabel*>(new_relation_strip(pane))};
};

}  // namespace warpglass::views
