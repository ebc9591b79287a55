#pragma once

#include <QLineF>
#include <QRect>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

// Paints the inside of a panel's axes. It needs no widget, so any thread may call it.
namespace warpglass::views {

Viewport viewport_of(const Panel& panel, const QRect& area);

/// The axis coordinates of a pixel's centre.
Point point_at(const Panel& panel, const QRect& area, QPointF pixel);

Probe probe_panel(const Panel& panel, const QRect& area, QPoint pixel);

/// The height that a panel's text or diagram takes at that width; 0 if it has shapes, which stretch.
int content_height(const Panel& panel, int width);

/// Paints all of a panel but its axes and its curve.
void paint_panel(QPainter& painter, const Panel& panel, const QRect& area, const std::vector<QLineF>& grid,
                 const Medium& medium);

}  // namespace warpglass::views
