#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/sim/events/relayout.h"
#include "core/sim/program.h"

namespace warpglass::sim {

/// What what-ifs change in how a launch runs. The data stays where the kernel puts it, so its results are the
/// same; only the requests that the caches and the analyses see are changed.
struct Changes {
  struct Padding {
    uint32_t row_bytes = 0;
    uint32_t extra_bytes = 0;
  };

  std::map<uint32_t, events::Relayout> buffers;
  std::set<uint32_t> in_registers;                ///< Buffers whose accesses make no requests.
  std::map<std::string, Padding> padded_arrays;   ///< Of shared memory.
  std::function<uint64_t(uint64_t)> block_order;  ///< The block that starts in each turn, if not in order.

  std::vector<events::Relayout> shared;  ///< `change` makes these from `padded_arrays`.
};

/// Has the program run with the changes.
void change(Program& program, Changes changes);

inline uint64_t block_in_turn(const Program& program, uint64_t turn) {
  return program.changes && program.changes->block_order ? program.changes->block_order(turn) : turn;
}

}  // namespace warpglass::sim
