#include "views/plot/plot.h"

#include <QMouseEvent>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "views/plot/axes.h"
#include "views/plot/canvas.h"
#include "views/plot/panel_painter.h"
#include "views/plot/qt_text.h"
#include "views/plot/theme.h"

namespace warpglass::views {
namespace {

constexpr int kSlack = 4;  // a click may move this many pixels

}  // namespace

Plot::Plot(QWidget* parent) : QWidget(parent), canvas_(std::make_unique<Canvas>(this)) {
  setMouseTracking(true);
}

Plot::~Plot() = default;

void Plot::set_figure(Figure figure) {
  const std::string panned = press_ && press_->panned ? press_->panned->plane : "";
  figure_ = std::move(figure);
  panels_.clear();
  for (Row& row : figure_.rows) {
    for (Panel& panel : row.panels) panels_.push_back(&panel);
  }
  // A plane is drawn again as its details arrive, which must not end a drag.
  const auto same = std::ranges::find(panels_, panned, &Panel::plane);
  if (press_ && !panned.empty() && same != panels_.end()) {
    press_->panned = *same;
  } else {
    press_.reset();
  }
  lay_out();
  if (on_range_changed) on_range_changed();
}

void Plot::lay_out() {
  laid_out_width_ = width();
  theme_ = screen_theme();
  canvas_->lay_out(figure_, width(), theme_);
  const int minimum = canvas_->natural_height();
  setMinimumHeight(minimum);
  const bool has_diagram =
      std::ranges::any_of(panels_, [](const Panel* panel) { return panel->diagram != nullptr; });
  setMaximumHeight(figure_.grows ? QWIDGETSIZE_MAX : (has_diagram ? minimum : minimum * 8 / 5));
  canvas_->set_height(height());
}

void Plot::resizeEvent(QResizeEvent* /*event*/) {
  if (width() != laid_out_width_) return lay_out();
  canvas_->set_height(height());
}

bool Plot::event(QEvent* event) {
  const bool is_restyled = event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange;
  // A hidden plot takes a new theme when it is next shown. Another screen may have another density.
  const bool follows_theme = (is_restyled && isVisible()) || event->type() == QEvent::Show;
  if ((follows_theme && screen_theme() != theme_) || event->type() == QEvent::ScreenChangeInternal) lay_out();
  // Qt does not tell a scroll area of limits that were set while it was hidden.
  if (event->type() == QEvent::Show) updateGeometry();
  return QWidget::event(event);
}

Point Plot::point_of(const Panel& panel, QPointF pixel) const {
  return point_at(panel, canvas_->area_of(panel), pixel);
}

Panel* Plot::panel_at(QPoint position) const {
  for (Panel* panel : panels_) {
    if (canvas_->area_of(*panel).contains(position)) return panel;
  }
  return nullptr;
}

QRect Plot::panel_area(size_t panel) const { return canvas_->area_of(*panels_.at(panel)); }

Probe Plot::probe_at(QPoint position) const {
  if (const auto remark = canvas_->remark_at(position)) return {.pick = figure_.remarks[*remark].pick};
  const Panel* panel = panel_at(position);
  return panel ? probe_panel(*panel, canvas_->area_of(*panel), position) : Probe{};
}

void Plot::show_ranges() {
  canvas_->refresh();
  if (on_range_changed) on_range_changed();
}

void Plot::show_all() {
  for (Panel* panel : panels_) {
    show_whole_axis(panel->x);
    show_whole_axis(panel->y);
  }
  show_ranges();
}

void Plot::wheelEvent(QWheelEvent* event) {
  constexpr double kAngleToDouble = 240;  // two notches
  Panel* pointed = panel_at(event->position().toPoint());
  if (!pointed || !pointed->x.zoom) {
    event->ignore();
    return;
  }
  const Point at = point_of(*pointed, event->position());
  const double magnification = std::exp2(event->angleDelta().y() / kAngleToDouble);
  if (!pointed->plane.empty()) {
    zoom_plane(*pointed, at, magnification);
  } else if (event->modifiers().testFlag(Qt::ControlModifier)) {
    zoom_axis(pointed->y, at.y, magnification);
  } else {
    for (Panel* panel : panels_) zoom_axis(panel->x, at.x, magnification);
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
  if (press_->panned->picks_time && (event->modifiers().testFlag(Qt::ShiftModifier) || !is_zoomed(figure_)))
    press_->brushed = press_->panned;
  if (press_->brushed || !press_->panned->x.zoom) press_->panned = nullptr;
}

void Plot::brush_to(QPoint position) {
  if (!press_->has_dragged && std::abs(position.x() - press_->position.x()) <= kSlack) return;
  Panel& panel = *press_->brushed;
  if (!std::exchange(press_->has_dragged, true)) panel.highlights.emplace_back();
  const Range shown = range_of(panel.x);
  const double from = std::clamp(point_of(*press_->brushed, press_->position).x, shown.from, shown.to);
  const double to = std::clamp(point_of(*press_->brushed, position).x, shown.from, shown.to);
  panel.highlights.back().x = {std::min(from, to), std::max(from, to)};
  setCursor(Qt::SizeHorCursor);
  QToolTip::hideText();
  canvas_->refresh();
}

void Plot::drag_to(QPoint position) {
  if (!press_->has_dragged && (position - press_->position).manhattanLength() <= kSlack) return;
  const Point from = point_of(*press_->panned, press_->position);
  const Point to = point_of(*press_->panned, position);
  for (Panel* panel : panels_) {
    if (panel->plane == press_->panned->plane) pan_axis(panel->x, from.x - to.x);
  }
  pan_axis(press_->panned->y, from.y - to.y);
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
    std::vector<Highlight>& highlights = press_->brushed->highlights;
    const Range range = *highlights.back().x;
    highlights.pop_back();
    canvas_->refresh();
    const auto cycle = [](double time) { return static_cast<uint64_t>(std::clamp(time, 0.0, 0x1p62)); };
    pick.time = {cycle(range.from), cycle(range.to) + 1};
  }
  press_.reset();
  unsetCursor();
  if (!pick.is_empty() && on_picked) on_picked(pick);
}

}  // namespace warpglass::views
