#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "core/analysis/locks/lock_id.h"
#include "core/report/report.h"

namespace warpglass::analysis {

/// The order in which threads take locks. A cycle in it is a deadlock that another schedule would meet.
class LockOrder {
 public:
  using Times = std::set<events::Cycle>;

  explicit LockOrder(const events::LaunchInfo& launch) : launch_(launch) {}

  /// A thread that holds `held` has taken another lock, for which it would have waited for ever.
  void add(std::span<const LockId> held, const LockId& taken, const events::SyncEvent& event);

  /// At most one, for a cycle among the words that turned out to be locks. `releases` are the times at which
  /// hand-made barriers and flags let threads go on.
  std::vector<report::Finding> findings(const std::function<bool(const LockId&)>& is_lock,
                                        const Times& releases) const;

 private:
  struct Edge {
    uint64_t thread = 0;  ///< These four are of its first occurrence.
    uint32_t instruction = 0;
    uint32_t barriers = 0;
    events::Cycle first_time = 0;
    events::Cycle last_time = 0;
    bool has_other_threads = false;
    bool has_other_phases = false;  ///< Other blocks, or the same one past a barrier.
    std::vector<LockId> gates;      ///< Other locks that were held every time.
  };
  using Edges = std::map<std::pair<LockId, LockId>, Edge>;
  using Cycle = std::vector<Edges::const_iterator>;

  bool can_deadlock(const Cycle& cycle, const Times& releases) const;
  Cycle find_cycle(const std::function<bool(const LockId&)>& is_lock, const Times& releases) const;

  const events::LaunchInfo& launch_;
  Edges edges_;
};

}  // namespace warpglass::analysis
