#pragma once

#include <vector>

#include "views/figures/figure.h"

// An axis's ticks, and zooming and panning of its range.
namespace warpglass::views {

/// Ascending, whichever way the axis runs.
Range range_of(const Axis& axis);

std::vector<Tick> ticks_of(const Axis& axis);

// These leave an axis with no `zoom` as it is, and keep any other within its limits.
void zoom_axis(Axis& axis, double fixed_point, double magnification);
/// Both axes. The one that shows more cells goes first, so that a long, thin array becomes square.
void zoom_plane(Panel& panel, Point fixed_point, double magnification);
void pan_axis(Axis& axis, double distance);
void show_whole_axis(Axis& axis);

bool can_zoom(const Figure& figure);
bool is_zoomed(const Figure& figure);

/// Zooms `target` to the x range that `source` shows.
void copy_x_zoom(const Figure& source, Figure& target);

}  // namespace warpglass::views
