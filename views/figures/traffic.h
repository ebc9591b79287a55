#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/figures/compare/sides.h"

// What the traffic diagram is drawn from.
namespace warpglass::views {

/// One report's counters, for a launch or for its chosen line or buffer.
struct TrafficSide {
  std::string name;  ///< "Predicted".
  Subject subject;
  const report::Traffic* part = nullptr;  ///< Null for the whole launch.

  std::optional<report::Reading> reading(std::string_view counter) const;
};

struct TrafficScope {
  std::string part;  ///< Empty for the whole launch.
  std::vector<TrafficSide> sides;
  std::string caveat;             ///< What the selection or the other report could not give.
  std::optional<Sides> compared;  ///< The sides may refer to it.
};

TrafficScope traffic_scope(const Subject& subject);

/// Adds the bytes at each level, stacked by buffer or by line, if the report has them. `side` names the
/// report if the figure shows another too.
void add_traffic_bars(Figure& figure, const Subject& subject, bool by_line, const std::string& side);

/// Every counter that the diagram reads, in the order of the memory system.
std::vector<std::string_view> traffic_counters();

}  // namespace warpglass::views
