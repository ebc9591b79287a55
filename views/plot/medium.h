#pragma once

#include <QColor>

#include "views/figures/palette.h"

namespace warpglass::views {

/// What a figure is painted on. Its pixels are always those of a plain screen, which the painter scales.
struct Medium {
  Theme theme = Theme::light;
  double density = 1;      ///< The dots that a bitmap has to a pixel.
  size_t max_vectors = 0;  ///< Cells that need more rectangles than this become a bitmap.

  QColor paint(Colour value) const { return QColor::fromRgb(themed(value, theme)); }
};

}  // namespace warpglass::views
