#pragma once

#include <QLineF>
#include <QRect>
#include <span>
#include <string>
#include <vector>

#include "views/figures/figure.h"
#include "views/plot/medium.h"

class QPainter;

namespace warpglass::views {

/// Lays out a diagram from left to right if its text fits, and from top to bottom otherwise.
class DiagramLayout {
 public:
  /// The diagram must outlive this object.
  DiagramLayout(const Diagram& diagram, const QRect& area);

  int height() const;
  std::string tooltip_at(QPoint pixel) const;
  void paint(QPainter& painter, const Medium& medium) const;

 private:
  struct PlacedText {
    QRectF rect;
    QString text;
    Colour ink = colour::kInk;
    bool is_bold = false;
  };
  struct PlacedGauge {
    QLineF line;  ///< From an arrow's tail to its head.
    Gauge gauge;
    bool is_two_way = false;
  };
  struct TooltipArea {
    QRectF rect;
    const std::string* tooltip = nullptr;
  };
  class FactTable;

  bool place_across(bool is_stacked);
  double place_band(std::span<const Stage> stages, const std::vector<Range>& boxes, double top,
                    bool is_stacked);
  void place_downwards();
  double place_arrows(const Stage& stage, QLineF towards_kernel);
  void place_upright_box(const Stage& stage, const QRectF& rect);
  double place_flat_box(const Stage& stage, Range across, double top);
  void place_meters(const Stage& stage, QPointF corner, double width);
  double thickness_of(const Gauge& stream) const;
  double breadth_of(const Arrow& arrow) const;
  void paint_arrow(QPainter& painter, const PlacedGauge& arrow, const Medium& medium) const;

  const Diagram& diagram_;
  QRect area_;
  QSizeF size_;  ///< Unscaled. It is scaled down if it is wider than the area.
  std::vector<QRectF> boxes_;
  std::vector<PlacedText> texts_;
  std::vector<PlacedGauge> arrows_;
  std::vector<PlacedGauge> meters_;
  std::vector<TooltipArea> tooltips_;  ///< Later ones are on top.
};

}  // namespace warpglass::views
