#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/report/locks.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

using report::LockKind;

/// Who holds one lock and who waits for it, with the sums and spans of its past.
class LockRecord {
 public:
  struct Party {
    uint64_t thread = 0;
    uint32_t instruction = 0;
    uint32_t barriers = 0;
    events::Cycle requested = 0;
    events::Cycle latest = 0;  ///< A holder's acquisition, or a waiter's last attempt.
    uint64_t failed_attempts = 0;
    uint64_t acquisitions_before = 0;
    uint32_t holds_ended = 0;  ///< By a waiter's last attempt: all, and those of its own block.
    uint32_t block_holds_ended = 0;
    uint32_t slot = 0;  ///< As in SyncEvent::thread_slot.
  };

  explicit LockRecord(const events::LaunchInfo& launch) : launch_(launch) {}

  /// The event's thread, as one that got what it wanted at once.
  static Party party_of(const events::SyncEvent& event) {
    return {.thread = event.thread,
            .instruction = event.instruction,
            .barriers = event.barriers,
            .requested = event.time,
            .latest = event.time,
            .slot = event.thread_slot};
  }

  uint64_t acquisitions() const { return totals_.acquisitions; }
  const std::vector<Party>& holders() const { return holders_; }
  std::vector<Party> waiters(events::Cycle since) const;
  uint32_t first_site() const { return first_site_; }  ///< Of its first acquisition.
  bool was_released() const { return was_released_; }

  /// The holder that is this thread; with `or_its_block`, else one of the same block.
  std::optional<size_t> holder_for(uint64_t thread, bool or_its_block) const;
  bool is_same_warp(uint64_t a, uint64_t b) const;

  /// A ticket's wait began when it was drawn.
  void fail(const events::SyncEvent& event, std::optional<events::Cycle> requested = {});
  /// A waiter's skipped attempts. They are shared out among the holders since its last attempt.
  void fail_in_bulk(const events::SyncEvent& event);
  void acquire(const events::SyncEvent& event, std::optional<events::Cycle> requested = {});
  void release(const events::SyncEvent& event, size_t holder, uint64_t& spans_left);
  void steal(const events::SyncEvent& event, uint64_t& spans_left);

  /// A whole hold, which has been recognised only at the event that ends it.
  void add_hold(Party holder, const events::SyncEvent& event, uint64_t& spans_left);
  /// What seemed to be holds were none.
  void forget();

  /// Ends the holds that remain, and gives up its totals. The lock's name and kind are left to the caller.
  report::Lock finish(events::Cycle end, std::span<const Party> still_waiting, uint64_t& spans_left);

  /// For the words of warpglass/lock.cuh, which say what address they stand for.
  struct Conflicts {
    bool is_virtual = false;
    uint64_t same_address = 0;
    uint64_t other_address = 0;
  };
  const Conflicts& conflicts() const { return conflicts_; }

 private:
  events::Cycle advance_to(events::Cycle time) { return now_ = std::max(now_, time); }
  void end_hold(size_t holder, events::Cycle time, bool is_stolen, uint64_t& spans_left);
  void count_in_queue(const Party& waiter);
  bool count_failure(const events::SyncEvent& event, Party& waiter);
  uint64_t& contenders_like(uint64_t thread, uint32_t slot);
  void begin_hold(const Party& holder);
  void count_conflict(const events::SyncEvent& event);

  const events::LaunchInfo& launch_;
  report::Lock totals_;
  Conflicts conflicts_;
  std::vector<Party> holders_;
  boost::unordered_flat_map<uint32_t, Party>
      waiters_;  ///< By resident lane, so that waiters that give up do not pile up.
  boost::unordered_flat_map<uint64_t, uint32_t> holds_by_block_;  ///< Ended, while any thread waited.
  uint32_t holds_ended_ = 0;
  std::vector<int32_t> queue_changes_;  ///< At each acquisition.
  uint64_t queued_ = 0;
  uint64_t holders_block_start_ = 0;  ///< Of the latest holder.
  uint32_t holder_slot_ = 0;
  uint32_t first_site_ = 0;
  events::Cycle now_ = 0;
  bool was_released_ = false;
};

}  // namespace warpglass::analysis
