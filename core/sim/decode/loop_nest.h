#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <vector>

#include "core/ptx/control_flow.h"

namespace warpglass::sim {

/// The dominators and natural loops of a graph that starts at node 0. A loop is named by its header.
class LoopNest {
 public:
  /// Two nodes are enough to tell one from several.
  using Frontier = boost::container::static_vector<uint32_t, 2>;

  explicit LoopNest(const ptx::Graph& edges);

  /// The nodes that can be reached, in reverse postorder.
  const std::vector<uint32_t>& order() const { return order_; }
  const std::vector<uint32_t>& predecessors_of(uint32_t node) const { return predecessors_[node]; }
  std::vector<uint32_t> entries_of(uint32_t node) const { return predecessors_of(node, false); }
  std::vector<uint32_t> latches_of(uint32_t node) const { return predecessors_of(node, true); }

  uint32_t innermost_loop(uint32_t node) const { return loop_of_[node]; }
  /// As `innermost_loop`, but for a header the loop outside its own.
  uint32_t loop_around(uint32_t node) const { return loop_of_[node] == node ? outer_[node] : loop_of_[node]; }
  bool is_in_loop(uint32_t node, uint32_t header) const;

  /// The node's immediate dominator or, if that is in loops which the node is not, the outermost's header.
  uint32_t start_of_paths_to(uint32_t node) const;

  /// Where paths through the node first meet others: the node itself if it is a merge.
  const Frontier& frontier_of(uint32_t node) const { return frontiers_[node]; }

 private:
  bool dominates(uint32_t above, uint32_t node) const {
    return preorder_[node] - preorder_[above] < subtree_size_[above];
  }

  std::vector<uint32_t> predecessors_of(uint32_t node, bool are_latches) const;
  void number_dominator_tree();
  void find_loops();
  void find_frontiers();

  std::vector<uint32_t> order_;
  std::vector<uint32_t> dominator_;
  ptx::Graph predecessors_;
  std::vector<uint32_t> preorder_;
  std::vector<uint32_t> subtree_size_;
  std::vector<uint32_t> loop_of_;
  std::vector<uint32_t> outer_;  ///< For each header.
  std::vector<Frontier> frontiers_;
};

}  // namespace warpglass::sim
