#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/analysis/locks/lock_record.h"
#include "core/report/report.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// A lock that was held when its launch stopped.
struct HeldLock {
  std::string name;  ///< "locks+4"
  std::vector<LockRecord::Party> holders;
  std::vector<LockRecord::Party> waiters;
};

/// "locks+4", or "mutex+0 in block 3".
std::string name_of(const events::LaunchInfo& launch, events::Word word);

/// Finds locks by how words behave. A word is one if an atomic takes it from a free value and the same
/// thread, or its block, puts that value back; or if a thread draws a number, waits for the word to show
/// it, and then moves it on. Any other change by a non-holder shows that it is not a lock.
class LockFinder {
 public:
  LockFinder(const events::LaunchInfo& launch, uint64_t max_spans)
      : launch_(launch), spans_left_(max_spans) {}

  void observe(const events::SyncEvent& event);

  /// After `finish`: whether the word is a lock, or hands out a lock's tickets.
  bool is_part_of_lock(events::Word word) const;

  /// Threads count as waiting if they tried at or after `since`.
  std::vector<HeldLock> held_locks(events::Cycle since) const;

  /// With `waiting_since`, the launch hung, and a lock that was never released counts if it has waiters.
  void finish(events::Cycle end, std::optional<events::Cycle> waiting_since, report::Kernel& kernel);

 private:
  struct Candidate {
    LockRecord record;
    LockKind kind = LockKind::other;
    uint64_t free_value = 0;
    bool is_reported = false;
  };

  struct Ticket {
    uint64_t thread = ~uint64_t{0};
    uint64_t number = 0;
    events::Cycle drawn_at = 0;
    events::Word dispenser;
  };

  void observe_word(const events::SyncEvent& event);
  static bool is_failed_attempt(const events::SyncEvent& event, const Candidate& candidate);
  std::optional<bool> declaration_of(events::Word word) const;
  Candidate* start_candidate(const events::SyncEvent& event, LockKind kind);
  bool follow_ticket(const events::SyncEvent& event, Candidate* candidate);
  /// False if the change shows that the word is not a lock.
  bool follow_change(const events::SyncEvent& event, Candidate& candidate);

  const events::LaunchInfo& launch_;
  uint64_t spans_left_;
  bool has_overflowed_ = false;
  boost::unordered_flat_map<events::Word, std::unique_ptr<Candidate>> words_;  ///< Null once refuted.
  boost::unordered_flat_map<events::Word, events::Word> serving_words_;        ///< By dispenser.
  boost::unordered_flat_map<events::Word, int> packed_;  ///< Words of two halves, and the bits of each.
  std::vector<Ticket> tickets_;                          ///< By thread_slot.
};

}  // namespace warpglass::analysis
