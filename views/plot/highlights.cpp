#include "views/plot/highlights.h"

#include <QPainter>
#include <algorithm>

namespace warpglass::views {
namespace {

/// The pixels of a range between two edges, widened until it can be seen; nothing if it is out of view.
/// SVG does not clip, so the cutting is done here.
std::optional<Range> pixels_between(std::optional<Range> range, double scale, double shift, Range edges) {
  constexpr double kMinPixels = 6;
  if (!range) return edges;
  const double middle = (range->from + range->to) / 2 * scale + shift;
  const double half = std::max(kMinPixels, std::abs(range->size() * scale)) / 2;
  const Range shown{std::max(edges.from, middle - half), std::min(edges.to, middle + half)};
  return shown.size() > 0 ? std::optional(shown) : std::nullopt;
}

}  // namespace

void paint_highlights(QPainter& painter, const Panel& panel, const QRect& area, const QTransform& to_pixels,
                      const Medium& medium) {
  const QRectF edges(area);
  painter.setBrush(Qt::NoBrush);
  for (const Highlight& highlight : panel.highlights) {
    const auto x =
        pixels_between(highlight.x, to_pixels.m11(), to_pixels.dx(), {edges.left(), edges.right()});
    const auto y =
        pixels_between(highlight.y, to_pixels.m22(), to_pixels.dy(), {edges.top(), edges.bottom()});
    if (!x || !y) continue;
    const QRectF outline(x->from, y->from, x->size(), y->size());
    // The halo keeps it visible on dark cells.
    painter.setPen(QPen(medium.paint(colour::kPaper), highlight.is_chosen ? 3.5 : 2, Qt::SolidLine,
                        Qt::FlatCap, Qt::MiterJoin));
    painter.drawRect(outline);
    painter.setPen(QPen(medium.paint(colour::kInk), highlight.is_chosen ? 1.6 : 1,
                        highlight.is_chosen ? Qt::SolidLine : Qt::DashLine, Qt::FlatCap, Qt::MiterJoin));
    painter.drawRect(outline);
  }
}

}  // namespace warpglass::views
