#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "core/report/report.h"
#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// The distinct sectors that each pair among a few blocks, or warps, both touch.
class Overlap {
 public:
  static constexpr size_t kMaxMembers = 256;

  /// What one member has touched. Different members may be added to from different threads.
  class alignas(64) Footprint {
   public:
    explicit Footprint(size_t max_lines) : max_lines_(max_lines) {}

    void add(events::LineId line, events::SectorMask sectors) {
      if (sectors == 0) return;
      pending_.push_back({line, sectors});
      if (pending_.size() == kMaxPending) settle();
    }

   private:
    friend class Overlap;

    /// Between an SM's turns the table leaves the host's cache, so it is added to in bursts.
    static constexpr size_t kMaxPending = 2048;
    struct Touched {
      events::LineId line;
      uint32_t sectors;
    };

    void settle();

    std::vector<Touched> pending_;
    boost::unordered_flat_map<uint32_t, uint64_t> runs_;  ///< The sectors of each 16 lines.
    size_t lines_ = 0;
    size_t max_lines_;
    bool is_cut_ = false;
  };

  /// The members' indices, ascending.
  explicit Overlap(std::vector<uint64_t> members);

  /// Null for one that is not a member.
  Footprint* footprint_of(uint64_t member);

  const std::vector<uint64_t>& members() const { return members_; }
  bool has_touched(uint64_t member) const;
  bool is_cut();
  std::vector<report::SharedSectors> pairs();

 private:
  std::vector<uint64_t> members_;
  std::vector<Footprint> footprints_;
};

/// Up to 256 blocks at the grid's corner, as square as the grid allows, so that each has its neighbours.
std::vector<uint64_t> corner_blocks(const Dim3& grid);

}  // namespace warpglass::analysis
