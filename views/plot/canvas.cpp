// The only source that includes qcustomplot.h, which is slow to compile and to lint.
#include "views/plot/canvas.h"

#include <qcustomplot.h>

#include <QPicture>

#include "views/plot/axes.h"
#include "views/plot/panel_painter.h"
#include "views/plot/qt_text.h"
#include "views/plot/text_layout.h"

namespace warpglass::views {
namespace {

constexpr int kNarrowWidth = 600;
constexpr int kColumnGap = 8;
constexpr int kMinPanelHeight = 40;

/// A strip of text in the layout.
class Band : public QCPLayoutElement {
 public:
  /// Paints in the area if there is a painter, and returns the height needed.
  using Content = std::function<int(QPainter*, const QRect&)>;

  Band(QCustomPlot* plot, Content content) : QCPLayoutElement(plot), content_(std::move(content)) {}

  int height_at(int width) const { return content_(nullptr, {0, 0, width, 0}); }

  void fix_height(int height) {
    setMinimumSize(0, height);
    setMaximumSize(QWIDGETSIZE_MAX, height);
  }

 protected:
  void draw(QCPPainter* painter) override { content_(painter, rect()); }

 private:
  Content content_;
};

Band::Content paragraph(const std::string& text, const QFont& font, QColor ink, int max_lines) {
  return [text = qt_text(text), font, ink, max_lines](QPainter* painter, const QRect& area) {
    const int height = flow_lines(painter, wrapped(text, font, area.width(), max_lines), font, ink, area);
    return height > 0 ? height + 2 : 0;
  };
}

std::vector<QLineF> grid_of(const QCPAxisRect& rect, const Panel& panel) {
  std::vector<QLineF> grid;
  const QCPAxis& x = *rect.axis(QCPAxis::atBottom);
  const QCPAxis& y = *rect.axis(QCPAxis::atLeft);
  for (const double tick : panel.x.has_grid ? x.tickVector() : QVector<double>())
    grid.emplace_back(x.coordToPixel(tick), rect.top(), x.coordToPixel(tick), rect.bottom());
  for (const double tick : panel.y.has_grid ? y.tickVector() : QVector<double>())
    grid.emplace_back(rect.left(), y.coordToPixel(tick), rect.right(), y.coordToPixel(tick));
  return grid;
}

/// An axis rect that paints its panel below the axes. A page's panels are painted later, from a Drawing.
class PanelRect : public QCPAxisRect {
 public:
  PanelRect(QCustomPlot* plot, const Panel& panel, const Medium& medium)
      : QCPAxisRect(plot), panel_(panel), medium_(medium) {}

 protected:
  void draw(QCPPainter* painter) override {
    if (mParentPlot->parentWidget()) paint_panel(*painter, panel_, rect(), grid_of(*this, panel_), medium_);
  }

 private:
  const Panel& panel_;
  const Medium& medium_;
};

void style_axis(QCPAxis& target, const Axis& axis, const Medium& medium) {
  target.setVisible(axis.style != Axis::Style::hidden);
  target.setNumberFormat("g");  // by default, a name such as "x1e5" would be set as a power of ten
  target.setSubTicks(false);
  target.setTickLength(0, axis.has_line ? 4 : 0);
  target.setTickLabelPadding(axis.has_line ? 3 : 5);
  target.setTickLabelFont(figure_font(kTickPixels));
  target.setTickLabelColor(medium.paint(colour::kInk));
  target.setLabelFont(figure_font(12));
  target.setLabelColor(medium.paint(colour::kFaintInk));
  target.setLabelPadding(4);
  target.setPadding(0);
  const QPen pen = axis.has_line ? QPen(medium.paint(colour::kNeutral), 1) : QPen(Qt::NoPen);
  target.setBasePen(pen);
  target.setTickPen(pen);
  target.setLayer("axes");
  target.grid()->setVisible(false);
}

void mark_axis(QCPAxis& target, const Axis& axis, const std::vector<FittedTick>& ticks, int label_space) {
  target.setRange(range_of(axis).from, range_of(axis).to);
  target.setRangeReversed(axis.from > axis.to);
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (const FittedTick& tick : ticks) ticker->addTick(tick.at, tick.label);
  target.setTicker(ticker);
  target.setLabel(wrapped(qt_text(axis.label), figure_font(12), label_space, 4).join('\n'));
}

/// Fits the ticks and labels to the rect's present size. Returns the height that they need of it.
int mark_axes(QCPAxisRect& rect, const Panel& panel, int plot_width) {
  const QMargins margins = rect.margins();
  const double overhang = kColumnGap / 2.0 - 1;
  const HorizontalTicks across = horizontal_ticks(
      panel.x, rect.width(), {-margins.left() - overhang, rect.width() + margins.right() + overhang});
  QCPAxis& bottom = *rect.axis(QCPAxis::atBottom);
  mark_axis(bottom, panel.x, across.ticks, rect.width() + 2 * std::min(margins.left(), margins.right()));
  bottom.setTickLabelRotation(across.are_rotated ? -90 : 0);
  const int label_width = plot_width * (panel.labels.empty() ? 30 : 26) / 100;
  int needed = 0;
  for (const bool is_left : {true, false}) {
    const Axis& axis = is_left ? panel.y : panel.right;
    const std::vector<FittedTick> ticks = vertical_ticks(axis, rect.height(), label_width, is_left);
    mark_axis(*rect.axis(is_left ? QCPAxis::atLeft : QCPAxis::atRight), axis, ticks, rect.height() + 16);
    if (names_rows(axis)) needed = std::max(needed, length_for_rows(axis, ticks));
  }
  return needed;
}

QCPAxisRect* make_panel(QCustomPlot* plot, const Panel& panel, const Medium& medium) {
  auto* rect = new PanelRect(plot, panel, medium);
  rect->setLayer("background");
  const int overhang =
      panel.x.zoom ? 24 : (panel.x.style == Axis::Style::hidden ? 0 : 12);  // of the last tick
  const bool has_vertical_ticks =
      panel.y.style != Axis::Style::hidden || panel.right.style != Axis::Style::hidden;
  rect->setMinimumMargins(
      {panel.x.style == Axis::Style::hidden ? 0 : 4, has_vertical_ticks ? 7 : 4, overhang, 4});
  if (panel.fixed_width > 0) rect->setMaximumSize(panel.fixed_width, QWIDGETSIZE_MAX);
  rect->setMinimumSize(panel.fixed_width > 0 ? panel.fixed_width : 56, kMinPanelHeight);
  style_axis(*rect->axis(QCPAxis::atBottom), panel.x, medium);
  style_axis(*rect->axis(QCPAxis::atLeft), panel.y, medium);
  style_axis(*rect->axis(QCPAxis::atRight), panel.right, medium);
  rect->axis(QCPAxis::atTop)->setVisible(false);
  if (!panel.curve.empty()) {
    QCPGraph* graph = plot->addGraph(rect->axis(QCPAxis::atBottom), rect->axis(QCPAxis::atRight));
    graph->setPen(QPen(medium.paint(colour::kInk), 1.6));
    graph->setAdaptiveSampling(false);
    for (const Point& point : panel.curve) graph->addData(point.x, point.y);
  }
  return rect;
}

/// The space below a panel that Row::height includes.
int nominal_bottom(const Axis& axis) {
  if (axis.style == Axis::Style::hidden) return 4;
  const auto has_two_lines = [](const Tick& tick) { return tick.label.find('\n') != std::string::npos; };
  return 20 + (std::ranges::any_of(axis.ticks, has_two_lines) ? 13 : 0) + (axis.label.empty() ? 0 : 19);
}

void update_layout(QCustomPlot& plot) {
  for (const auto phase :
       {QCPLayoutElement::upPreparation, QCPLayoutElement::upMargins, QCPLayoutElement::upLayout})
    plot.plotLayout()->update(phase);
}

}  // namespace

Canvas::Canvas(QWidget* parent) : plot_(std::make_unique<QCustomPlot>(parent)), is_page_(parent == nullptr) {
  plot_->setPlottingHint(QCP::phCacheLabels, false);      // cached labels are blurred on dense screens
  plot_->setAttribute(Qt::WA_TransparentForMouseEvents);  // it would keep the wheel from a scroll area
  plot_->layer("overlay")->setMode(QCPLayer::lmLogical);  // otherwise each plot has a second bitmap
}

Canvas::~Canvas() = default;

void Canvas::lay_out(const Figure& figure, int width, Theme theme) {
  QCPLayoutGrid* page = plot_->plotLayout();
  plot_->clearPlottables();
  page->clear();
  qDeleteAll(plot_->findChildren<QCPMarginGroup*>());
  strips_.clear();
  remarks_.clear();
  medium_ = {theme, plot_->devicePixelRatioF()};
  plot_->setBufferDevicePixelRatio(medium_.density);
  plot_->setBackground(is_page_ ? QBrush(Qt::NoBrush) : QBrush(medium_.paint(colour::kPaper)));

  const bool is_tight = is_page_ && width < 3 * kNarrowWidth / 2;
  page->setAutoMargins(QCP::msNone);
  page->setMargins(is_tight ? QMargins(3, 3, 3, 3) : QMargins(16, 10, 16, 8));
  page->setRowSpacing(2);
  const int space = width - 2 * page->margins().left();
  const auto add_band = [&](Band::Content content) -> Band* {
    const int height = content(nullptr, {0, 0, space, 0});
    if (height == 0) return nullptr;
    auto* band = new Band(plot_.get(), std::move(content));
    band->fix_height(height);
    page->addElement(page->rowCount(), 0, band);
    return band;
  };
  const auto add_remarks = [&](const std::vector<Remark>& remarks) {
    std::vector<QCPLayoutElement*> bands;
    bands.reserve(remarks.size());
    for (size_t i = 0; i < remarks.size(); ++i) {
      bands.push_back(add_band([this, &remarks, i](QPainter* painter, const QRect& area) {
        return flow_remark(painter, remarks, i, area, medium_);
      }));
    }
    if (!remarks.empty()) add_band([](QPainter*, const QRect&) { return 4; });
    return bands;
  };
  const QColor faint = medium_.paint(colour::kFaintInk);
  add_band(paragraph(figure.title, figure_font(is_tight ? 14 : 16, true), medium_.paint(colour::kInk), 3));
  add_band(paragraph(figure.caption, figure_font(is_tight ? kTickPixels : 12), faint, 6));
  remarks_ = add_remarks(figure.remarks);
  add_band([this, &figure](QPainter* painter, const QRect& area) {
    return flow_legend(painter, figure.legend, area, medium_);
  });
  auto* sides = new QCPMarginGroup(plot_.get());
  for (const FittedRow& row : fitted_rows(figure, space, is_page_)) add_strip(row, sides);
  add_remarks(figure.footnotes);
  add_band(paragraph(figure.note, figure_font(kTickPixels), faint, 40));

  // Wrapping changes margins, and margins change wrapping. Each round starts from the height of the last.
  natural_height_ = 100;
  for (const Strip& strip : strips_) natural_height_ += strip.row.height;
  for (int round = 0; round < 3; ++round) {
    plot_->setViewport({0, 0, width, natural_height_});
    fit();
    natural_height_ = min_height_ = page->minimumOuterSizeHint().height();
    for (const Strip& strip : strips_) natural_height_ += strip.slack;
  }
}

void Canvas::add_strip(const FittedRow& row, QCPMarginGroup* sides) {
  Strip& strip = strips_.emplace_back(Strip{row, new QCPLayoutGrid});
  plot_->plotLayout()->addElement(plot_->plotLayout()->rowCount(), 0, strip.grid);
  strip.grid->setAutoMargins(QCP::msNone);
  strip.grid->setMargins({0, 6, 0, 0});
  strip.grid->setRowSpacing(0);
  strip.grid->setColumnSpacing(kColumnGap);
  auto* ends = new QCPMarginGroup(plot_.get());
  for (const Panel* given : row.panels) {
    static const Panel gap;
    const Panel& panel = given ? *given : gap;
    const int column = strip.grid->columnCount();
    const Band::Content title = paragraph(panel.title, figure_font(12, true), medium_.paint(colour::kInk), 4);
    const Cell cell{&panel, make_panel(plot_.get(), panel, medium_), new Band(plot_.get(), title)};
    strip.grid->addElement(0, column, cell.title);
    strip.grid->addElement(1, column, cell.rect);
    strip.grid->setColumnStretchFactor(column, panel.stretch);
    cell.rect->setMarginGroup(QCP::msTop | QCP::msBottom, ends);
    const bool is_worth_aligning = panel.x.has_line || row.plot_width >= kNarrowWidth;
    if (row.panels.size() == 1 && panel.absence.empty() && !panel.diagram && is_worth_aligning)
      cell.rect->setMarginGroup(QCP::msLeft | QCP::msRight, sides);
    strip.cells.push_back(cell);
  }
}

void Canvas::fit_strip(Strip& strip) const {
  constexpr int kNominalTop = 27;
  int title_height = 0;
  int bottom = 0;
  int minimum = kMinPanelHeight;
  bool is_rigid = false;
  for (const auto& [panel, rect, title] : strip.cells) {
    title_height = std::max(title_height, static_cast<Band*>(title)->height_at(title->rect().width()));
    bottom = std::max(bottom, nominal_bottom(panel->x));
    minimum = std::max(
        {minimum, mark_axes(*rect, *panel, strip.row.plot_width), content_height(*panel, rect->width())});
    is_rigid |= names_rows(panel->y);
  }
  const int natural = std::max(minimum, strip.row.height - kNominalTop - bottom);
  if (is_rigid) minimum = natural;
  strip.slack = natural - minimum;
  for (const Cell& cell : strip.cells) {
    static_cast<Band*>(cell.title)->fix_height(title_height);
    cell.rect->setMinimumSize(cell.rect->minimumSize().width(), minimum);
    if (cell.panel->diagram) cell.rect->setMaximumSize(QWIDGETSIZE_MAX, minimum);  // it does not stretch
  }
}

void Canvas::fit() {
  update_layout(*plot_);
  for (Strip& strip : strips_) fit_strip(strip);
  update_layout(*plot_);
  QCPLayoutGrid* page = plot_->plotLayout();
  for (int row = 0, next = 0; row < page->rowCount() && next < std::ssize(strips_); ++row) {
    const Strip& strip = strips_[next];
    if (page->element(row, 0) != strip.grid) continue;
    page->setRowStretchFactor(row, strip.grid->minimumOuterSizeHint().height() + strip.slack);
    ++next;
  }
  update_layout(*plot_);
}

void Canvas::set_height(int height) {
  const QSize size(plot_->viewport().width(), height);
  if (!is_page_) plot_->resize(size);
  plot_->setViewport({{}, size});
  refresh();
}

void Canvas::refresh() {
  fit();
  if (!is_page_) plot_->replot(QCustomPlot::rpQueuedReplot);  // a burst of events is drawn once
}

QRect Canvas::area_of(const Panel& panel) const {
  for (const Strip& strip : strips_) {
    const auto found = std::ranges::find(strip.cells, &panel, &Cell::panel);
    if (found != strip.cells.end()) return found->rect->rect();
  }
  return {};
}

std::optional<size_t> Canvas::remark_at(QPoint position) const {
  for (size_t i = 0; i < remarks_.size(); ++i) {
    if (remarks_[i]->rect().contains(position)) return i;
  }
  return std::nullopt;
}

Drawing Canvas::record() {
  Drawing drawing{plot_->viewport().size(), medium_.theme};
  QPicture picture;
  {
    QCPPainter painter(&picture);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
    plot_->toPainter(&painter, drawing.size.width(), drawing.size.height());
  }
  drawing.frame = QByteArray(picture.data(), picture.size());
  for (const Strip& strip : strips_) {
    for (const Cell& cell : strip.cells)
      drawing.parts.push_back({*cell.panel, cell.rect->rect(), grid_of(*cell.rect, *cell.panel)});
  }
  return drawing;
}

}  // namespace warpglass::views
