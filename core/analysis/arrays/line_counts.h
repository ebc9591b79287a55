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

  /// It is updated at every access, so counts gather in 16 bits each, which stay in the host's cache.
  class Strip {
   public:
    Strip(events::LineId first_line, unsigned shift) : first_line_(first_line), shift_(shift) {}

    void add(const events::LineAccess& access) {
      const uint32_t line = access.line - first_line_;
      if (line >= lines_) [[unlikely]]
        make_room(line, shift_);
      uint32_t& recent = recent_[line >> shift_];
      recent += std::popcount(access.sectors) + (std::popcount(access.missed) << kMissedShift);
      if ((recent & kFull) != 0) [[unlikely]]
        carry(line >> shift_);
    }

    void merge(const Strip& other);

    uint64_t cell_bytes() const { return uint64_t{kLineBytes} << shift_; }
    Count at(size_t cell) const;

   private:
    static constexpr unsigned kMissedShift = 16;
    static constexpr uint32_t kFull = 0x80008000;

    /// The size of an `auto` buffer is not known until the launch ends, so cells widen as it goes on.
    [[gnu::noinline]] void make_room(uint64_t line, unsigned min_shift);
    [[gnu::noinline]] void carry(size_t cell);
    void add_cells(const Strip& from);

    events::LineId first_line_;
    unsigned shift_;
    uint64_t lines_ = 0;  ///< That the cells cover.
    std::vector<uint32_t> recent_;
    std::vector<Count> earlier_;
  };

  explicit LineCounts(const events::LaunchInfo& launch);

  /// For other memory than a buffer it is one that nobody reads, which spares the caller a branch.
  Strip& strip_for(const events::Requester& who) {
    return who.space == events::Space::global ? strips_[who.buffer] : elsewhere_;
  }

  void merge(const LineCounts& other);

  const Strip& strip_of(size_t buffer) const { return strips_[buffer]; }

 private:
  std::vector<Strip> strips_;
  Strip elsewhere_{0, 31};
};

}  // namespace warpglass::analysis
