#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/sim/events/launch_info.h"
#include "core/sim/events/prefetch.h"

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
    uint64_t lines = 0;  ///< That the cells cover.

    Count& at(events::LineId id) {
      const uint32_t line = id - first_line;
      if (line >= lines) [[unlikely]]
        make_room(*this, line, shift);
      return cells[line >> shift];
    }

    void prefetch(events::LineId id) const {
      if (const size_t cell = (id - first_line) >> shift; cell < cells.size())
        events::fetch_ahead(&cells[cell]);
    }
  };

  explicit LineCounts(const events::LaunchInfo& launch);

  /// For other memory than a buffer it is one that nobody reads, which spares the caller a branch.
  Strip& strip_for(const events::Requester& who) {
    return who.space == events::Space::global ? strips_[who.buffer] : elsewhere_;
  }

  void add(const events::L2Access& access) {
    Count& count = strip_for(access).at(access.line);
    count.sectors += std::popcount(access.sectors);
    count.missed += std::popcount(access.missed);
  }

  void merge(const LineCounts& other);

  const Strip& strip_of(size_t buffer) const { return strips_[buffer]; }

 private:
  /// The size of an `auto` buffer is not known until the launch ends, so cells widen as it goes on.
  [[gnu::noinline]] static void make_room(Strip& strip, uint64_t line, unsigned min_shift);

  std::vector<Strip> strips_;
  Strip elsewhere_{.shift = 31};
};

}  // namespace warpglass::analysis
