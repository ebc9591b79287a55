#pragma once

#include <QWidget>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "views/figures/figure.h"

namespace warpglass::views {

class Canvas;

/// Draws a Figure, shows its probes' tooltips, and zooms and pans the axes that allow it.
class Plot : public QWidget {
 public:
  explicit Plot(QWidget* parent = nullptr);
  ~Plot() override;

  void set_figure(Figure figure);

  /// Includes the user's zoom and pan.
  const Figure& figure() const { return figure_; }

  Probe probe_at(QPoint position) const;

  /// The area inside a panel's axes. Panels are numbered through all rows.
  QRect panel_area(size_t panel) const;

  void show_all();

  std::function<void(const Pick&)> on_picked;
  std::function<void()> on_range_changed;  ///< By a zoom, a pan or a new figure.

 protected:
  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Press {
    QPoint position;  ///< Follows the pointer once it drags.
    Panel* panned = nullptr;
    Panel* brushed = nullptr;  ///< Its last highlight follows the drag.
    bool has_dragged = false;
  };

  Panel* panel_at(QPoint position) const;
  Point point_of(const Panel& panel, QPointF pixel) const;
  void drag_to(QPoint position);
  void brush_to(QPoint position);
  void show_ranges();
  void lay_out();

  Figure figure_;
  std::vector<Panel*> panels_;
  std::unique_ptr<Canvas> canvas_;
  int laid_out_width_ = 0;
  Theme theme_ = Theme::light;
  std::optional<Press> press_;
};

}  // namespace warpglass::views
