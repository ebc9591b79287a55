#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QScrollBar>
#include <QTableView>
#include <QVBoxLayout>
#include <algorithm>

#include "views/figures/pages/table_text.h"
#include "views/plot/qt_text.h"
#include "views/widgets/table_model.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

/// Whether the selection holds the thing that a row stands for.
bool is_picked(const Pick& pick, const Selection& selection) {
  if (pick.lock) return pick.lock == selection.lock;
  if (pick.line) return pick.line == selection.line;
  return pick.buffer ? pick.buffer == selection.buffer : pick.kernel == selection.kernel;
}

class Grid : public QTableView {
 public:
  std::function<void(Gesture)> on_row_chosen;
  std::function<void()> on_copy;

 protected:
  void keyPressEvent(QKeyEvent* event) override {
    if (event->matches(QKeySequence::Copy)) return on_copy();
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) return on_row_chosen(Gesture::open);
    const QItemSelection before = selectionModel()->selection();
    QTableView::keyPressEvent(event);
    if (selectionModel()->selection() != before) on_row_chosen(Gesture::step);
  }
};

class TableView : public View {
 public:
  explicit TableView(DescribeTable describe)
      : describe_(describe), model_(new TableModel(this)), grid_(new Grid), note_(new QLabel) {
    set_up_grid();
    note_->setObjectName("hint");
    note_->setTextFormat(Qt::PlainText);
    note_->setMargin(8);
    note_->setWordWrap(true);
    note_->setMinimumWidth(1);
    QVBoxLayout* layout = new_column();
    layout->addWidget(grid_);
    layout->addWidget(note_);
    setFocusProxy(grid_);

    // A pick may replace the table, so it waits until the grid is done with the click or the key.
    grid_->on_row_chosen = [this](Gesture gesture) { pick_row(gesture); };
    grid_->on_copy = [this] { copy(selected_items(), Numbers::as_shown); };
    connect(grid_, &QTableView::clicked, this, [this] { pick_row(Gesture::click); });
    connect(grid_, &QTableView::doubleClicked, this, [this] { pick_row(Gesture::open); });
    connect(grid_->horizontalHeader(), &QHeaderView::sectionClicked, model_, &TableModel::cycle_order);
    connect(grid_, &QWidget::customContextMenuRequested, this, &TableView::offer_menu);
  }

  /// The height that shows every row; invalid if there is none.
  QSize sizeHint() const override {
    if (model_->table().rows() == 0) return {};
    return {width(), grid_->horizontalHeader()->sizeHint().height() + grid_->verticalHeader()->length() +
                         style()->pixelMetric(QStyle::PM_ScrollBarExtent) + 2 +
                         (note_->isHidden() ? 0 : note_->heightForWidth(parentWidget()->width()))};
  }

 protected:
  void present(const Scene& before) override {
    Table table = describe_(scene().subject());
    if (table != model_->table()) {
      const bool is_same_launch = before.is_same_launch(scene());
      const std::vector<size_t> items = is_same_launch ? selected_items() : std::vector<size_t>{};
      const int column = std::max(0, grid_->currentIndex().column());
      show_table(std::move(table));
      if (items.size() == 1 && items[0] < model_->table().rows()) select_item(items[0], column);
    }
    follow_selection();
  }

  void resizeEvent(QResizeEvent* /*event*/) override { fit_code_column(); }

 private:
  void set_up_grid() {
    grid_->setModel(model_);
    grid_->setItemDelegate(new CellDelegate(model_));
    grid_->setFrameShape(QFrame::NoFrame);
    grid_->setShowGrid(false);
    grid_->setWordWrap(false);
    grid_->setTabKeyNavigation(false);
    grid_->setAlternatingRowColors(true);
    grid_->setSelectionBehavior(QAbstractItemView::SelectRows);
    grid_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    grid_->setContextMenuPolicy(Qt::CustomContextMenu);
    grid_->verticalHeader()->hide();
    QHeaderView* header = grid_->horizontalHeader();
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(130);
    disconnect(header, &QHeaderView::sectionPressed, grid_, nullptr);  // which would select the column
    disconnect(header, &QHeaderView::sectionEntered, grid_, nullptr);
  }

  void show_table(Table table) {
    constexpr int kWidestColumn = 340;
    model_->set_table(std::move(table));
    const Table& shown = model_->table();
    grid_->setVisible(shown.rows() > 0);
    note_->setText(qt_text(shown.note));
    note_->setAlignment(shown.rows() > 0 ? Qt::AlignLeft : Qt::AlignCenter);
    note_->setVisible(!shown.note.empty());
    const int line_height = fontMetrics().height();
    grid_->verticalHeader()->setDefaultSectionSize(
        std::ranges::any_of(shown.columns, &Column::has_changes) ? 2 * line_height + 6 : line_height + 9);
    grid_->resizeColumnsToContents();
    for (int column = 0; column < model_->columnCount({}); ++column) {
      const int with_arrow =
          grid_->horizontalHeader()->sectionSizeHint(column) + fontMetrics().horizontalAdvance("▾");
      grid_->setColumnWidth(column,
                            std::min(kWidestColumn, std::max(grid_->columnWidth(column), with_arrow)));
    }
    fit_code_column();
  }

  /// The code column takes the width that the other columns leave, down to a readable minimum.
  void fit_code_column() {
    constexpr int kMinWidth = 130;
    const auto& columns = model_->table().columns;
    const auto code = std::ranges::find(columns, Column::Kind::code, &Column::kind);
    if (code == columns.end()) return;
    const auto column = static_cast<int>(code - columns.begin());
    const int others = grid_->horizontalHeader()->length() - grid_->columnWidth(column);
    grid_->setColumnWidth(
        column, std::max(kMinWidth, width() - others - style()->pixelMetric(QStyle::PM_ScrollBarExtent)));
  }

  /// In their order on screen.
  std::vector<size_t> selected_items() const {
    std::vector<int> rows;
    for (const QItemSelectionRange& range : grid_->selectionModel()->selection()) {
      for (int row = range.top(); row <= range.bottom(); ++row) rows.push_back(row);
    }
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    std::vector<size_t> items(rows.size());
    std::ranges::transform(rows, items.begin(), [&](int row) { return model_->item_at(row); });
    return items;
  }

  void select_item(size_t item, int column) {
    const int across = grid_->horizontalScrollBar()->value();
    grid_->selectionModel()->setCurrentIndex(
        model_->index(model_->row_of(item), std::min(column, model_->columnCount({}) - 1)),
        QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    grid_->horizontalScrollBar()->setValue(across);
  }

  void follow_selection() {
    const Table& table = model_->table();
    const auto is_chosen = [&](size_t item) { return is_picked(table.row(item).pick, scene().selection); };
    const auto is_plain = [&](size_t item) { return table.row(item).pick.is_empty(); };
    const std::vector<size_t> items = selected_items();
    if (std::ranges::any_of(items, is_chosen)) return;
    for (size_t item = 0; item < table.rows(); ++item) {
      if (is_chosen(item)) return select_item(item, std::max(0, grid_->currentIndex().column()));
    }
    if (!std::ranges::all_of(items, is_plain)) grid_->clearSelection();
  }

  /// Several rows are selected only to be copied.
  void pick_row(Gesture gesture) {
    const std::vector<size_t> items = selected_items();
    if (items.size() != 1) return;
    const Pick pick = model_->table().row(items[0]).pick;
    if (!pick.is_empty()) on_picked(pick, gesture);
  }

  /// All of the table if there are no items.
  void copy(std::vector<size_t> items, Numbers numbers) const {
    if (items.empty()) {
      for (int row = 0; row < model_->rowCount({}); ++row) items.push_back(model_->item_at(row));
    }
    QApplication::clipboard()->setText(qt_text(table_tsv(model_->table(), items, numbers)));
  }

  void offer_menu(QPoint position) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    connect(model_, &QAbstractItemModel::modelReset, menu, &QMenu::close);  // its column may be gone
    const QModelIndex pointed = grid_->indexAt(position);
    const QModelIndex index = pointed.isValid() ? pointed : grid_->currentIndex();
    if (index.isValid()) {
      menu->addAction("Copy &cell", this,
                      [text = index.data().toString()] { QApplication::clipboard()->setText(text); });
    }
    menu->addAction("Copy &rows\tCtrl+C", this, grid_->on_copy)->setEnabled(!selected_items().empty());
    menu->addAction("Copy &table", this, [this] { copy({}, Numbers::as_shown); });
    menu->addAction("Copy table with &exact numbers", this, [this] { copy({}, Numbers::exact); });
    menu->addSeparator();
    if (const int column = index.column(); column >= 0) {
      menu->addAction("Sort &ascending", this,
                      [this, column] { model_->sort_by(column, Qt::AscendingOrder); });
      menu->addAction("Sort &descending", this,
                      [this, column] { model_->sort_by(column, Qt::DescendingOrder); });
      if (model_->table().columns[column].has_changes()) {
        menu->addAction("Sort by &largest change", this,
                        [this, column] { model_->sort_by(column, Qt::DescendingOrder, true); });
      }
    }
    menu->addAction("&Original order", this, [this] { model_->sort_by(-1, Qt::AscendingOrder); });
    menu->popup(grid_->viewport()->mapToGlobal(position));
  }

  DescribeTable describe_;
  TableModel* model_;
  Grid* grid_;
  QLabel* note_;
};

}  // namespace

View* new_table_view(DescribeTable describe) { return new TableView(describe); }

}  // namespace warpglass::views
