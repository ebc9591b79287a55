#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "core/predict/explore/locator.h"
#include "core/report/replay/block_steps.h"

namespace warpglass::explore {

/// Follows which lines of the arrays one cache holds, and keeps their stays from some moment on.
class StayTracker {
 public:
  /// The locator must outlive it.
  StayTracker(const Locator& locator, const events::Cache& cache)
      : locator_(locator), sets_per_partition_(cache.sets / cache.partitions) {}

  /// For what the cache holds as the launch starts.
  void hold(events::LineId line, uint32_t partition, events::Cycle since = 0);
  void add(std::span<const cache::Allocation> allocations);

  /// Until this is called, a stay is forgotten when it ends.
  void start_keeping() { is_keeping_ = true; }
  /// Ignores all later allocations.
  void stop_at(events::Cycle time) { known_until_ = std::min(known_until_, time); }

  events::Cycle known_until() const { return known_until_; }
  std::vector<report::Stay> finish();

 private:
  struct Held {
    events::Cycle since = 0;
    uint8_t partitions = 0;  ///< A bit for each that has the line.
  };

  void keep(events::LineId line, report::Cycles cycles);

  const Locator& locator_;
  uint32_t sets_per_partition_;
  boost::unordered_flat_map<events::LineId, Held> held_;
  std::vector<report::Stay> stays_;
  bool is_keeping_ = false;
  events::Cycle known_until_ = UINT64_MAX;
};

}  // namespace warpglass::explore
