#pragma once

#include <cstdint>
#include <string>

#include "core/report/replay/query.h"
#include "core/report/report.h"

// What a choice of sets, or of a bar, stands for in a kernel that has sets, or reuse distances.
namespace warpglass::report {

struct SetRange {
  uint64_t from = 0;
  uint64_t to = 0;  ///< Excluded.

  bool contains(uint64_t set) const { return set >= from && set < to; }
};

/// The one set that is chosen, or else its whole group.
SetRange sets_of(const Kernel& kernel, ChosenSets chosen);

std::string sets_label(const Kernel& kernel, ChosenSets chosen);  ///< "L2 sets 4 to 7"
std::string bin_label(const Kernel& kernel, ChosenBin bin);       ///< "L1 distance 8 to 9"

}  // namespace warpglass::report
