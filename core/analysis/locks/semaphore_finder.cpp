#include "core/analysis/locks/semaphore_finder.h"

#include <algorithm>

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxCounters = 1 << 14;
constexpr size_t kMaxMoves = 1 << 17;

/// Events do not give their width, so values that fit in 32 bits are taken to have that many.
int64_t as_signed(uint64_t value, const events::SyncEvent& event) {
  return (event.before | event.after) >> 32 == 0 ? static_cast<int32_t>(value) : static_cast<int64_t>(value);
}

int64_t step_of(const events::SyncEvent& event) { return as_signed(event.after - event.before, event); }

}  // namespace

SemaphoreFinder::Pursuit& SemaphoreFinder::pursuit_of(const LockRecord::Party& party,
                                                      std::optional<events::Word> word) {
  Pursuit& pursuit = (word ? pursuits_ : guarded_pursuits_)[party.slot];
  if (pursuit.attempts == 0 || pursuit.party.thread != party.thread || pursuit.word != word) {
    pursuit = {party, word};
    pursuit.party.failed_attempts = 0;
    const auto counter = counters_.find(word.value_or(last_guarded_));
    const bool has_record = counter != counters_.end() && counter->second.record;
    pursuit.party.acquisitions_before = has_record ? counter->second.record->acquisitions() : 0;
  }
  return pursuit;
}

// Each hold of the guard in which the thread did not get in was a failed attempt too.
void SemaphoreFinder::note_guard(const LockRecord::Party& holder) {
  Pursuit& pursuit = pursuit_of(holder, std::nullopt);
  pursuit.party.failed_attempts += holder.failed_attempts + (pursuit.attempts++ != 0 ? 1 : 0);
}

// A thread's first load only finds out what to swap, unless another follows.
void SemaphoreFinder::note_poll(const events::SyncEvent& event, const Counter& counter) {
  if (!counter.is_shared || counter.guard || (counter.moves == 0 && !event.is_skipped)) return;
  Pursuit& pursuit = pursuit_of(LockRecord::party_of(event), event.word);
  const bool is_first_load = pursuit.attempts++ == 0 && event.kind == events::SyncEvent::Kind::load;
  if (!is_first_load) pursuit.party.failed_attempts += event.repeats;
}

bool SemaphoreFinder::move(const events::SyncEvent& event, Counter& counter, std::optional<LockId> guard) {
  using enum events::SyncEvent::Kind;
  const int64_t step = step_of(event);
  if (event.kind == store ? !guard || step > 0 : event.kind != compare_and_swap && event.kind != add)
    return false;
  if (event.kind == store) {
    counter.guard = guard;
    if (counter.record) last_guarded_ = event.word;
  }
  const bool is_refused =
      event.kind == add && (counter.exclusive_moves != 0 || as_signed(event.after, event) < 0);
  Pursuit& pursuit =
      pursuit_of(LockRecord::party_of(event), event.kind == store ? std::nullopt : std::optional(event.word));
  Move made{pursuit.party, event.before, step, is_refused, pursuit.attempts > 1};
  made.party.instruction = event.instruction;
  made.party.barriers = event.barriers;
  made.party.latest = event.time;
  if (made.party.failed_attempts == 0) made.party.requested = event.time;
  pursuit.party.failed_attempts += is_refused ? 1 : 0;
  pursuit.attempts = is_refused ? pursuit.attempts + 1 : 0;

  counter.is_shared |= counter.moves++ != 0;
  counter.exclusive_moves += made.is_exclusive() ? 1 : 0;
  moves_.try_emplace({event.word, event.thread_slot}, made);
  return true;
}

// A swap that takes back a swap is how lock-free code pops what it pushed.
bool SemaphoreFinder::undo(const events::SyncEvent& event, Counter& counter, const Move& made) {
  const bool restores = made.is_exclusive() && event.after == made.before;
  const bool pops = event.kind == events::SyncEvent::Kind::compare_and_swap && !made.is_exclusive();
  if (made.party.thread != event.thread || pops || (!restores && step_of(event) != -made.step)) return false;
  --counter.moves;
  counter.exclusive_moves -= made.is_exclusive() ? 1 : 0;
  if (made.is_refused) return true;
  if (!counter.record) counter.record = std::make_unique<LockRecord>(launch_);
  counter.record->add_hold(made.party, event, spans_left_);
  // Data under a lock may also come back to its value, but no thread takes the lock again and again for that.
  counter.was_awaited |= counter.guard ? made.was_retried : made.party.failed_attempts != 0;
  (made.is_exclusive() ? counter.has_writers : counter.has_readers) = true;
  (counter.guard ? guarded_pursuits_ : pursuits_)[event.thread_slot].attempts = 0;
  return true;
}

// Most words that threads only ever add to are counters.
void SemaphoreFinder::make_room() {
  for (const bool spares_recorded : {true, false}) {
    if (moves_.size() < kMaxMoves / 2) return;
    for (auto& [word, counter] : counters_) counter.is_refuted |= !spares_recorded || !counter.record;
    boost::unordered::erase_if(moves_,
                               [&](const auto& entry) { return counters_.at(entry.first.first).is_refuted; });
  }
}

void SemaphoreFinder::observe(const events::SyncEvent& event, std::optional<LockId> guard) {
  auto entry = counters_.find(event.word);
  if (entry == counters_.end()) {
    const bool may_move = event.kind != events::SyncEvent::Kind::store ? event.is_tested : guard.has_value();
    if (!event.changes() || !may_move || counters_.size() >= kMaxCounters) return;
    entry = counters_.try_emplace(event.word).first;
  }
  Counter& counter = entry->second;
  if (counter.is_refuted) return;
  if (!event.changes()) {
    if (event.can_spin) note_poll(event, counter);
    return;
  }
  const auto made = moves_.find({event.word, event.thread_slot});
  if (made == moves_.end()) {
    counter.is_refuted = !move(event, counter, guard);
  } else {
    counter.is_refuted = !undo(event, counter, made->second);
    moves_.erase(made);
  }
  if (counter.is_refuted) counter.record.reset();
  if (moves_.size() >= kMaxMoves) make_room();
}

std::vector<SemaphoreFinder::Found> SemaphoreFinder::found() const {
  std::vector<Found> all;
  for (const auto& [word, counter] : counters_) {
    if (counter.is_refuted || !counter.record || counter.moves != 0) continue;
    if (!counter.was_awaited || (!counter.is_shared && !counter.guard)) continue;
    const bool has_both = counter.has_readers && counter.has_writers && !counter.guard;
    all.push_back({word, has_both ? LockKind::reader_writer : LockKind::semaphore, counter.record.get(),
                   counter.guard});
  }
  return all;
}

}  // namespace warpglass::analysis
