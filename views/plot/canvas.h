#pragma once

#include <QRect>
#include <memory>
#include <optional>
#include <vector>

#include "views/figures/figure.h"
#include "views/plot/drawing.h"
#include "views/plot/fitting.h"

class QCPAxisRect;
class QCPLayoutElement;
class QCPLayoutGrid;
class QCPMarginGroup;
class QCustomPlot;
class QWidget;

namespace warpglass::views {

/// A figure laid out by QCustomPlot, on a screen or for a page. It lives on the application's thread.
class Canvas {
 public:
  /// Without a parent, the canvas is for an exported page, and uses smaller margins and heights.
  explicit Canvas(QWidget* parent = nullptr);
  ~Canvas();
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;

  /// The figure must stay where it is until the next call.
  void lay_out(const Figure& figure, int width, Theme theme);

  int natural_height() const { return natural_height_; }  ///< The preferred height.
  int min_height() const { return min_height_; }          ///< The height at which nothing is cut off.
  void set_height(int height);

  /// Applies changes to the figure's axes and shapes, and schedules a repaint.
  void refresh();

  QRect area_of(const Panel& panel) const;  ///< Within its axes.
  std::optional<size_t> remark_at(QPoint position) const;

  Drawing record();

 private:
  struct Cell {
    const Panel* panel = nullptr;
    QCPAxisRect* rect = nullptr;
    QCPLayoutElement* title = nullptr;
  };

  struct Strip {
    FittedRow row;
    QCPLayoutGrid* grid = nullptr;
    std::vector<Cell> cells;
    int slack = 0;  ///< How far it can shrink below its natural height.
  };

  void add_strip(const FittedRow& row, QCPMarginGroup* sides);
  void fit_strip(Strip& strip) const;
  void fit();

  std::unique_ptr<QCustomPlot> plot_;
  bool is_page_;
  Medium medium_;
  std::vector<Strip> strips_;
  std::vector<QCPLayoutElement*> remarks_;
  int natural_height_ = 0;
  int min_height_ = 0;
};

}  // namespace warpglass::views
