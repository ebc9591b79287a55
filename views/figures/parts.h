#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "views/figures/figure.h"
#include "views/selection.h"

// Pieces that several figures use.
namespace warpglass::views {

Axis count_axis(std::string label, double from, double to);
Axis named_axis(std::string label, double from, double to, std::vector<Tick> ticks = {});

/// An axis with no line, for that many rows of height 1 from the top down. The caller names them.
Axis rows_axis(size_t rows);

/// A narrow panel that keys the colours of a map whose largest value is `most`.
Panel colour_scale(std::string label, double most);

Panel absent_panel(std::string title, std::string why);

/// The label of an axis of that kernel's cycles.
std::string time_label(const report::Kernel& kernel);

/// A figure that only says that the report lacks `part`.
Figure absent_figure(std::string title, const Subject& subject, std::string_view part);

/// Which of `count` cells of that size, starting at 0, holds a coordinate.
std::optional<size_t> cell_at(double coordinate, size_t count, double size = 1);

/// A label of at most that many bytes, cut in the middle so that a line number at its end survives.
std::string shortened(const std::string& label, size_t most = 26);

/// "file.cu:12".
std::string place_label(const report::Line& line);

}  // namespace warpglass::views
