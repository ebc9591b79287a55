// The only source that includes qcustomplot.h, which is slow to compile and to lint.
#include "views/plot/plot.h"

#include <qcustomplot.h>

#include <QToolTip>

#include "views/plot/axes.h"
#include "views/plot/highlights.h"
#include "views/plot/painting.h"
#include "views/qt_text.h"

namespace warpglass::views {
namespace {

constexpr int kSideMargin = 16;
constexpr int kTitlesAndNote = 118;
constexpr int kSlack = 4;  // a click may slip this far

/// A strip of the layout that is as high as its content, which may depend on the figure's width.
class Band : public QCPLayoutElement {
 public:
  /// Paints in the area if there is a painter, and returns the height needed.
  using Content = std::function<int(QPainter*, const QRect&)>;

  Band(QCustomPlot* canvas, Content content) : QCPLayoutElement(canvas), content_(std::move(content)) {}

  QSize minimumOuterSizeHint() const override { return {0, needed_height()}; }
  QSize maximumOuterSizeHint() const override { return {QWIDGETSIZE_MAX, needed_height()}; }

 protected:
  void draw(QCPPainter* painter) override { content_(painter, rect()); }

 private:
  int needed_height() const {
    return content_(nullptr, {0, 0, mParentPlot->viewport().width() - 2 * kSideMargin, 0});
  }

  Content content_;
};

Band::Content one_line(const std::string& text, const QFont& font, Colour ink) {
  return [text = qt_text(text), font, ink](QPainter* painter, const QRect& area) {
    const QFontMetrics metrics(font);
    if (painter) {
      painter->setFont(font);
      painter->setPen(qt_colour(ink));
      painter->drawText(area, Qt::TextSingleLine, metrics.elidedText(text, Qt::ElideMiddle, area.width()));
    }
    return metrics.height() + 2;
  };
}

Band::Content paragraph(const std::string& text, const QFont& font) {
  return [text = qt_text(text), font](QPainter* painter, const QRect& area) {
    if (painter) {
      painter->setFont(font);
      painter->setPen(qt_colour(colour::kFaintInk));
      painter->drawText(area, Qt::TextWordWrap | Qt::TextDontClip, text);
    }
    return QFontMetrics(font).boundingRect(area, Qt::TextWordWrap, text).height() + 2;
  };
}

/// An axis rect that paints its panel above the grid and below the axes.
class PanelRect : public QCPAxisRect {
 public:
  PanelRect(QCustomPlot* canvas, const Panel& panel) : QCPAxisRect(canvas), panel_(panel) {
    setLayer("main");
  }

 protected:
  void draw(QCPPainter* painter) override {
    const QCPAxis* x = axis(QCPAxis::atBottom);
    const QCPAxis* y = axis(QCPAxis::atLeft);
    const QPointF origin(x->coordToPixel(0), y->coordToPixel(0) + 1);  // QCustomPlot's y is a pixel high
    const QTransform to_pixels(x->coordToPixel(1) - x->coordToPixel(0), 0, 0,
                               y->coordToPixel(1) - y->coordToPixel(0), origin.x(), origin.y());
    paint_panel(*painter, panel_, rect(), to_pixels);
    paint_highlights(*painter, panel_, rect(), to_pixels);
  }

 private:
  const Panel& panel_;
};

void set_range(QCPAxis& target, const Axis& axis) {
  target.setRange(range_of(axis).from, range_of(axis).to);
  target.setRangeReversed(axis.from > axis.to);
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (const Tick& tick : ticks_of(axis)) ticker->addTick(tick.at, qt_text(tick.label));
  target.setTicker(ticker);
}

void set_axis(QCPAxis& target, const Axis& axis) {
  set_range(target, axis);
  target.setVisible(axis.style != Axis::Style::hidden);
  target.setNumberFormat("g");  // by default, a name such as "x1e5" would be set as a power of ten
  target.setSubTicks(false);
  target.setTickLength(0, axis.has_line ? 4 : 0);
  target.setTickLabelPadding(axis.has_line ? 3 : 5);
  target.setTickLabelFont(figure_font(11));
  target.setTickLabelColor(qt_colour(colour::kInk));
  target.setLabel(qt_text(axis.label));
  target.setLabelFont(figure_font(12));
  target.setLabelColor(qt_colour(colour::kFaintInk));
  target.setPadding(0);
  const QPen pen = axis.has_line ? QPen(qt_colour(colour::kNeutral), 1) : QPen(Qt::NoPen);
  target.setBasePen(pen);
  target.setTickPen(pen);
  target.setLayer("axes");
  target.grid()->setLayer("grid");
  target.grid()->setVisible(axis.has_grid);
  target.grid()->setPen(QPen(qt_colour(blend(colour::kPaper, colour::kRule, 0.6)), 1));
  target.grid()->setZeroLinePen(Qt::NoPen);
}

QCPAxisRect* make_panel(QCustomPlot* canvas, const Panel& panel) {
  auto* rect = new PanelRect(canvas, panel);
  const int overhang = panel.x.zoom ? 34 : 14;  // of the last tick's label
  rect->setMinimumMargins(
      {4, panel.y.name_of_cell ? 8 : 4, panel.x.style == Axis::Style::counts ? overhang : 4, 4});
  rect->setMinimumSize(panel.fixed_width > 0 ? panel.fixed_width : 40, 16);
  if (panel.fixed_width > 0) rect->setMaximumSize(panel.fixed_width, QWIDGETSIZE_MAX);
  set_axis(*rect->axis(QCPAxis::atBottom), panel.x);
  set_axis(*rect->axis(QCPAxis::atLeft), panel.y);
  set_axis(*rect->axis(QCPAxis::atRight), panel.right);
  rect->axis(QCPAxis::atTop)->setVisible(false);
  if (!panel.curve.empty()) {
    QCPGraph* graph = canvas->addGraph(rect->axis(QCPAxis::atBottom), rect->axis(QCPAxis::atRight));
    graph->setPen(QPen(qt_colour(colour::kInk), 1.6));
    for (const Point& point : panel.curve) graph->addData(point.x, point.y);
  }
  return rect;
}

}  // namespace

Plot::Plot(QWidget* parent) : QWidget(parent), canvas_(new QCustomPlot(this)) {
  canvas_->setPlottingHint(QCP::phCacheLabels, false);      // cached labels are blurred on dense screens
  canvas_->setAttribute(Qt::WA_TransparentForMouseEvents);  // it would keep the wheel from a scroll area
  setMouseTracking(true);
}

void Plot::set_figure(Figure figure) {
  QCPLayoutGrid* page = canvas_->plotLayout();
  canvas_->clearPlottables();
  page->clear();
  qDeleteAll(canvas_->findChildren<QCPMarginGroup*>());
  panels_.clear();
  remarks_.clear();
  press_.reset();
  figure_ = std::move(figure);

  page->setAutoMargins(QCP::msNone);
  page->setMargins({kSideMargin, 10, kSideMargin, 8});
  page->setRowSpacing(2);
  const auto append = [&](QCPLayoutElement* element) { page->addElement(page->rowCount(), 0, element); };
  append(new Band(canvas_, one_line(figure_.title, figure_font(16, true), colour::kInk)));
  append(new Band(canvas_, paragraph(figure_.caption, figure_font(12))));
  for (size_t i = 0; i < figure_.remarks.size(); ++i) {
    remarks_.push_back(new Band(canvas_, [this, i](QPainter* painter, const QRect& area) {
      return flow_remark(painter, figure_.remarks, i, area);
    }));
    append(remarks_.back());
  }
  if (!remarks_.empty()) append(new Band(canvas_, [](QPainter*, const QRect&) { return 4; }));
  append(new Band(canvas_, [this](QPainter* painter, const QRect& area) {
    return flow_legend(painter, figure_.legend, area);
  }));

  auto* sides = new QCPMarginGroup(canvas_);
  for (Row& row : figure_.rows) {
    auto* grid = new QCPLayoutGrid;
    append(grid);
    page->setRowStretchFactor(page->rowCount() - 1, row.height);
    grid->setAutoMargins(QCP::msNone);
    grid->setMargins({0, 6, 0, 0});
    grid->setRowSpacing(0);
    grid->setColumnSpacing(10);
    auto* ends = new QCPMarginGroup(canvas_);
    for (Panel& panel : row.panels) {
      const int column = grid->columnCount();
      QCPAxisRect* rect = make_panel(canvas_, panel);
      grid->addElement(0, column,
                       new Band(canvas_, one_line(panel.title, figure_font(12, true), colour::kInk)));
      grid->addElement(1, column, rect);
      grid->setColumnStretchFactor(column, panel.stretch);
      rect->setMarginGroup(QCP::msTop | QCP::msBottom, ends);
      if (row.panels.size() == 1 && panel.absence.empty())
        rect->setMarginGroup(QCP::msLeft | QCP::msRight, sides);
      panels_.push_back({rect, &panel});
    }
  }
  for (size_t i = 0; i < figure_.footnotes.size(); ++i) {
    append(new Band(canvas_, [this, i](QPainter* painter, const QRect& area) {
      return flow_remark(painter, figure_.footnotes, i, area);
    }));
  }
  if (!figure_.footnotes.empty()) append(new Band(canvas_, [](QPainter*, const QRect&) { return 4; }));
  append(new Band(canvas_, paragraph(figure_.note, figure_font(11))));

  fit_height();
  show_ranges();
}

void Plot::fit_height() {
  const int least = natural_height(width());
  setMinimumHeight(least);
  setMaximumHeight(figure_.grows ? QWIDGETSIZE_MAX : least * 5 / 4);
}

int Plot::natural_height(int at_width) const {
  int height = kTitlesAndNote;
  for (const Row& row : figure_.rows) height += row.height;
  const QRect room(0, 0, at_width - 2 * kSideMargin, 0);
  for (const std::vector<Remark>* remarks : {&figure_.remarks, &figure_.footnotes}) {
    for (size_t i = 0; i < remarks->size(); ++i) height += flow_remark(nullptr, *remarks, i, room) + 2;
  }
  height += paragraph(figure_.caption, figure_font(12))(nullptr, room) -
            paragraph(" ", figure_font(12))(nullptr, room);
  return height;
}

void Plot::draw_on(QPaintDevice& device, QSize size, double scale) {
  QCPPainter painter(&device);
  painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
  painter.setRenderHint(QPainter::LosslessImageRendering);  // else a PDF holds maps as JPEG
  painter.scale(scale, scale);
  canvas_->toPainter(&painter, size.width(), size.height());
}

Point Plot::Placed::point_at(QPointF pixel) const {
  const QRect area = rect->rect();
  return {std::lerp(panel->x.from, panel->x.to, (pixel.x() + 0.5 - area.left()) / area.width()),
          std::lerp(panel->y.to, panel->y.from, (pixel.y() + 0.5 - area.top()) / area.height())};
}

std::optional<Plot::Placed> Plot::panel_at(QPoint position) const {
  for (const Placed& placed : panels_) {
    if (placed.rect->rect().contains(position)) return placed;
  }
  return std::nullopt;
}

QRect Plot::panel_area(size_t panel) const { return panels_.at(panel).rect->rect(); }

Probe Plot::probe_at(QPoint position) const {
  for (size_t i = 0; i < remarks_.size(); ++i) {
    if (remarks_[i]->rect().contains(position)) return {.pick = figure_.remarks[i].pick};
  }
  const std::optional<Placed> placed = panel_at(position);
  if (!placed) return {};
  const Panel& panel = *placed->panel;
  const Point at = placed->point_at(position);
  if (panel.binned) return panel.binned->probe(viewport_of(panel, placed->rect->rect()), at);
  return panel.probe ? panel.probe(at) : Probe{};
}

void Plot::show_ranges() {
  for (const auto& [rect, panel] : panels_) {
    if (panel->x.zoom) set_range(*rect->axis(QCPAxis::atBottom), panel->x);
    if (panel->y.zoom) set_range(*rect->axis(QCPAxis::atLeft), panel->y);
  }
  canvas_->replot(QCustomPlot::rpQueuedReplot);  // a burst of events is drawn once
  if (on_range_changed) on_range_changed();
}

void Plot::show_all() {
  for (const Placed& placed : panels_) {
    show_whole_axis(placed.panel->x);
    show_whole_axis(placed.panel->y);
  }
  show_ranges();
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
  canvas_->resize(size());
  fit_height();
}

void Plot::wheelEvent(QWheelEvent* event) {
  constexpr double kAngleToDouble = 240;  // two notches
  const std::optional<Placed> pointed = panel_at(event->position().toPoint());
  if (!pointed || !pointed->panel->x.zoom) {
    event->ignore();
    return;
  }
  const Point at = pointed->point_at(event->position());
  const double magnification = std::exp2(event->angleDelta().y() / kAngleToDouble);
  if (event->modifiers().testFlag(Qt::ControlModifier)) {
    zoom_axis(pointed->panel->y, at.y, magnification);
  } else {
    for (const Placed& placed : panels_) zoom_axis(placed.panel->x, at.x, magnification);
  }
  QToolTip::hideText();
  show_ranges();
}

void Plot::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::RightButton) show_all();
  if (event->button() != Qt::LeftButton) return;
  press_ = Press{event->pos(), panel_at(event->pos())};
  if (!press_->panned) return;
  // With all in view there is nothing to pan, so the drag is free to select.
  if (press_->panned->panel->picks_time && (event->modifiers().testFlag(Qt::ShiftModifier) || !is_zoomed(figure_)))
    press_->brushed = press_->panned;
  if (press_->brushed || !press_->panned->panel->x.zoom) press_->panned.reset();
}

void Plot::brush_to(QPoint position) {
  if (!press_->has_dragged && std::abs(position.x() - press_->position.x()) <= kSlack) return;
  Panel& panel = *press_->brushed->panel;
  if (!std::exchange(press_->has_dragged, true)) panel.highlights.emplace_back();
  const Range shown = range_of(panel.x);
  const double from = std::clamp(press_->brushed->point_at(press_->position).x, shown.from, shown.to);
  const double to = std::clamp(press_->brushed->point_at(position).x, shown.from, shown.to);
  panel.highlights.back().x = {std::min(from, to), std::max(from, to)};
  setCursor(Qt::SizeHorCursor);
  QToolTip::hideText();
  canvas_->replot(QCustomPlot::rpQueuedReplot);
}

void Plot::drag_to(QPoint position) {
  if (!press_->has_dragged && (position - press_->position).manhattanLength() <= kSlack) return;
  const Point from = press_->panned->point_at(press_->position);
  const Point to = press_->panned->point_at(position);
  for (const Placed& placed : panels_) pan_axis(placed.panel->x, from.x - to.x);
  pan_axis(press_->panned->panel->y, from.y - to.y);
  press_->position = position;
  press_->has_dragged = true;
  setCursor(Qt::ClosedHandCursor);
  QToolTip::hideText();
  show_ranges();
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
  if (press_ && press_->panned) {
    drag_to(event->pos());
    return;
  }
  if (press_ && press_->brushed) {
    brush_to(event->pos());
    return;
  }
  const Probe probe = probe_at(event->pos());
  setCursor(probe.pick.is_empty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
  QToolTip::showText(event->globalPosition().toPoint(), plain_tooltip(probe.text), this);
}

void Plot::mouseReleaseEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton || !press_) return;
  Pick pick = press_->has_dragged ? Pick{} : probe_at(event->pos()).pick;
  if (press_->has_dragged && press_->brushed) {
    std::vector<Highlight>& highlights = press_->brushed->panel->highlights;
    const Range range = *highlights.back().x;
    highlights.pop_back();
    canvas_->replot(QCustomPlot::rpQueuedReplot);
    const auto cycle = [](double time) { return static_cast<uint64_t>(std::clamp(time, 0.0, 0x1p62)); };
    pick.time = {cycle(range.from), cycle(range.to) + 1};
  }
  press_.reset();
  unsetCursor();
  if (!pick.is_empty() && on_picked) on_picked(pick);
}

}  // namespace warpglass::views
