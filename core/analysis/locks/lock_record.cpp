#include "core/analysis/locks/lock_record.h"

#include <algorithm>

namespace warpglass::analysis {
namespace {

/// The longest queue is looked for among this many of a lock's first acquisitions.
constexpr size_t kMaxQueueSamples = 1 << 20;

/// The top byte of a held word of warpglass/lock.cuh. The 24 bits below it tell addresses apart.
bool has_table_mark(uint64_t value) { return value >> 56 == 0xA5; }

}  // namespace

std::vector<LockRecord::Party> LockRecord::waiters(events::Cycle since) const {
  std::vector<Party> waiting;
  for (const auto& [thread_slot, waiter] : waiters_) {
    if (waiter.latest >= since) waiting.push_back(waiter);
  }
  std::ranges::sort(waiting, {}, &Party::thread);
  return waiting;
}

std::optional<size_t> LockRecord::holder_for(uint64_t thread, bool or_its_block) const {
  auto found = std::ranges::find(holders_, thread, &Party::thread);
  if (found == holders_.end() && or_its_block) {
    const auto block_of = [&](const Party& holder) { return holder.thread / launch_.threads_per_block; };
    found = std::ranges::find(holders_, thread / launch_.threads_per_block, block_of);
  }
  return found != holders_.end() ? std::optional<size_t>(found - holders_.begin()) : std::nullopt;
}

bool LockRecord::is_same_warp(uint64_t a, uint64_t b) const {
  const uint32_t threads = launch_.threads_per_block;
  return a / threads == b / threads && a % threads / kWarpSize == b % threads / kWarpSize;
}

void LockRecord::count_conflict(const events::SyncEvent& event) {
  if (!has_table_mark(event.before) || !has_table_mark(event.proposed)) return;
  (event.before >> 32 == event.proposed >> 32 ? conflicts_.same_address : conflicts_.other_address) +=
      event.repeats;
}

void LockRecord::fail(const events::SyncEvent& event, std::optional<events::Cycle> requested) {
  const auto [entry, is_new] = waiters_.try_emplace(event.thread_slot);
  Party& waiter = entry->second;
  if (is_new || waiter.thread != event.thread) {
    waiter = {.thread = event.thread,
              .requested = requested.value_or(event.time),
              .acquisitions_before = totals_.acquisitions};
  }
  if (count_failure(event, waiter)) contenders_like(event.thread, event.thread_slot) += event.repeats;
}

void LockRecord::fail_in_bulk(const events::SyncEvent& event) {
  const auto entry = waiters_.find(event.thread_slot);
  if (entry == waiters_.end() || entry->second.thread != event.thread) return;
  Party& waiter = entry->second;
  const Party before = waiter;
  if (!count_failure(event, waiter)) return;
  const uint32_t holds = waiter.holds_ended - before.holds_ended;
  if (holds == 0) {
    contenders_like(event.thread, event.thread_slot) += event.repeats;
    return;
  }
  const uint64_t nearby =
      uint64_t{event.repeats} * (waiter.block_holds_ended - before.block_holds_ended) / holds;
  totals_.contenders.same_block += nearby;
  totals_.contenders.other_block += event.repeats - nearby;
}

bool LockRecord::count_failure(const events::SyncEvent& event, Party& waiter) {
  waiter.instruction = event.instruction;
  waiter.latest = event.time;
  waiter.holds_ended = holds_ended_;
  const auto block = holds_by_block_.find(event.thread / launch_.threads_per_block);
  waiter.block_holds_ended = block != holds_by_block_.end() ? block->second : 0;
  // A holder that looks at its own lock has not failed, though it hangs if it goes on looking.
  if (std::ranges::find(holders_, event.thread, &Party::thread) != holders_.end()) return false;
  waiter.failed_attempts += event.repeats;
  totals_.failed_attempts += event.repeats;
  count_conflict(event);
  return true;
}

uint64_t& LockRecord::contenders_like(uint64_t thread, uint32_t slot) {
  report::Contenders& from = totals_.contenders;
  const bool is_in_block = thread - holders_block_start_ < launch_.threads_per_block;
  const bool is_in_warp = slot / kWarpSize == holder_slot_ / kWarpSize;
  return !is_in_block ? from.other_block : is_in_warp ? from.same_warp : from.same_block;
}

// It was in the queue before each acquisition since its first attempt, its own included.
void LockRecord::count_in_queue(const Party& waiter) {
  queued_ += totals_.acquisitions - waiter.acquisitions_before;
  if (totals_.acquisitions >= kMaxQueueSamples) return;
  queue_changes_.resize(totals_.acquisitions + 2);
  ++queue_changes_[waiter.acquisitions_before];
  --queue_changes_.back();
}

void LockRecord::acquire(const events::SyncEvent& event, std::optional<events::Cycle> requested) {
  Party holder{.requested = requested.value_or(event.time), .acquisitions_before = totals_.acquisitions};
  if (const auto waiter = waiters_.find(event.thread_slot); waiter != waiters_.end()) {
    if (waiter->second.thread == event.thread && waiter->second.failed_attempts != 0) holder = waiter->second;
    waiters_.erase(waiter);
  }
  holder.thread = event.thread;
  holder.slot = event.thread_slot;
  holder.instruction = event.instruction;
  holder.barriers = event.barriers;
  holder.latest = advance_to(std::max(event.time, holder.requested));
  conflicts_.is_virtual |= has_table_mark(event.after);
  begin_hold(holder);
}

// Its failures are put down to the holder before it.
void LockRecord::add_hold(Party holder, const events::SyncEvent& event, uint64_t& spans_left) {
  totals_.failed_attempts += holder.failed_attempts;
  contenders_like(holder.thread, holder.slot) += holder.failed_attempts;
  holder.acquisitions_before = std::min(holder.acquisitions_before, totals_.acquisitions);
  holder.latest = std::max(holder.latest, holder.requested);
  begin_hold(holder);
  now_ = 0;
  release(event, holders_.size() - 1, spans_left);
}

void LockRecord::forget() {
  totals_ = {};
  holders_.clear();
  waiters_.clear();
  queue_changes_.clear();
  queued_ = 0;
}

void LockRecord::begin_hold(const Party& holder) {
  holders_.push_back(holder);
  holders_block_start_ = holder.thread - holder.thread % launch_.threads_per_block;
  holder_slot_ = holder.slot;
  if (totals_.acquisitions == 0) {
    first_site_ = launch_.memory_instructions[holder.instruction].site;
    const events::SourceLocation& location = launch_.locations[first_site_];
    totals_.file = location.file;
    totals_.line = location.line;
  }
  totals_.wait_cycles += holder.latest - holder.requested;
  totals_.longest_wait = std::max(totals_.longest_wait, holder.latest - holder.requested);
  if (holder.failed_attempts != 0) count_in_queue(holder);
  ++totals_.acquisitions;
}

void LockRecord::end_hold(size_t holder, events::Cycle time, bool is_stolen, uint64_t& spans_left) {
  const Party ended = holders_[holder];
  holders_.erase(holders_.begin() + static_cast<ptrdiff_t>(holder));
  const events::Cycle released = advance_to(std::max(time, ended.latest + 1));
  ++holds_ended_;
  if (!waiters_.empty()) ++holds_by_block_[ended.thread / launch_.threads_per_block];
  totals_.hold_cycles += released - ended.latest;
  totals_.longest_hold = std::max(totals_.longest_hold, released - ended.latest);
  if (spans_left == 0) {
    ++totals_.spans_cut;
    return;
  }
  --spans_left;
  const events::SourceLocation& location =
      launch_.locations[launch_.memory_instructions[ended.instruction].location];
  totals_.spans.push_back({ended.thread, ended.requested, ended.latest, released, ended.failed_attempts,
                           location.file == totals_.file ? location.line : totals_.line,
                           is_stolen ? std::optional(true) : std::nullopt});
}

void LockRecord::release(const events::SyncEvent& event, size_t holder, uint64_t& spans_left) {
  const Party& party = holders_[holder];
  if (party.thread != event.thread || party.barriers != event.barriers)
    totals_.owner = report::LockOwner::block;
  was_released_ = true;
  if (waiters_.empty()) {  // a kernel may have a lock for each of a million blocks
    waiters_.rehash(0);
    holds_by_block_ = {};
  }
  end_hold(holder, event.time, false, spans_left);
}

void LockRecord::steal(const events::SyncEvent& event, uint64_t& spans_left) {
  ++totals_.steals;
  if (!waiters_.contains(event.thread_slot)) count_conflict(event);
  end_hold(0, event.time, true, spans_left);
  acquire(event);
}

report::Lock LockRecord::finish(events::Cycle end, std::span<const Party> still_waiting,
                                uint64_t& spans_left) {
  for (const Party& waiter : still_waiting) count_in_queue(waiter);
  while (!holders_.empty()) end_hold(0, end, false, spans_left);
  std::ranges::stable_sort(totals_.spans, {}, &report::LockSpan::acquired);
  totals_.mean_queue =
      static_cast<double>(queued_) / static_cast<double>(std::max<uint64_t>(totals_.acquisitions, 1));
  int64_t queue = 0;
  for (int32_t change : queue_changes_) {
    queue += change;
    totals_.longest_queue = std::max<uint64_t>(totals_.longest_queue, queue);
  }
  return std::move(totals_);
}

}  // namespace warpglass::analysis
