#pragma once

#include <QImage>

#include "views/figures/figure.h"

// A figure's main shapes with no axes or text. Any thread may make and paint one.
namespace warpglass::views {

/// Rows of panels. They may refer to a report, as a figure's do.
using Thumbnail = std::vector<std::vector<Panel>>;

/// Empty if the figure has no shapes to show.
Thumbnail thumbnail_of(Figure figure);

/// `size` is in logical pixels, each of `density` pixels of the image.
QImage paint_thumbnail(const Thumbnail& thumbnail, QSize size, double density, Theme theme);

}  // namespace warpglass::views
