#pragma once

#include <QString>
#include <vector>

#include "views/figures/figure.h"

// Fits a figure into a narrow space, such as one column of a journal.
namespace warpglass::views {

/// Panels that stand side by side. A null one is a gap.
struct FittedRow {
  int height = 0;      ///< As Row::height.
  int plot_width = 0;  ///< Of each plot, with the panels that go with it, such as its colour scale.
  std::vector<const Panel*> panels;
};

/// Wraps the rows whose plots would be too narrow. If `is_compact`, narrow plots also get shorter.
std::vector<FittedRow> fitted_rows(const Figure& figure, int width, bool is_compact);

struct FittedTick {
  double at = 0;
  QString label;
};

/// Whether a vertical axis labels rows of bars, so that no label may be dropped.
bool names_rows(const Axis& axis);

/// The ticks of a vertical axis whose labels do not overlap, wrapped or shortened to `max_width`.
std::vector<FittedTick> vertical_ticks(const Axis& axis, int length, int max_width, bool is_left);

/// The minimum length at which the row labels of an axis do not overlap.
int length_for_rows(const Axis& axis, const std::vector<FittedTick>& ticks);

struct HorizontalTicks {
  std::vector<FittedTick> ticks;
  bool are_rotated = false;
};

/// The ticks of a horizontal axis whose labels do not overlap and stay within `space`, in pixels from the
/// axis's start.
HorizontalTicks horizontal_ticks(const Axis& axis, int length, Range space);

}  // namespace warpglass::views
