#include "views/plot/panel_painter.h"

#include <QPainter>
#include <algorithm>
#include <cmath>
#include <map>

#include "views/plot/axes.h"
#include "views/plot/cells.h"
#include "views/plot/diagram_layout.h"
#include "views/plot/highlights.h"
#include "views/plot/marker.h"
#include "views/plot/qt_text.h"
#include "views/plot/text_layout.h"

namespace warpglass::views {
namespace {

constexpr int kAbsencePadding = 12;

QPointF qt_point(Point point) { return {point.x, point.y}; }

QTransform transform_of(const Panel& panel, const QRect& area) {
  const double across = area.width() / (panel.x.to - panel.x.from);
  const double down = area.height() / (panel.y.from - panel.y.to);
  return {across, 0, 0, down, area.left() - panel.x.from * across, area.top() - panel.y.to * down};
}

QStringList absence_lines(const Panel& panel, int width) {
  return wrapped(qt_text(panel.absence), figure_font(13), width - 2 * kAbsencePadding);
}

/// Paints a panel's shapes.
class ShapePainter {
 public:
  ShapePainter(QPainter& painter, const QRect& area, const Medium& medium)
      : painter_(painter), area_(area), medium_(medium) {}

  void boxes(const std::vector<Box>& boxes, const QTransform& to_pixels);
  void links_and_dots(const Panel& panel, const QTransform& to_pixels);
  void marks(const std::vector<Mark>& marks, const QTransform& to_pixels);

  /// Returns `to_pixels`, narrowed if the labels needed some of the shapes' space to avoid overlapping.
  QTransform labels(const Panel& panel, const QTransform& to_pixels);

 private:
  QPainter& painter_;
  QRect area_;
  const Medium& medium_;
};

void ShapePainter::boxes(const std::vector<Box>& boxes, const QTransform& to_pixels) {
  // Edges on whole device pixels leave no seams between neighbours.
  const auto snapped = [&](double pixel) { return std::round(pixel * medium_.density) / medium_.density; };
  painter_.setFont(figure_font(10));
  const QFontMetricsF metrics(painter_.font());
  std::vector<std::pair<const Box*, QRectF>> texts;
  for (const Box& box : boxes) {
    const QRectF exact = to_pixels.mapRect(QRectF(qt_point(box.from), qt_point(box.to)).normalized());
    const double left = snapped(exact.left());
    const double bottom = snapped(exact.bottom());
    const double height = std::max(1.0, bottom - snapped(exact.top()));
    const QRectF rect = QRectF(left, bottom - height, std::max(1.0, snapped(exact.right()) - left), height)
                            .intersected(area_);
    if (rect.isEmpty()) continue;
    painter_.fillRect(rect, medium_.paint(box.fill));
    if (!box.text.empty() && metrics.capHeight() + 2 <= rect.height()) texts.emplace_back(&box, rect);
  }
  QRectF last;
  for (const auto& [box, rect] : texts) {
    const QString text = qt_text(box->text);
    QRectF space(0, 0, metrics.horizontalAdvance(text), metrics.capHeight());
    space.moveCenter(rect.center());
    // In a row of similar boxes, such as lanes, a label may spill into its neighbours.
    const auto is_like = [&](const Box& other) {
      return other.fill == box->fill && other.from.y == box->from.y;
    };
    const bool may_spill = box != boxes.data() && box != &boxes.back() && is_like(box[-1]) && is_like(box[1]);
    if (space.width() + 1 > rect.width() * (may_spill ? 2 : 1) ||
        space.adjusted(-2, 0, 2, 0).intersects(last))
      continue;
    last = space;
    if (space.width() > rect.width())  // the gaps between the boxes would cut through it
      painter_.fillRect(space.adjusted(-0.5, -1.5, 0.5, 1.5), medium_.paint(box->fill));
    painter_.setPen(qt_colour(ink_on(themed(box->fill, medium_.theme))));
    painter_.drawText(space.bottomLeft(), text);
  }
}

void ShapePainter::links_and_dots(const Panel& panel, const QTransform& to_pixels) {
  for (const Link& link : panel.links) {
    painter_.setPen(QPen(medium_.paint(link.colour), link.width));
    QLineF line = to_pixels.map(QLineF(qt_point(link.from), qt_point(link.to)));
    if (link.to.x == panel.x.to)
      line.setP2({area_.right() + 1.0, line.y2()});  // a rule runs on past the labels
    painter_.drawLine(line);
  }
  for (const Dot& dot : panel.dots)
    paint_marker(painter_, dot.marker, to_pixels.map(qt_point(dot.at)), medium_.paint(dot.colour));
}

QTransform ShapePainter::labels(const Panel& panel, const QTransform& to_pixels) {
  constexpr double kGap = 6;
  struct LabelColumn {
    double width = 0;
    bool ends_there = false;
    double anchor = 0;
  };
  painter_.setFont(figure_font(kTickPixels));
  const QFontMetricsF metrics(painter_.font());
  std::map<double, LabelColumn, std::greater<>> columns;
  for (const Label& label : panel.labels) {
    LabelColumn& column = columns[label.at.x];
    column = {std::max(column.width, metrics.horizontalAdvance(qt_text(label.text))), label.ends_there};
  }
  // Labels beside bars form a table. On an axis with ticks, each stays at its coordinate.
  const bool is_table = panel.x.style == Axis::Style::hidden;
  double space_end = area_.right() + 1;
  for (auto& [x, column] : columns) {
    const double after = column.ends_there ? 0 : column.width;
    column.anchor = to_pixels.map(QPointF(x, 0)).x();
    if (is_table) column.anchor = std::min(column.anchor, space_end - after);
    space_end = column.anchor + after - column.width - kGap;
  }
  for (const Label& label : panel.labels) {
    const QString text = qt_text(label.text);
    painter_.setPen(medium_.paint(label.ink));
    painter_.drawText(
        QPointF(columns[label.at.x].anchor - (label.ends_there ? metrics.horizontalAdvance(text) : 0),
                to_pixels.map(qt_point(label.at)).y() + metrics.capHeight() / 2),
        text);
  }
  double shapes_end = 0;
  for (const Box& box : panel.boxes) {
    if (is_table && !columns.empty() && box.to.x < columns.rbegin()->first)
      shapes_end = std::max(shapes_end, to_pixels.map(qt_point(box.to)).x() - area_.left());
  }
  const double space = std::max(kGap, space_end - area_.left());
  if (shapes_end <= space) return to_pixels;
  return to_pixels * QTransform(space / shapes_end, 0, 0, 1, area_.left() * (1 - space / shapes_end), 0);
}

void ShapePainter::marks(const std::vector<Mark>& marks, const QTransform& to_pixels) {
  constexpr int kGap = 5;
  const QFont font = figure_font(kTickPixels);
  const QColor ink = medium_.paint(colour::kVermilion);
  std::vector<std::pair<int, const Mark*>> shown;
  for (const Mark& mark : marks) {
    const double x = to_pixels.map(QPointF(mark.x, 0)).x();
    if (std::isnan(x) || x < area_.left() || x > area_.right() + 1) continue;
    painter_.setPen(QPen(ink, 1.4, Qt::DashLine));
    painter_.drawLine(QPointF(x, area_.top()), QPointF(x, area_.bottom()));
    shown.emplace_back(qRound(x), &mark);
  }
  std::vector<QRect> taken;
  for (const auto& [x, mark] : shown) {
    const QStringList lines = wrapped(qt_text(mark->label), font, area_.width() - 2 * kGap);
    QRect rect(x + kGap, area_.top(), text_width(lines.join('\n'), font),
               flow_lines(nullptr, lines, font, ink, {}));
    if (rect.right() > area_.right()) rect.moveLeft(std::max(area_.left() + kGap, x - kGap - rect.width()));
    for (const QRect& other : taken) {
      if (rect.intersects(other.adjusted(-kGap, 0, kGap, 0))) rect.moveTop(other.bottom() + 1);
    }
    taken.push_back(rect);
    const auto crosses = [&](const auto& line) {
      return line.first > rect.left() && line.first < rect.right();
    };
    if (std::ranges::any_of(shown, crosses)) painter_.fillRect(rect, medium_.paint(colour::kPaper));
    flow_lines(&painter_, lines, font, ink, rect);
  }
}

}  // namespace

Viewport viewport_of(const Panel& panel, const QRect& area) {
  return {range_of(panel.x), range_of(panel.y), area.width(), area.height()};
}

Point point_at(const Panel& panel, const QRect& area, QPointF pixel) {
  return {std::lerp(panel.x.from, panel.x.to, (pixel.x() + 0.5 - area.left()) / area.width()),
          std::lerp(panel.y.to, panel.y.from, (pixel.y() + 0.5 - area.top()) / area.height())};
}

Probe probe_panel(const Panel& panel, const QRect& area, QPoint pixel) {
  if (panel.diagram) return {DiagramLayout(*panel.diagram, area).tooltip_at(pixel)};
  const Point at = point_at(panel, area, pixel);
  if (panel.binned) return panel.binned->probe(viewport_of(panel, area), at);
  return panel.probe ? panel.probe(at) : Probe{};
}

int content_height(const Panel& panel, int width) {
  if (panel.diagram) return DiagramLayout(*panel.diagram, {0, 0, width, 0}).height();
  if (panel.absence.empty()) return 0;
  return flow_lines(nullptr, absence_lines(panel, width), figure_font(13), {}, {}) + 2 * kAbsencePadding;
}

void paint_panel(QPainter& painter, const Panel& panel, const QRect& area, const std::vector<QLineF>& grid,
                 const Medium& medium) {
  if (area.isEmpty()) return;
  if (!panel.absence.empty()) {
    painter.fillRect(area, medium.paint(colour::kPanel));
    painter.setFont(figure_font(13));
    painter.setPen(medium.paint(colour::kFaintInk));
    painter.drawText(area, Qt::AlignCenter | Qt::TextDontClip, absence_lines(panel, area.width()).join('\n'));
    return;
  }
  if (panel.diagram) return DiagramLayout(*panel.diagram, area).paint(painter, medium);

  ShapePainter shapes(painter, area, medium);
  const QTransform to_pixels = transform_of(panel, area);
  painter.setRenderHint(QPainter::Antialiasing, false);
  painter.setPen(QPen(medium.paint(blend(colour::kPaper, colour::kRule, 0.6)), 1));
  for (const QLineF& line : grid) painter.drawLine(line);
  if (panel.map.rows() > 0) paint_map(painter, panel.map, area, to_pixels, medium);
  if (panel.binned) {
    Viewport view = viewport_of(panel, area);
    view.density = std::clamp(medium.density, 1.0, 3.0);  // a finer dot would not show in print
    const Picture picture = panel.binned->picture(view);
    paint_raster(painter, picture.raster, area, medium);
    paint_stripes(painter, picture.stripes, area, medium);
    shapes.boxes(picture.boxes, QTransform::fromTranslate(area.left(), area.top()));
  }
  const QTransform beside_labels = shapes.labels(panel, to_pixels);
  shapes.boxes(panel.boxes, beside_labels);
  painter.setRenderHint(QPainter::Antialiasing);
  shapes.links_and_dots(panel, beside_labels);
  shapes.marks(panel.marks, to_pixels);
  paint_highlights(painter, panel, area, to_pixels, medium);
}

}  // namespace warpglass::views
