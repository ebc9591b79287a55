#include "core/sim/decode/ptxas/control_classes.h"

#include "core/sim/decode/function_graph.h"

namespace warpglass::sim {

ControlClasses::ControlClasses(const ptx::Graph& edges)
    : loops_(edges), class_of_(edges.size(), ptx::kNoNode) {
  const std::vector<uint32_t> after = post_dominators(edges, edges.size() - 1);
  for (uint32_t node : loops_.order()) {
    class_of_[node] = node;
    const uint32_t loop = loops_.innermost_loop(node);
    if (node == 0 || loop == node) continue;
    const uint32_t before = above(node);
    if (before == ptx::kNoNode) continue;
    uint32_t next = after[before];
    while (next != ptx::kNoNode && loops_.innermost_loop(next) != loop) next = after[next];
    if (next == node) class_of_[node] = class_of_[before];
  }
}

uint32_t ControlClasses::above(uint32_t node) const {
  const uint32_t loop = loops_.loop_around(node);
  do {
    node = node == 0 ? ptx::kNoNode : loops_.start_of_paths_to(node);
  } while (node != ptx::kNoNode && loops_.innermost_loop(node) != loop);
  return node;
}

}  // namespace warpglass::sim
