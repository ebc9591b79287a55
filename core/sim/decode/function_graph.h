#pragma once

#include <cstdint>
#include <vector>

#include "core/ptx/control_flow.h"
#include "core/sim/decode/ir.h"

namespace warpglass::sim {

/// One function's blocks, numbered from 0, with a last node for its end.
class FunctionGraph {
 public:
  FunctionGraph(Ir& ir, const Function& function);

  uint32_t first() const { return first_; }  ///< The index of its first block in the program.
  uint32_t end() const { return end_; }
  const ptx::Graph& edges() const { return edges_; }
  Ir::Block& block(uint32_t node) { return ir_.blocks[first_ + node]; }
  IrOp& last_op(uint32_t node) { return ir_.last_op(block(node)); }

 private:
  Ir& ir_;
  uint32_t first_;
  uint32_t end_;
  ptx::Graph edges_;
};

/// Each node's immediate post-dominator. A loop with no way out is given one, from its last block.
std::vector<uint32_t> post_dominators(const ptx::Graph& edges, uint32_t end);

}  // namespace warpglass::sim
