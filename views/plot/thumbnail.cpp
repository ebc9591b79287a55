#include "views/plot/thumbnail.h"

#include <QPainter>
#include <algorithm>

#include "views/plot/panel_painter.h"

namespace warpglass::views {
namespace {

bool shows_in_thumbnail(const Panel& panel) {
  const bool has_shapes = panel.map.rows() > 0 || panel.binned || !panel.boxes.empty() || !panel.dots.empty();
  return has_shapes && panel.absence.empty() && panel.fixed_width == 0;
}

void remove_text(Panel& panel) {
  panel.labels.clear();
  for (Mark& mark : panel.marks) mark.label.clear();
  for (Box& box : panel.boxes) box.text.clear();
}

void paint_curve(QPainter& painter, const Panel& panel, const QRect& area, const Medium& medium) {
  QPolygonF line;
  for (const Point& point : panel.curve) {
    line << QPointF(
        area.left() + area.width() * (point.x - panel.x.from) / (panel.x.to - panel.x.from),
        area.top() + area.height() * (panel.right.to - point.y) / (panel.right.to - panel.right.from));
  }
  painter.setPen(QPen(medium.paint(colour::kInk), 1.6));
  painter.drawPolyline(line);
}

void paint_thumbnail_row(QPainter& painter, const std::vector<Panel>& row, const QRectF& area,
                         const Medium& medium) {
  double stretch = 0;
  for (const Panel& panel : row) stretch += panel.stretch;
  double left = area.left();
  for (const Panel& panel : row) {
    const double width = area.width() * panel.stretch / stretch;
    const QRect cell = QRectF(left, area.top(), width, area.height()).toRect().adjusted(3, 3, -3, -3);
    painter.setClipRect(cell);
    paint_panel(painter, panel, cell, {}, medium);
    paint_curve(painter, panel, cell, medium);
    left += width;
  }
}

}  // namespace

Thumbnail thumbnail_of(Figure figure) {
  constexpr size_t kMaxRows = 3;
  Thumbnail thumbnail;
  for (Row& row : figure.rows) {
    std::erase_if(row.panels, std::not_fn(shows_in_thumbnail));
    std::ranges::for_each(row.panels, remove_text);
    if (!row.panels.empty() && thumbnail.size() < kMaxRows) thumbnail.push_back(std::move(row.panels));
  }
  return thumbnail;
}

QImage paint_thumbnail(const Thumbnail& thumbnail, QSize size, double density, Theme theme) {
  constexpr double kShrink = 2;  // of lines and dots, which are sized for a whole view
  const Medium medium{theme, density / kShrink};
  QImage image(size * density, QImage::Format_RGB32);
  if (image.isNull()) return image;
  image.fill(medium.paint(colour::kPaper));
  QPainter painter(&image);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.scale(medium.density, medium.density);
  QRectF area(0, 0, kShrink * size.width(), kShrink * size.height() / static_cast<double>(thumbnail.size()));
  for (const std::vector<Panel>& row : thumbnail) {
    paint_thumbnail_row(painter, row, area, medium);
    area.translate(0, area.height());
  }
  return image;
}

}  // namespace warpglass::views
