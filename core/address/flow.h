#pragma once

#include <cstdint>
#include <vector>

#include "core/ptx/control_flow.h"
#include "core/ptx/module.h"

namespace warpglass::address {

inline constexpr uint32_t kNone = ptx::kNoNode;

struct Block {
  uint32_t begin = 0;  ///< Its instructions, with `end` one past the last.
  uint32_t end = 0;
  std::vector<uint32_t> successors;  ///< For a guarded branch: its target, then the fall-through block.
  std::vector<uint32_t> predecessors;
  uint32_t dominator = kNone;
  uint32_t last_dominated = 0;  ///< It dominates the blocks from itself to this one.
  uint32_t loop = kNone;        ///< The innermost loop that contains it.
};

struct Loop {
  uint32_t header = 0;
  uint32_t parent = kNone;
  uint32_t height = 0;  ///< The depth of the loops nested inside it.
};

/// A function's reachable basic blocks and its natural loops. Block 0 is an empty entry. Blocks are in
/// preorder of the dominator tree, and in that order only an edge that closes a cycle leads backwards.
struct Flow {
  explicit Flow(const ptx::Function& function);

  bool dominates(uint32_t a, uint32_t b) const { return a <= b && b <= blocks[a].last_dominated; }
  bool contains(uint32_t loop, uint32_t block) const;
  bool is_header(uint32_t block) const;

  std::vector<Block> blocks;
  std::vector<Loop> loops;
};

}  // namespace warpglass::address
