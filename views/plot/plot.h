#pragma once

#include <QWidget>
#include <functional>
#include <optional>
#include <vector>

#include "views/figures/figure.h"

class QCustomPlot;
class QCPAxisRect;
class QCPLayoutElement;

namespace warpglass::views {

/// Draws a Figure, answers the pointer from its probes, and zooms and pans the axes that allow it.
class Plot : public QWidget {
 public:
  explicit Plot(QWidget* parent = nullptr);

  void set_figure(Figure figure);

  /// With its axes as the user left them.
  const Figure& figure() const { return figure_; }

  /// The least height at which the figure reads well at that width.
  int natural_height(int at_width) const;

  /// Draws the figure at that size, enlarged by `scale`, on a bitmap or a page.
  void draw_on(QPaintDevice& device, QSize size, double scale);

  Probe probe_at(QPoint position) const;

  /// Where the axes of a panel, counted through all rows, enclose it.
  QRect panel_area(size_t panel) const;

  void show_all();

  std::function<void(const Pick&)> on_picked;
  std::function<void()> on_range_changed;  ///< By a zoom, a pan or a new figure.

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Placed {
    QCPAxisRect* rect = nullptr;
    Panel* panel = nullptr;

    Point point_at(QPointF pixel) const;
  };

  struct Press {
    QPoint position;  ///< Follows the pointer once it drags.
    std::optional<Placed> panned;
    std::optional<Placed> brushed;  ///< Its last highlight follows the drag.
    bool has_dragged = false;
  };

  std::optional<Placed> panel_at(QPoint position) const;
  void drag_to(QPoint position);
  void brush_to(QPoint position);
  void show_ranges();
  void fit_height();

  Figure figure_;
  QCustomPlot* canvas_;
  std::vector<Placed> panels_;
  std::vector<QCPLayoutElement*> remarks_;
  std::optional<Press> press_;
};

}  // namespace warpglass::views
