#pragma once

#include <QColor>

#include "views/figures/palette.h"

namespace warpglass::views {

/// The surface that a figure is painted on. Coordinates are logical pixels, which the painter scales.
struct Medium {
  Theme theme = Theme::light;
  double density = 1;      ///< Bitmap pixels per logical pixel.
  size_t max_vectors = 0;  ///< Cells that need more rectangles than this become a bitmap.

  QColor paint(Colour value) const { return QColor::fromRgb(themed(value, theme)); }
};

}  // namespace warpglass::views
