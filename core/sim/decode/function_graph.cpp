#include "core/sim/decode/function_graph.h"

namespace warpglass::sim {

FunctionGraph::FunctionGraph(Ir& ir, const Function& function)
    : ir_(ir),
      first_(ir.ops[function.first_op].block),
      end_(ir.ops[function.end_op - 1].block + 1 - first_),
      edges_(end_ + 1) {
  for (uint32_t node = 0; node < end_; ++node) {
    for (uint32_t successor : block(node).successors) edges_[node].push_back(successor - first_);
    if (edges_[node].empty()) edges_[node].push_back(end_);
  }
}

std::vector<uint32_t> post_dominators(const ptx::Graph& edges, uint32_t end) {
  ptx::Graph backward = ptx::reversed(edges);
  std::vector<bool> reaches_end(end + 1);
  const auto mark_from = [&](uint32_t start) {
    for (std::vector<uint32_t> open{start}; !open.empty();) {
      const uint32_t node = open.back();
      open.pop_back();
      if (reaches_end[node]) continue;
      reaches_end[node] = true;
      open.insert(open.end(), backward[node].begin(), backward[node].end());
    }
  };
  mark_from(end);
  for (uint32_t node = end; node-- > 0;) {
    if (reaches_end[node]) continue;
    backward[end].push_back(node);
    mark_from(node);
  }
  return ptx::immediate_dominators(backward, end);
}

}  // namespace warpglass::sim
