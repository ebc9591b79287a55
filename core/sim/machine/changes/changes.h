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

/// How what-ifs alter a launch. The data stays where the kernel puts it, so its results are the same; only
/// the requests that the caches and the analyses see change.
struct Changes {
  struct Padding {
    uint32_t row_bytes = 0;
    uint32_t extra_bytes = 0;
  };

  std::map<uint32_t, events::Relayout> buffers;
  std::set<uint32_t> in_registers;                ///< Buffers whose accesses make no requests.
  std::map<std::string, Padding> padded_arrays;   ///< Of shared memory.
  std::function<uint64_t(uint64_t)> block_order;  ///< Maps a dispatch index to a block, if set.

  std::vector<events::Relayout> shared;  ///< `change` makes these from `padded_arrays`.
};

/// Applies the changes to the program.
void change(Program& program, Changes changes);

inline uint64_t block_dispatched_at(const Program& program, uint64_t dispatch_index) {
  return program.changes && program.changes->block_order ? program.changes->block_order(dispatch_index)
                                                         : dispatch_index;
}

}  // namespace warpglass::sim
