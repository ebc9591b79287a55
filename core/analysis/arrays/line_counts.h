#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// The sectors requested and missed at one cache, along each buffer. A cell is a power of two of lines.
class LineCounts {
 public:
  struct Count {
    uint64_t sectors = 0;
    uint64_t missed = 0;
  };

  struct Strip {
    events::LineId first_line = 0;
    unsigned shift = 0;
    std::vector<Count> cells;
  };

  explicit LineCounts(const events::LaunchInfo& launch);

  void add(const events::SmBatch& batch);

  void add(const events::L2Access& access) {
    if (access.space == events::Space::global) add(strips_[access.buffer], access);
  }

  void merge(const LineCounts& other);

  const Strip& strip_of(size_t buffer) const { return strips_[buffer]; }

 private:
  static void add(Strip& strip, const events::LineAccess& access) {
    const uint32_t line = access.line - strip.first_line;
    if (line >> strip.shift >= strip.cells.size()) [[unlikely]]
      make_room(strip, line, strip.shift);
    Count& count = strip.cells[line >> strip.shift];
    count.sectors += std::popcount(access.sectors);
    count.missed += std::popcount(access.missed);
  }

  /// The size of an `auto` buffer is not known until the launch ends, so cells widen as it goes on.
  [[gnu::noinline]] static void make_room(Strip& strip, uint64_t line, unsigned min_shift);

  std::vector<Strip> strips_;
};

}  // namespace warpglass::analysis
