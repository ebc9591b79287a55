#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/analysis/locks/by_slot.h"
#include "core/analysis/locks/lock_id.h"
#include "core/analysis/locks/lock_order.h"
#include "core/analysis/locks/lock_record.h"
#include "core/analysis/locks/queue_finder.h"
#include "core/analysis/locks/semaphore_finder.h"
#include "core/analysis/locks/signal_finder.h"
#include "core/report/report.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// A lock that was held when its launch stopped.
struct HeldLock {
  std::string name;  ///< "locks+4"
  std::vector<LockRecord::Party> holders;
  std::vector<LockRecord::Party> waiters;
};

/// Finds locks by how words behave. A word or a bit is one if an atomic takes it from a free value and the
/// same thread, or its block, puts that value back; or if a thread draws a number, waits for the word to show
/// it, and then moves it on. Any other change by a non-holder shows that it is not a lock. Semaphores, queue
/// locks and other waits have finders of their own, which this one feeds.
class LockFinder {
 public:
  LockFinder(const events::LaunchInfo& launch, uint64_t max_spans)
      : launch_(launch),
        max_spans_(max_spans),
        spans_left_(max_spans),
        semaphores_(launch, max_spans),
        queues_(launch, max_spans),
        signals_(launch, max_spans),
        order_(launch) {}

  void observe(const events::SyncEvent& event);

  /// Threads count as waiting if they tried at or after `since`.
  std::vector<HeldLock> held_locks(events::Cycle since) const;

  /// With `waiting_since`, the launch hung, and a lock that was never released counts if it has waiters.
  void finish(events::Cycle end, std::optional<events::Cycle> waiting_since, report::Kernel& kernel);

  /// After `finish`: whether the word is a lock, or hands out a lock's tickets, passes it on or guards it.
  bool is_part_of_lock(events::Word word) const;
  /// After `finish`.
  std::vector<report::Finding> hazards() const;

 private:
  struct Candidate {
    LockRecord record;
    LockKind kind = LockKind::other;
    uint64_t free_value = 0;
    /// It changed hands without being released, as data does. Only a new value from a holder can redeem it.
    bool is_doubtful = false;
    bool was_signalled = false;  ///< Its holder has written another value to it.
    bool is_renewed = false;     ///< It has been released with a new value.

    /// Nothing has shown it to be a lock, and its values carry a message.
    bool is_signal() const { return !record.was_released() && was_signalled; }
  };

  struct Ticket {
    uint64_t thread = ~uint64_t{0};
    uint64_t number = 0;
    events::Cycle drawn_at = 0;
    events::Word dispenser;
  };

  /// What the successful swaps of one instruction have written.
  struct Marks {
    uint64_t first = 0;
    bool are_equal = true;
    bool set_low_bit = true;
  };

  struct Found {
    LockRecord* record = nullptr;
    LockKind kind = LockKind::other;
  };

  using HeldIds = boost::container::small_vector<LockId, 1>;

  bool observe_halves(const events::SyncEvent& event);
  bool observe_bits(const events::SyncEvent& event);
  bool observe_word(const events::SyncEvent& event, std::optional<uint8_t> bit = {});
  static bool is_failed_attempt(const events::SyncEvent& event, const Candidate& candidate);
  std::optional<bool> declaration_of(events::Word word) const;
  Candidate* start_candidate(const events::SyncEvent& event, const LockId& id, LockKind kind);
  bool follow_ticket(const events::SyncEvent& event, Candidate* candidate);
  const HeldIds& held_by(const events::SyncEvent& event);
  void acquire(const events::SyncEvent& event, const LockId& id, Candidate& candidate,
               std::optional<events::Cycle> requested = {});
  /// These are false if the change shows that the word is not a lock.
  bool follow_change(const events::SyncEvent& event, const LockId& id, Candidate& candidate);
  bool follow_change_while_free(const events::SyncEvent& event, const LockId& id, Candidate& candidate);
  bool follow_release(const events::SyncEvent& event, Candidate& candidate);
  bool follow_overwrite(const events::SyncEvent& event, const LockId& id, Candidate& candidate);
  bool renews(const events::SyncEvent& event, const Candidate& candidate) const;
  std::map<LockId, Found> choose_locks(std::optional<events::Cycle> waiting_since);

  const events::LaunchInfo& launch_;
  uint64_t max_spans_;
  uint64_t spans_left_;
  bool has_overflowed_ = false;
  boost::unordered_flat_map<LockId, std::unique_ptr<Candidate>> words_;  ///< Null once refuted.
  boost::unordered_flat_map<events::Word, events::Word> serving_words_;  ///< By dispenser.
  boost::unordered_flat_map<events::Word, int> packed_;     ///< Words of two halves, and the bits of each.
  boost::unordered_flat_map<events::Word, uint64_t> bits_;  ///< Those of each word that have been taken.
  boost::unordered_flat_map<uint32_t, Marks> marks_;        ///< By instruction.
  BySlot<Ticket> tickets_;
  BySlot<HeldIds> held_;
  uint64_t bits_never_released_ = 0;
  SemaphoreFinder semaphores_;
  QueueFinder queues_;
  SignalFinder signals_;
  LockOrder order_;
  std::set<LockId> reported_;
  std::set<events::Word> lock_words_;  ///< Of those, and their guards.
};

}  // namespace warpglass::analysis
