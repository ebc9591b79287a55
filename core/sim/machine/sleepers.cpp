#include "core/sim/machine/sleepers.h"

#include <algorithm>
#include <cstring>

namespace warpglass::sim {
namespace {

/// If a warp's words change all the time, sleeping costs more than spinning. So after a sleep of fewer
/// iterations than this, it spins for a while.
constexpr uint64_t kShortSleep = 2;
constexpr uint32_t kIterationsAfterShortSleep = 16;

}  // namespace

bool try_to_sleep(Context& context, const Op& branch, const Op* loop_start) {
  Spin& spin = context.warp->spin;
  const auto is_steady = [](const events::SyncEvent& poll) {
    return !poll.changes() && !poll.word.is_shared();
  };
  const bool is_second_iteration =
      std::exchange(spin.branch, &branch) == &branch && spin.lanes == context.mask;
  spin.lanes = context.mask;
  spin.period = context.sm.clock.cycle() - std::exchange(spin.iterated_at, context.sm.clock.cycle());
  if (spin.iterations_awake != 0) {
    --spin.iterations_awake;
    return false;
  }
  if (!is_second_iteration || spin.polls.empty() || !std::ranges::all_of(spin.polls, is_steady)) return false;
  context.group().pc = loop_start;
  context.group().loop = &branch;
  context.warp->stall = Stall::polling;
  context.sm.falling_asleep.push_back(context.warp);
  return true;
}

void Sleepers::admit(SmUnits& sm) {
  for (Warp* warp : sm.falling_asleep) {
    Spin& spin = warp->spin;
    const auto is_unchanged = [&](const events::SyncEvent& poll) {
      const std::byte* now = grid_.memory.regions()[poll.word.buffer()].read(poll.word.offset());
      return std::memcmp(now, &poll.after, spin.word_bytes) == 0;
    };
    if (!std::ranges::all_of(spin.polls, is_unchanged)) {
      sm.wake(*warp, to_ticks(spin.iterated_at), *spin.branch, events::Wait::long_scoreboard);
      continue;
    }
    const uint32_t thread_slot = spin.polls.front().thread_slot;
    by_thread_slot_[thread_slot] = {&sm, warp};
    for (const events::SyncEvent& poll : spin.polls) {
      auto& thread_slots = seats_by_word_[poll.word.surrounding()];
      if (thread_slots.empty() || thread_slots.back() != thread_slot) thread_slots.push_back(thread_slot);
    }
  }
  sm.falling_asleep.clear();
}

void Sleepers::report_skipped(Warp& warp, events::Cycle until) {
  Spin& spin = warp.spin;
  const events::Cycle period = std::max<events::Cycle>(spin.period, 1);
  const uint64_t iterations =
      std::min<uint64_t>((std::max(until, spin.iterated_at) - spin.iterated_at) / period, UINT32_MAX);
  if (iterations < kShortSleep) spin.iterations_awake = kIterationsAfterShortSleep;
  spin.iterated_at += iterations * period;
  skipped_requests_ += iterations;
  for (events::SyncEvent poll : spin.polls) {
    poll.time = std::max(until, spin.iterated_at);
    poll.repeats = iterations;
    grid_.sync_events.push_back(poll);
  }
}

// A word stays listed with a warp that another word woke. At worst that wakes it once for nothing.
void Sleepers::wake_on_changes() {
  if (by_thread_slot_.empty()) return seats_by_word_.clear();
  const std::vector<events::SyncEvent> events = std::exchange(grid_.sync_events, {});
  for (const events::SyncEvent& event : events) {
    const auto listed =
        event.changes() ? seats_by_word_.find(event.word.surrounding()) : seats_by_word_.end();
    if (listed != seats_by_word_.end()) {
      for (uint32_t thread_slot : listed->second) {
        const auto sleeper = by_thread_slot_.extract(thread_slot);
        if (!sleeper) continue;
        Warp& warp = *sleeper.mapped().warp;
        report_skipped(warp, event.time);
        sleeper.mapped().sm->wake(warp, to_ticks(event.time), *warp.spin.branch,
                                  events::Wait::long_scoreboard);
      }
      seats_by_word_.erase(listed);
    }
    grid_.sync_events.push_back(event);
  }
}

void Sleepers::report_all(events::Cycle time) {
  for (const auto& [thread_slot, sleeper] : by_thread_slot_) report_skipped(*sleeper.warp, time);
}

}  // namespace warpglass::sim
