#pragma once

#include <QByteArray>
#include <QLineF>
#include <QRect>
#include <vector>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

namespace warpglass::views {

/// A figure that has been laid out. It needs no widget, so any thread may paint it. Its panels may refer to
/// a report, as a figure's do.
struct Drawing {
  struct Part {
    Panel panel;
    QRect area;
    std::vector<QLineF> grid;
  };

  QSize size;
  Theme theme = Theme::light;
  std::vector<Part> parts;
  QByteArray frame;  ///< A QPicture's data: the axes, curves and text.
};

/// See Medium for `density` and `max_vectors`.
void paint_drawing(QPainter& painter, const Drawing& drawing, double density, size_t max_vectors);

}  // namespace warpglass::views
