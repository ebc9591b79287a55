#include <QApplication>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QSplitter>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QTextBrowser>
#include <QVBoxLayout>
#include <algorithm>
#include <numeric>

#include "views/pages/line_details.h"
#include "views/pages/what_ifs.h"
#include "views/qt_text.h"
#include "views/widgets/view.h"

namespace warpglass::views {
namespace {

using Kind = Column::Kind;

QVBoxLayout* flush_layout(QWidget* owner) {
  auto* layout = new QVBoxLayout(owner);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  return layout;
}

class PageView : public View {
 public:
  explicit PageView(DescribePage describe) : describe_(describe), browser_(new QTextBrowser) {
    browser_->setFrameShape(QFrame::NoFrame);
    browser_->setOpenLinks(false);
    browser_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);  // full-width tables round up by a pixel
    browser_->document()->setDocumentMargin(14);
    flush_layout(this)->addWidget(browser_);
    connect(browser_, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
      (link.path() == kTryLink ? on_finding_tried : on_line_chosen)(link.fragment().toULongLong());
    });
  }

  void present(const Subject& subject) override {
    std::string markup = describe_(subject);
    if (markup == markup_) return;  // keeps the reader's place
    markup_ = std::move(markup);
    browser_->setHtml(qt_text(markup_));
  }

 private:
  DescribePage describe_;
  QTextBrowser* browser_;
  std::string markup_;
};

/// Shows a Table in the order that the user chose, which outlasts the table while it has that column.
class TableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  const Table& table() const { return table_; }
  const Cell& cell(const QModelIndex& index) const {
    return table_.columns[index.column()].cells[item_at(index.row())];
  }
  size_t item_at(int row) const { return order_[row]; }
  int row_of(size_t item) const { return static_cast<int>(std::ranges::find(order_, item) - order_.begin()); }

  int sorted_column() const {
    const auto found = std::ranges::find(table_.columns, sorted_title_, &Column::title);
    return found == table_.columns.end() ? -1 : static_cast<int>(found - table_.columns.begin());
  }

  void set_table(Table table) {
    beginResetModel();
    table_ = std::move(table);
    arrange();
    endResetModel();
  }

  void sort(int column, Qt::SortOrder direction) override {
    if (column < 0 || column >= columnCount({})) return;
    emit layoutAboutToBeChanged();
    const std::vector<size_t> before = order_;
    sorted_title_ = table_.columns[column].title;
    direction_ = direction;
    arrange();
    for (const QModelIndex& held : persistentIndexList()) {
      changePersistentIndex(held, index(row_of(before[held.row()]), held.column()));
    }
    emit layoutChanged();
  }

  int rowCount(const QModelIndex& /*parent*/) const override { return static_cast<int>(table_.rows()); }
  int columnCount(const QModelIndex& /*parent*/) const override {
    return static_cast<int>(table_.columns.size());
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::DisplayRole) return qt_text(cell(index).text);
    if (role == Qt::ToolTipRole) return plain_tooltip(cell(index).tooltip);
    if (role == Qt::TextAlignmentRole) return alignment(index.column());
    if (role == Qt::ForegroundRole && cell(index).line) return qt_colour(colour::kBlue);
    if (role == Qt::FontRole && table_.columns[index.column()].kind == Kind::code) return code_font();
    return {};
  }

  QVariant headerData(int column, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal || column < 0 || column >= columnCount({})) return {};
    if (role == Qt::DisplayRole) {
      const char* arrow = direction_ == Qt::AscendingOrder ? "▴ " : "▾ ";
      return qt_text((column == sorted_column() ? arrow : "") + table_.columns[column].title);
    }
    if (role == Qt::ToolTipRole) return plain_tooltip(table_.columns[column].definition);
    if (role == Qt::TextAlignmentRole) return alignment(column);
    if (role == Qt::InitialSortOrderRole)
      return is_numeric(column) ? Qt::DescendingOrder : Qt::AscendingOrder;
    return {};
  }

 private:
  static QFont code_font() {
    QFont font = QApplication::font();
    font.setFamily("monospace");
    return font;
  }

  bool is_numeric(int column) const {
    return table_.columns[column].kind == Kind::number || table_.columns[column].kind == Kind::bar;
  }

  int alignment(int column) const {
    return (Qt::AlignVCenter | (is_numeric(column) ? Qt::AlignRight : Qt::AlignLeft)).toInt();
  }

  void arrange() {
    order_.resize(table_.rows());
    std::iota(order_.begin(), order_.end(), 0);
    if (sorted_column() < 0) return;
    const std::vector<Cell>& cells = table_.columns[sorted_column()].cells;
    std::ranges::stable_sort(order_, [&](size_t a, size_t b) {
      if (direction_ == Qt::DescendingOrder) std::swap(a, b);
      return std::tie(cells[a].value, cells[a].text) < std::tie(cells[b].value, cells[b].text);
    });
  }

  Table table_;
  std::vector<size_t> order_;
  std::string sorted_title_;
  Qt::SortOrder direction_ = Qt::AscendingOrder;
};

class BarDelegate : public QStyledItemDelegate {
 public:
  static constexpr int kBarWidth = 56;

  explicit BarDelegate(TableModel* model) : QStyledItemDelegate(model), model_(model) {}

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const Cell& cell = model_->cell(index);
    if (cell.bar <= 0) return;
    QRectF bar(option.rect.left() + 6, option.rect.center().y() - 4, std::max(1.0, kBarWidth * cell.bar), 10);
    painter->fillRect(bar, qt_colour(colour::kBlue));
    bar.setLeft(bar.right() - kBarWidth * cell.bar_waste);
    painter->fillRect(bar, qt_colour(colour::kOrange));
  }

  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    return QStyledItemDelegate::sizeHint(option, index) +
           QSize(model_->cell(index).bar > 0 ? kBarWidth + 8 : 0, 0);
  }

 private:
  const TableModel* model_;
};

class TableView : public View {
 public:
  explicit TableView(DescribeTable describe)
      : describe_(describe), model_(new TableModel(this)), grid_(new QTableView), note_(new QLabel) {
    grid_->setModel(model_);
    grid_->setItemDelegate(new BarDelegate(model_));
    grid_->setFrameShape(QFrame::NoFrame);
    grid_->setShowGrid(false);
    grid_->setWordWrap(false);
    grid_->setTabKeyNavigation(false);
    grid_->setAlternatingRowColors(true);
    grid_->setSelectionBehavior(QAbstractItemView::SelectRows);
    grid_->setSelectionMode(QAbstractItemView::SingleSelection);
    grid_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    grid_->verticalHeader()->hide();
    grid_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 9);
    grid_->horizontalHeader()->setHighlightSections(false);
    grid_->horizontalHeader()->setResizeContentsPrecision(200);
    grid_->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    grid_->setSortingEnabled(true);
    grid_->horizontalHeader()->setSortIndicatorShown(
        false);  // the style would widen every column for its arrow
    note_->setTextFormat(Qt::PlainText);
    note_->setMargin(8);
    note_->setWordWrap(true);
    note_->setForegroundRole(QPalette::PlaceholderText);
    QVBoxLayout* layout = flush_layout(this);
    layout->addWidget(grid_);
    layout->addWidget(note_);
    connect(grid_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& chosen) {
              if (on_item_chosen && !chosen.isEmpty()) on_item_chosen(model_->item_at(chosen.front().top()));
            });
    connect(grid_, &QTableView::clicked, this, [this](const QModelIndex& index) {
      if (const std::optional<size_t> line = model_->cell(index).line) on_line_chosen(*line);
    });
  }

  void present(const Subject& subject) override {
    Table table = describe_(subject);
    if (table == model_->table()) return;  // keeps the reader's place
    model_->set_table(std::move(table));
    grid_->horizontalHeader()->setSortIndicator(model_->sorted_column(),
                                                grid_->horizontalHeader()->sortIndicatorOrder());
    grid_->setVisible(model_->table().rows() > 0);
    note_->setText(qt_text(model_->table().note));
    note_->setAlignment(model_->table().rows() > 0 ? Qt::AlignLeft : Qt::AlignCenter);
    note_->setVisible(!note_->text().isEmpty());
    grid_->resizeColumnsToContents();
    for (int column = 0; column < model_->columnCount({}); ++column) {
      const int with_arrow =
          grid_->horizontalHeader()->sectionSizeHint(column) + fontMetrics().horizontalAdvance("▾ ");
      grid_->setColumnWidth(column, std::max(grid_->columnWidth(column), with_arrow));
    }
    fit_code_column();
  }

  void select_item(size_t item) { grid_->selectRow(model_->row_of(item)); }

  std::function<void(size_t item)> on_item_chosen;

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override { fit_code_column(); }

 private:
  /// Code takes the width that the figures leave, but never so little that it cannot be read.
  void fit_code_column() {
    constexpr int kLeastWidth = 180;
    const auto& columns = model_->table().columns;
    const auto code = std::ranges::find(columns, Kind::code, &Column::kind);
    if (code == columns.end()) return;
    const auto column = static_cast<int>(code - columns.begin());
    const int others = grid_->horizontalHeader()->length() - grid_->columnWidth(column);
    grid_->setColumnWidth(
        column, std::max(kLeastWidth, width() - others - style()->pixelMetric(QStyle::PM_ScrollBarExtent)));
  }

  DescribeTable describe_;
  TableModel* model_;
  QTableView* grid_;
  QLabel* note_;
};

class LinesView : public View {
 public:
  LinesView() : table_(new TableView(lines_table)), details_(new PageView(line_details_page)) {
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(table_);
    splitter->addWidget(details_);
    splitter->setChildrenCollapsible(false);
    splitter->setSizes({1100, 900});
    flush_layout(this)->addWidget(splitter);
    table_->on_item_chosen = [this](size_t line) { on_line_chosen(line); };
  }

  void present(const Subject& subject) override {
    table_->present(subject);
    if (subject.selection.line) table_->select_item(*subject.selection.line);
    details_->present(subject);
    details_->setVisible(!subject.kernel().lines.empty());
  }

 private:
  TableView* table_;
  PageView* details_;
};

}  // namespace

View* new_page_view(DescribePage describe) { return new PageView(describe); }
View* new_table_view(DescribeTable describe) { return new TableView(describe); }
View* new_lines_view() { return new LinesView; }

}  // namespace warpglass::views
