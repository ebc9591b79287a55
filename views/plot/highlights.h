#pragma once

#include <QRect>
#include <QTransform>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

namespace warpglass::views {

/// Outlines the selection in a panel, and what is related to it. `to_pixels` maps the axes onto `area`.
void paint_highlights(QPainter& painter, const Panel& panel, const QRect& area, const QTransform& to_pixels,
                      const Medium& medium);

}  // namespace warpglass::views
