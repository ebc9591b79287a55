#pragma once

#include <QRect>
#include <QTransform>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

// Paints heatmaps and timelines as rectangles, or as a bitmap above Medium::max_vectors. QCustomPlot's own
// map drops cells that are smaller than a pixel. Nothing here needs a clip, which Qt 6.4's SVG ignores.
namespace warpglass::views {

void paint_map(QPainter& painter, const Map& map, const QRect& area, const QTransform& to_pixels,
               const Medium& medium);

void paint_stripes(QPainter& painter, const std::vector<Stripe>& stripes, const QRect& area,
                   const Medium& medium);

void paint_raster(QPainter& painter, const Raster& raster, const QRect& area, const Medium& medium);

}  // namespace warpglass::views
