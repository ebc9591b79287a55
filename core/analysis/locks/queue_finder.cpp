#include "core/analysis/locks/queue_finder.h"

#include <algorithm>

#include "core/analysis/locks/lock_id.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxQueues = 1 << 14;
constexpr size_t kMaxFlags = 1 << 18;

}  // namespace

void QueueFinder::enter(const events::SyncEvent& event, Entrant& entrant) {
  if (entrant.place != 0 && !entrant.is_in) queues_.at(entrant.tail).is_refuted = true;
  entrant = {};
  if (queues_.size() >= kMaxQueues && !queues_.contains(event.word)) return;
  Queue& queue = queues_.try_emplace(event.word, Queue{.empty_value = event.before}).first->second;
  if (queue.is_refuted) return;
  const bool finds_empty = queue.entered == 0 || (event.kind == events::SyncEvent::Kind::exchange &&
                                                  event.before == queue.empty_value);
  entrant = {LockRecord::party_of(event), event.word, ++queue.entered, finds_empty};
  entrant.party.acquisitions_before = queue.served;
  queue.served += finds_empty ? 1 : 0;
}

void QueueFinder::record(Queue& queue, const Write& exit) {
  if (exit.by.place <= queue.last_recorded) return;
  if (!queue.record) queue.record = std::make_unique<LockRecord>(launch_);
  queue.record->add_hold(exit.by.party, exit.event, spans_left_);
  queue.last_recorded = exit.by.place;
}

void QueueFinder::note_read(const events::SyncEvent& event, Entrant& entrant) {
  const auto write = event.is_skipped ? writes_.end() : writes_.find(event.word);
  if (write == writes_.end() || write->second.by.tail != entrant.tail ||
      write->second.by.place + 1 != entrant.place) {
    if (!entrant.is_in) entrant.party.failed_attempts += event.repeats;
    return;
  }
  // A barrier, or a scan's look-back, has threads that signal before their own turn.
  Queue& queue = queues_.at(entrant.tail);
  queue.is_refuted |= !write->second.by.is_in;
  if (queue.is_refuted) return;
  record(queue, write->second);
  ++queue.handovers;
  queue.served += entrant.is_in ? 0 : 1;
  entrant.is_in = entrant.was_let_in = true;
  entrant.party.latest = std::max(event.time, write->second.event.time);
  if (tails_.size() < kMaxFlags) tails_[event.word] = entrant.tail;
  writes_.erase(write);
}

void QueueFinder::note_write(const events::SyncEvent& event, const Entrant& entrant, Queue& queue) {
  if (event.word == entrant.tail) {
    // The last in a linked queue leaves by emptying it.
    if (entrant.is_in && event.after == queue.empty_value) record(queue, {entrant, event});
    return;
  }
  if (writes_.size() >= kMaxFlags) writes_.clear();
  writes_[event.word] = {entrant, event};
  const bool is_last = entrant.is_in && entrant.place == queue.entered;
  if (is_last && (!queue.last_exit || queue.last_exit->by.place != entrant.place))
    queue.last_exit = std::make_unique<Write>(Write{entrant, event});
}

void QueueFinder::observe(const events::SyncEvent& event) {
  using enum events::SyncEvent::Kind;
  if (event.changes() && event.is_tested && (event.kind == add || event.kind == exchange))
    return enter(event, entrants_[event.thread_slot]);
  if (queues_.empty()) return;
  Entrant& entrant = entrants_[event.thread_slot];
  const bool is_entrant = entrant.place != 0 && entrant.party.thread == event.thread;
  if (!event.changes()) {
    if (is_entrant && !entrant.was_let_in && event.can_spin && event.word != entrant.tail)
      note_read(event, entrant);
  } else if (Queue* queue = is_entrant ? &queues_.at(entrant.tail) : nullptr;
             queue != nullptr && !queue->is_refuted) {
    note_write(event, entrant, *queue);
  } else {
    writes_.erase(event.word);
  }
}

std::vector<QueueFinder::Found> QueueFinder::finish() {
  std::vector<Found> found;
  for (auto& [tail, queue] : queues_) {
    queue.is_refuted |= queue.handovers == 0 || queue.served != queue.entered;
    if (queue.is_refuted) continue;
    if (queue.last_exit) record(queue, *queue.last_exit);
    found.push_back({tail, queue.record.get()});
  }
  return found;
}

std::optional<events::Word> QueueFinder::tail_behind(events::Word flag) const {
  const auto found = tails_.find(flag);
  return found != tails_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace warpglass::analysis
