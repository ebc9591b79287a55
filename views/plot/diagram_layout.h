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

/// A diagram placed in an area: from left to right if its text fits so, and else from the top down.
class DiagramLayout {
 public:
  /// The diagram outlives this.
  DiagramLayout(const Diagram& diagram, const QRect& area);

  int height() const;
  std::string tooltip_at(QPoint pixel) const;
  void paint(QPainter& painter, const Medium& medium) const;

 private:
  struct Lettered {
    QRectF rect;
    QString text;
    Colour ink = colour::kInk;
    bool is_bold = false;
  };
  struct Gauged {
    QLineF line;  ///< From an arrow's tail to its head.
    Gauge gauge;
    bool is_two_way = false;
  };
  struct Explained {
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
  void paint_arrow(QPainter& painter, const Gauged& arrow, const Medium& medium) const;

  const Diagram& diagram_;
  QRect area_;
  QSizeF size_;  ///< Before it is scaled down, which it is only if nothing else fits the width.
  std::vector<QRectF> boxes_;
  std::vector<Lettered> texts_;
  std::vector<Gauged> arrows_;
  std::vector<Gauged> meters_;
  std::vector<Explained> explained_;  ///< Later ones lie above.
};

}  // namespace warpglass::views
