#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/locks/by_slot.h"
#include "core/analysis/locks/lock_record.h"

namespace warpglass::analysis {

/// Finds array and linked queue locks. Threads take their places by an atomic on one word, the tail, and each
/// then waits on some other word until the thread before it writes that one.
class QueueFinder {
 public:
  struct Found {
    events::Word tail;
    LockRecord* record = nullptr;
  };

  QueueFinder(const events::LaunchInfo& launch, uint64_t max_spans)
      : launch_(launch), spans_left_(max_spans) {}

  void observe(const events::SyncEvent& event);

  /// Those in which every thread got its turn.
  std::vector<Found> finish();
  /// The tail of the queue whose turn has been passed on through this word.
  std::optional<events::Word> tail_behind(events::Word flag) const;

 private:
  struct Entrant {
    LockRecord::Party party;
    events::Word tail;
    uint64_t place = 0;  ///< From 1.
    bool is_in = false;
    bool was_let_in = false;  ///< By the thread before it, and not by finding the queue empty.
  };

  struct Write {
    Entrant by;
    events::SyncEvent event;
  };

  struct Queue {
    uint64_t empty_value = 0;
    uint64_t entered = 0;
    uint64_t served = 0;
    uint64_t handovers = 0;
    uint64_t last_recorded = 0;  ///< A place.
    bool is_refuted = false;
    std::unique_ptr<Write> last_exit;  ///< The first write of the last in line, which nobody may ever read.
    std::unique_ptr<LockRecord> record;
  };

  void enter(const events::SyncEvent& event, Entrant& entrant);
  void note_read(const events::SyncEvent& event, Entrant& entrant);
  void note_write(const events::SyncEvent& event, const Entrant& entrant, Queue& queue);
  void record(Queue& queue, const Write& exit);

  const events::LaunchInfo& launch_;
  uint64_t spans_left_;
  boost::unordered_flat_map<events::Word, Queue> queues_;  ///< By tail.
  boost::unordered_flat_map<events::Word, Write> writes_;  ///< The latest of each word, if an entrant's.
  boost::unordered_flat_map<events::Word, events::Word> tails_;  ///< By flag.
  BySlot<Entrant> entrants_;
};

}  // namespace warpglass::analysis
