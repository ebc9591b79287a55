#pragma once

#include <QPainter>

#include "views/figures/figure.h"

namespace warpglass::views {

inline void paint_marker(QPainter& painter, Marker marker, QPointF at, const QColor& ink) {
  const bool is_ring = marker == Marker::ring;
  const double radius = is_ring ? 6.5 : (marker == Marker::disc ? 4.5 : 3.5);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(is_ring ? QPen(ink, 1.6) : QPen(Qt::NoPen));
  painter.setBrush(is_ring ? QBrush() : QBrush(ink));
  painter.drawEllipse(at, radius, radius);
  painter.restore();
}

}  // namespace warpglass::views
