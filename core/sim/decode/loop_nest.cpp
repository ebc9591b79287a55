#include "core/sim/decode/loop_nest.h"

#include <algorithm>
#include <ranges>

namespace warpglass::sim {

LoopNest::LoopNest(const ptx::Graph& edges)
    : order_(ptx::reverse_postorder(edges, 0)),
      dominator_(ptx::immediate_dominators(edges, 0)),
      predecessors_(edges.size()),
      preorder_(edges.size()),
      subtree_size_(edges.size(), 1),
      loop_of_(edges.size(), ptx::kNoNode),
      outer_(edges.size(), ptx::kNoNode),
      frontiers_(edges.size()) {
  for (uint32_t from : order_) {
    for (uint32_t to : edges[from]) predecessors_[to].push_back(from);
  }
  number_dominator_tree();
  find_loops();
  find_frontiers();
}

void LoopNest::number_dominator_tree() {
  const auto below_root = order_ | std::views::drop(1);
  for (uint32_t node : below_root | std::views::reverse)
    subtree_size_[dominator_[node]] += subtree_size_[node];
  std::vector<uint32_t> taken(preorder_.size(), 1);
  for (uint32_t node : below_root) {
    preorder_[node] = preorder_[dominator_[node]] + taken[dominator_[node]];
    taken[dominator_[node]] += subtree_size_[node];
  }
}

std::vector<uint32_t> LoopNest::predecessors_of(uint32_t node, bool are_latches) const {
  std::vector<uint32_t> found;
  std::ranges::copy_if(predecessors_[node], std::back_inserter(found),
                       [&](uint32_t from) { return dominates(node, from) == are_latches; });
  return found;
}

// Inner loops come first, and the walk back from an outer latch steps over them by their headers.
void LoopNest::find_loops() {
  for (uint32_t header : order_ | std::views::reverse) {
    std::vector<uint32_t> open = latches_of(header);
    if (!open.empty()) loop_of_[header] = header;
    while (!open.empty()) {
      uint32_t node = open.back();
      open.pop_back();
      if (loop_of_[node] == ptx::kNoNode) {
        loop_of_[node] = header;
      } else {
        for (node = loop_of_[node]; outer_[node] != ptx::kNoNode;) node = outer_[node];
        if (node == header) continue;
        outer_[node] = header;
      }
      std::ranges::copy(predecessors_[node], std::back_inserter(open));
    }
  }
}

void LoopNest::find_frontiers() {
  for (uint32_t met : order_) {
    for (uint32_t node : predecessors_[met]) {
      for (; node != met && node != dominator_[met]; node = dominator_[node]) {
        Frontier& frontier = frontiers_[node];
        if (!frontier.empty() && frontier.back() == met) break;
        if (frontier.size() == Frontier::static_capacity) frontier.pop_back();
        frontier.push_back(met);
      }
    }
  }
  for (uint32_t node : order_) {
    if (entries_of(node).size() > 1) frontiers_[node] = {node};
  }
}

bool LoopNest::is_in_loop(uint32_t node, uint32_t header) const {
  uint32_t loop = loop_of_[node];
  while (loop != ptx::kNoNode && loop != header) loop = outer_[loop];
  return loop != ptx::kNoNode;
}

uint32_t LoopNest::start_of_paths_to(uint32_t node) const {
  uint32_t start = dominator_[node];
  for (uint32_t loop = loop_of_[start]; loop != ptx::kNoNode && !is_in_loop(node, loop); loop = outer_[loop])
    start = loop;
  return start;
}

}  // namespace warpglass::sim
