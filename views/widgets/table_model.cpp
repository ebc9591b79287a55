#include "views/widgets/table_model.h"

#include <QApplication>
#include <QPainter>
#include <algorithm>

#include "views/plot/qt_text.h"
#include "views/plot/theme.h"

namespace warpglass::views {
namespace {

constexpr int kBarPixels = 48;
constexpr int kCellPadding = 6;

QFont change_font(const QFont& cell_font) {
  QFont font = QApplication::font();
  font.setPixelSize(QFontInfo(cell_font).pixelSize() - 1);
  return font;
}

}  // namespace

void TableModel::set_table(Table table) {
  beginResetModel();
  table_ = std::move(table);
  arrange();
  endResetModel();
}

const Cell& TableModel::cell(const QModelIndex& index) const {
  return table_.columns[index.column()].cells[item_at(index.row())];
}

int TableModel::row_of(size_t item) const {
  return static_cast<int>(std::ranges::find(order_, item) - order_.begin());
}

int TableModel::sorted_column() const {
  const auto found = std::ranges::find(table_.columns, sorted_title_, &Column::title);
  return found == table_.columns.end() ? -1 : static_cast<int>(found - table_.columns.begin());
}

void TableModel::sort_by(int column, Qt::SortOrder direction, bool by_change) {
  emit layoutAboutToBeChanged();
  const std::vector<size_t> before = order_;
  sorted_title_ = column < 0 ? "" : table_.columns[column].title;
  direction_ = direction;
  sorts_changes_ = by_change;
  arrange();
  std::vector<int> rows(order_.size());
  for (size_t row = 0; row < order_.size(); ++row) rows[order_[row]] = static_cast<int>(row);
  for (const QModelIndex& held : persistentIndexList())
    changePersistentIndex(held, index(rows[before[held.row()]], held.column()));
  emit layoutChanged();
  emit headerDataChanged(Qt::Horizontal, 0, columnCount({}) - 1);
}

void TableModel::cycle_order(int column) {
  const bool is_numeric = table_.columns[column].is_numeric();
  const Qt::SortOrder first = is_numeric ? Qt::DescendingOrder : Qt::AscendingOrder;
  if (column != sorted_column() || sorts_changes_) return sort_by(column, first);
  sort_by(direction_ == first ? column : -1, is_numeric ? Qt::AscendingOrder : Qt::DescendingOrder);
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
  const Cell& shown = cell(index);
  const TableRow row = table_.row(item_at(index.row()));
  if (role == Qt::DisplayRole) return qt_text(shown.text);
  if (role == Qt::ToolTipRole) {
    const std::string& definition = table_.columns[index.column()].definition;
    const bool is_defined =
        table_.columns[index.column()].is_numeric() && !shown.text.empty() && !definition.empty();
    if (!is_defined) return plain_tooltip(shown.tooltip);
    return plain_tooltip((shown.tooltip.empty() ? shown.text : shown.tooltip) + '\n' + definition);
  }
  if (role == Qt::TextAlignmentRole) return alignment(index.column());
  if (role == Qt::ForegroundRole && (row.is_gone || shown.verdict != Verdict::none))
    return on_screen(ink_of(shown.verdict));
  if (role == Qt::BackgroundRole && row.is_related)
    return on_screen(blend(colour::kPaper, colour::kOrange, 0.16));
  if (role == Qt::FontRole && table_.columns[index.column()].kind == Column::Kind::code) {
    QFont font = QApplication::font();
    font.setFamily("monospace");
    return font;
  }
  return {};
}

QVariant TableModel::headerData(int column, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || column < 0 || column >= columnCount({})) return {};
  if (role == Qt::DisplayRole) {
    const char* arrow = direction_ == Qt::AscendingOrder ? "▴ " : "▾ ";
    return qt_text((column == sorted_column() ? arrow : "") + table_.columns[column].title);
  }
  if (role == Qt::ToolTipRole) return plain_tooltip(table_.columns[column].definition);
  if (role == Qt::TextAlignmentRole) return alignment(column);
  return {};
}

int TableModel::alignment(int column) const {
  return (Qt::AlignVCenter | (table_.columns[column].is_numeric() ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

void TableModel::arrange() {
  order_ = table_.natural_order();
  if (sorted_column() < 0) return;
  const std::vector<Cell>& cells = table_.columns[sorted_column()].cells;
  std::ranges::stable_sort(order_, [&](size_t a, size_t b) {
    if (direction_ == Qt::DescendingOrder) std::swap(a, b);
    if (sorts_changes_) return std::abs(cells[a].change.amount) < std::abs(cells[b].change.amount);
    return std::tie(cells[a].value, cells[a].text) < std::tie(cells[b].value, cells[b].text);
  });
}

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
  QStyleOptionViewItem shown = option;
  initStyleOption(&shown, index);
  const Cell& cell = model_->cell(index);
  // Drawn here, since under a style sheet the style ignores a cell's colours.
  const bool is_selected = option.state.testFlag(QStyle::State_Selected);
  painter->save();
  painter->fillRect(option.rect, is_selected ? option.palette.brush(QPalette::Active, QPalette::Highlight)
                                             : shown.backgroundBrush);
  QRect area = option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0);
  const auto write = [&](const QString& text, const QFont& font, const QColor& ink) {
    painter->setFont(font);
    painter->setPen(ink);
    painter->drawText(area, static_cast<int>(shown.displayAlignment) | Qt::TextSingleLine,
                      QFontMetrics(font).elidedText(text, Qt::ElideRight, area.width() + 2));
  };
  if (!cell.change.text.empty()) {
    area.setTop(option.rect.center().y());
    write(qt_text(cell.change.marked()), change_font(option.font), on_screen(ink_of(cell.change.verdict)));
    area.moveTop(option.rect.top() + 1);
  }
  write(shown.text, shown.font, shown.palette.color(QPalette::Text));
  if (cell.bar > 0) {
    QRectF bar(area.left(), area.center().y() - 4, std::max(1.0, kBarPixels * cell.bar), 10);
    painter->fillRect(bar, on_screen(colour::kBlue));
    bar.setLeft(bar.right() - kBarPixels * cell.bar_waste);
    painter->fillRect(bar, on_screen(colour::kOrange));
  }
  if (option.state.testFlag(QStyle::State_HasFocus) &&
      option.state.testFlag(QStyle::State_KeyboardFocusChange)) {
    painter->setPen(on_screen(colour::kBlue));
    painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
  }
  painter->restore();
}

QSize CellDelegate::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
  const Cell& cell = model_->cell(index);
  int width = option.fontMetrics.horizontalAdvance(qt_text(cell.text)) + (cell.bar > 0 ? kBarPixels + 6 : 0);
  if (!cell.change.text.empty())
    width = std::max(width, option.fontMetrics.horizontalAdvance(qt_text(cell.change.marked())));
  return {width + 2 * kCellPadding, option.fontMetrics.height()};
}

}  // namespace warpglass::views
