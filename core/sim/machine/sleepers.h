#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <vector>

#include "core/sim/machine/context.h"

namespace warpglass::sim {

/// Call it when the running lanes have finished an iteration of a tight spin and no other lanes of the warp
/// can run. Puts the warp to sleep if that is likely to save time, and returns whether it did.
bool try_to_sleep(Context& context, const Op& branch, const Op* loop_start);

/// Warps that sleep until a word that they poll changes. The polls that they skip are still reported, at
/// the rate at which they were spinning. Used only between epochs.
class Sleepers {
 public:
  explicit Sleepers(const Grid& grid) : grid_(grid) {}

  /// Wakes those whose words Grid::sync_events change, and adds their skipped polls before the change.
  void wake_on_changes();

  /// Takes over the warps that went to sleep in this epoch, unless their words have already changed.
  void admit(SmUnits& sm);

  /// Reports the polls of all that still sleep, up to `time`.
  void report_all(events::Cycle time);

  uint64_t skipped_requests() const { return skipped_requests_; }

 private:
  struct Sleeper {
    SmUnits* sm;
    Warp* warp;
  };

  void report_skipped(Warp& warp, events::Cycle until);

  const Grid& grid_;
  std::map<uint32_t, Sleeper> by_thread_slot_;
  boost::unordered_flat_map<events::Word, std::vector<uint32_t>> seats_by_word_;
  uint64_t skipped_requests_ = 0;
};

}  // namespace warpglass::sim
