#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "views/figures/figure.h"
#include "views/selection/selection.h"

// Pieces that several figures use.
namespace warpglass::views {

Axis count_axis(std::string label, double from, double to);
Axis named_axis(std::string label, double from, double to, std::vector<Tick> ticks = {});

/// An axis with no line, for that many rows of height 1 from the top down. The caller names them.
Axis rows_axis(size_t rows);

/// The colour bar for a map whose largest value is `maximum`.
Panel colour_scale(std::string label, double maximum);

Panel absent_panel(std::string title, std::string why);

inline constexpr std::string_view kWhyDetailsCut =
    "The report has too many launches to keep the details of each. The first and the costliest launch of "
    "each "
    "kernel have priority.";

/// An axis of that kernel's cycles from 0, with ticks in microseconds where their clock is known.
Axis time_axis(const report::Kernel& kernel, double cycles);

/// A figure that only says that the report lacks `part`.
Figure absent_figure(std::string title, const Subject& subject, std::string_view part);

/// Which of `count` cells of that size, starting at 0, holds a coordinate.
std::optional<size_t> cell_at(double coordinate, size_t count, double size = 1);

/// Outlines row `row` of a rows_axis if it is chosen, or marks it if it takes part in the selection.
void highlight_row(Panel& panel, size_t row, bool is_chosen, bool is_related);

/// The entry after or before `present` among `count`, stopping at the ends; `first` if there is none yet.
size_t stepped(std::optional<size_t> present, size_t count, int direction, size_t first = 0);

/// The selection and its related lines and buffers, as a sentence for a figure's note.
std::string selection_sentence(const Subject& subject);

/// A label of at most that many bytes, cut in the middle so that a line number at its end survives.
std::string shortened(const std::string& label, size_t maximum = 26);

}  // namespace warpglass::views
