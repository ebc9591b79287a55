#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/gpu_constants.h"
#include "core/report/kinds.h"
#include "core/report/replay/query.h"

namespace warpglass::report {

/// The lanes of a request, as byte offsets from its origin.
struct LanePattern {
  uint32_t mask = 0;
  std::array<int64_t, kWarpSize> offsets{};

  auto operator<=>(const LanePattern&) const = default;
};

/// One request of one warp.
struct Step {
  uint64_t cycle = 0;
  int64_t origin = 0;            ///< In bytes from the array's start.
  uint32_t pattern = 0;          ///< In BlockSteps::patterns.
  uint32_t barriers = 0;         ///< Those that the block has passed since its first request.
  uint32_t missed_lanes = 0;     ///< Those whose sector was not in L1.
  std::optional<uint16_t> line;  ///< In Kernel::lines.
  std::optional<uint8_t> array;  ///< In Kernel::arrays.
  Space space = Space::global;
  Operation operation = Operation::load;
  uint8_t warp = 0;
  uint8_t width = 0;    ///< Bytes per lane.
  uint16_t actual = 0;  ///< Sectors; wavefronts in shared memory.
  uint16_t missed = 0;  ///< Sectors, in L1.
};

/// Bytes of an array that a warp touches.
struct TouchedRun {
  uint8_t array = 0;
  uint8_t warp = 0;
  uint64_t from = 0;
  uint64_t to = 0;  ///< Excluded.

  auto operator<=>(const TouchedRun&) const = default;
};

/// The time for which a cache holds a line of an array, though perhaps not each of its sectors.
struct Stay {
  Cycles cycles;
  uint32_t line = 0;  ///< From the array's start.
  uint8_t array = 0;
};

/// What one block does, for the time cursor.
struct BlockSteps {
  /// A replay keeps this many steps, starting at a multiple of it.
  static constexpr uint64_t kPage = 1 << 17;

  ChosenSteps chosen;
  uint32_t sm = 0;
  bool is_alone = false;  ///< In a sampled launch, the block runs with no other.
  uint64_t count = 0;     ///< Of all its steps.
  std::vector<Step> steps;
  std::vector<LanePattern> patterns;

  std::vector<TouchedRun> runs;  ///< Over all its steps, unless `runs_cut`.
  bool runs_cut = false;
  std::vector<uint64_t> touched_bytes;  ///< Those that the runs cover, for each of Kernel::arrays.

  std::array<std::vector<Stay>, 2> stays;  ///< By CacheLevel, while `steps` last.
  uint64_t stays_known_until = UINT64_MAX;

  /// Null if that step is on another page.
  const Step* find(uint64_t step) const {
    return step - chosen.first < steps.size() ? &steps[step - chosen.first] : nullptr;
  }
};

}  // namespace warpglass::report
