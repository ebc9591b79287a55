#pragma once

#include <QString>
#include <vector>

#include "views/figures/figure.h"

// How a figure gives way where there is little room, as in one column of a journal.
namespace warpglass::views {

/// Panels that stand side by side. A null one is a gap.
struct FittedRow {
  int height = 0;      ///< As Row::height.
  int plot_width = 0;  ///< Of each plot, with the panels that go with it, such as its colour scale.
  std::vector<const Panel*> panels;
};

/// Breaks the rows whose plots would be too narrow. If `is_compact`, narrow plots also get lower.
std::vector<FittedRow> fitted_rows(const Figure& figure, int width, bool is_compact);

struct FittedTick {
  double at = 0;
  QString label;
};

/// Whether an upright axis names rows of bars, every one of which needs its name.
bool names_rows(const Axis& axis);

/// The ticks of an upright axis whose labels stay apart, wrapped or shortened to `max_width`.
std::vector<FittedTick> upright_ticks(const Axis& axis, int length, int max_width, bool is_left);

/// The least length at which the labels of an axis that names rows stay apart.
int length_for_rows(const Axis& axis, const std::vector<FittedTick>& ticks);

struct TicksAcross {
  std::vector<FittedTick> ticks;
  bool are_turned = false;
};

/// The ticks of a level axis whose labels stay apart, and within `room`: pixels from the axis's start.
TicksAcross ticks_across(const Axis& axis, int length, Range room);

}  // namespace warpglass::views
