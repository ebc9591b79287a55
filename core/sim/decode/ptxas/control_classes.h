#pragma once

#include <cstdint>
#include <vector>

#include "core/ptx/control_flow.h"
#include "core/sim/decode/loop_nest.h"

namespace warpglass::sim {

/// Groups the nodes that always run equally often. The graph starts at node 0 and ends at its last.
class ControlClasses {
 public:
  explicit ControlClasses(const ptx::Graph& edges);

  /// A class is named by its first node. A node that cannot be reached has none.
  uint32_t of(uint32_t node) const { return class_of_[node]; }

  /// The nearest dominator outside any loop that the node heads or is not in.
  uint32_t above(uint32_t node) const;

  const LoopNest& loops() const { return loops_; }

 private:
  LoopNest loops_;
  std::vector<uint32_t> class_of_;
};

}  // namespace warpglass::sim
