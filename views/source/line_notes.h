#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "views/selection/selection.h"

namespace warpglass::views {

/// What the margin's bars measure.
enum class Measure { traffic, time };

/// What the margin shows beside a line of source or of PTX.
struct LineNote {
  enum class Mark { none, finding, stop };

  double cost = 0;                   ///< In bytes, as report::cost_bytes counts, or in nanoseconds.
  double waste = 0;                  ///< The part of the cost above the ideal, or that a fix would save.
  double shared = 0;                 ///< The cost in shared memory, excluding waste.
  std::optional<double> other_cost;  ///< The cost in the other report; 0 if it has no such line.
  Change change;                     ///< "−75%", "12×", "new" or "shared"; no text if the cost is the same.
  Mark mark = Mark::none;
  std::string tooltip;          ///< Markup.
  std::optional<double> share;  ///< Of the launch's time, where the cost is a time.
  bool is_inclusive = false;    ///< The line is a call, and the cost includes all that it calls.
};

struct LineNotes {
  std::map<uint32_t, LineNote> by_line;
  double full_bar = 0;  ///< The cost that fills the margin.
};

/// By Line::file. All have one scale. They measure traffic if the report has no time by line.
std::map<std::string, LineNotes> source_notes(const Subject& subject, Measure measure);

/// By Access::ptx_line. They are compared only with a report of the same PTX.
LineNotes ptx_notes(const Subject& subject);

/// "Current is 2.4× faster than Baseline" or "Global −87.2%, shared +104 MiB", for the whole launch. Empty if
/// no other report has it.
std::string total_change_text(const Subject& subject, Measure measure);

}  // namespace warpglass::views
