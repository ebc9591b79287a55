#pragma once

#include "views/figures/figure.h"

// The selection, on a panel whose x is in cycles.
namespace warpglass::views {

inline void mark_cursor(Panel& panel, const Selection& selection) {
  if (selection.cursor) panel.marks.push_back({static_cast<double>(selection.cursor->cycle)});
}

/// Also outlines the selected time range, and lets a drag choose another.
inline void mark_time(Panel& panel, const Selection& selection) {
  panel.picks_time = true;
  if (const auto& time = selection.time)
    panel.highlights.push_back({Range{static_cast<double>(time->from), static_cast<double>(time->to)}});
  mark_cursor(panel, selection);
}

}  // namespace warpglass::views
