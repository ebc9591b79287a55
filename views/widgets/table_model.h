#pragma once

#include <QAbstractTableModel>
#include <QStyledItemDelegate>
#include <string>
#include <vector>

#include "views/figures/pages/tables.h"

namespace warpglass::views {

/// Shows a Table in the user's sort order, which carries over to any later table with that column. An item is
/// a row of the Table, and a row is a position on screen.
class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  const Table& table() const { return table_; }
  void set_table(Table table);

  const Cell& cell(const QModelIndex& index) const;
  size_t item_at(int row) const { return order_[row]; }
  int row_of(size_t item) const;

  /// A column of -1 restores the table's own order.
  void sort_by(int column, Qt::SortOrder direction, bool by_change = false);

  /// Cycles through the default direction (descending numbers, ascending names), its reverse, and unsorted.
  void cycle_order(int column);

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(table_.rows()); }
  int columnCount(const QModelIndex& /*parent*/) const override {
    return static_cast<int>(table_.columns.size());
  }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int column, Qt::Orientation orientation, int role) const override;

 private:
  int sorted_column() const;
  int alignment(int column) const;
  void arrange();

  Table table_;
  std::vector<size_t> order_;
  std::string sorted_title_;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
  bool sorts_changes_ = false;
};

/// Adds a cell's bar, and its change below its text.
class CellDelegate : public QStyledItemDelegate {
 public:
  explicit CellDelegate(TableModel* model) : QStyledItemDelegate(model), model_(model) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

 private:
  const TableModel* model_;
};

}  // namespace warpglass::views
