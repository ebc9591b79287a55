#pragma once

#include <cstdint>
#include <vector>

#include "core/exec/decode/draft.h"
#include "core/ptx/control_flow.h"

namespace warpglass::exec {

/// One function's blocks, numbered from 0, with a last node for its end.
class FunctionGraph {
 public:
  FunctionGraph(Draft& draft, const Function& function);

  uint32_t first() const { return first_; }  ///< Of its blocks, in the program.
  uint32_t end() const { return end_; }
  const ptx::Graph& edges() const { return edges_; }
  Draft::Block& block(uint32_t node) { return draft_.blocks[first_ + node]; }
  Op& last_op(uint32_t node) { return draft_.last_op(block(node)); }

 private:
  Draft& draft_;
  uint32_t first_;
  uint32_t end_;
  ptx::Graph edges_;
};

/// Each node's immediate post-dominator. A loop with no way out is given one, from its last block.
std::vector<uint32_t> post_dominators(const ptx::Graph& edges, uint32_t end);

}  // namespace warpglass::exec
