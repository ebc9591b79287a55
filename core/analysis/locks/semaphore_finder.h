#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/analysis/locks/by_slot.h"
#include "core/analysis/locks/lock_id.h"
#include "core/analysis/locks/lock_record.h"

namespace warpglass::analysis {

/// Finds semaphores and reader-writer locks: words that each thread moves by some amount and later moves
/// back, while others wait. The moves are atomics, or plain stores under a lock that guards the word.
class SemaphoreFinder {
 public:
  struct Found {
    events::Word word;
    LockKind kind = LockKind::semaphore;
    LockRecord* record = nullptr;
    std::optional<LockId> guard;
  };

  SemaphoreFinder(const events::LaunchInfo& launch, uint64_t max_spans)
      : launch_(launch), spans_left_(max_spans) {}

  /// `guard` is the innermost lock that the thread holds. It matters only for a store.
  void observe(const events::SyncEvent& event, std::optional<LockId> guard);
  /// A thread has taken a lock, perhaps to try a semaphore behind it.
  void note_guard(const LockRecord::Party& holder);

  std::vector<Found> found() const;

 private:
  struct Counter {
    std::unique_ptr<LockRecord> record;  ///< Made when it is first moved back.
    std::optional<LockId> guard;
    uint32_t moves = 0;  ///< Those not yet undone.
    uint32_t exclusive_moves = 0;
    bool is_shared = false;  ///< Several moves have been outstanding at once.
    bool was_awaited = false;
    bool has_readers = false;
    bool has_writers = false;
    bool is_refuted = false;
  };

  struct Move {
    LockRecord::Party party;
    uint64_t before = 0;
    int64_t step = 0;
    bool is_refused = false;  ///< The thread will back out, and has not got in.
    bool was_retried = false;

    bool is_exclusive() const { return !is_refused && step != 1 && step != -1; }
  };

  /// A thread's attempts since it last got in or left.
  struct Pursuit {
    LockRecord::Party party;
    std::optional<events::Word> word;  ///< None while it goes through guards.
    uint32_t attempts = 0;
  };

  Pursuit& pursuit_of(const LockRecord::Party& party, std::optional<events::Word> word);
  void note_poll(const events::SyncEvent& event, const Counter& counter);
  bool move(const events::SyncEvent& event, Counter& counter, std::optional<LockId> guard);
  bool undo(const events::SyncEvent& event, Counter& counter, const Move& made);
  void make_room();

  const events::LaunchInfo& launch_;
  uint64_t spans_left_;
  events::Word last_guarded_;  ///< What a thread at a guard is presumably after.
  boost::unordered_flat_map<events::Word, Counter> counters_;
  boost::unordered_flat_map<std::pair<events::Word, uint32_t>, Move> moves_;  ///< By word and thread slot.
  BySlot<Pursuit> pursuits_;
  BySlot<Pursuit> guarded_pursuits_;
};

}  // namespace warpglass::analysis
