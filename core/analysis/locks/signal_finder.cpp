#include "core/analysis/locks/signal_finder.h"

#include <algorithm>

#include "core/analysis/call_stack.h"
#include "core/analysis/locks/lock_id.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxPolledWords = 1 << 18;
constexpr size_t kMaxSignals = 64;
constexpr size_t kMaxReleases = 1 << 16;

}  // namespace

void SignalFinder::extend(Run& run, const events::SyncEvent& event) const {
  run.polls += event.repeats;
  run.latest = std::max(run.latest, event.time);
  run.ended_by.reset();
  if (event.is_skipped || std::exchange(run.value, event.before) == event.before) {
    run.has_repeated = true;
  } else if (const auto write = writes_.find(event.word); write != writes_.end()) {
    run.ended_by = write->second;
  }
}

void SignalFinder::observe(const events::SyncEvent& event) {
  using enum events::SyncEvent::Kind;
  if (event.can_spin || event.kind == add || runs_.may_have(event.thread_slot)) {
    Run& run = runs_[event.thread_slot];
    const bool goes_on = run.polls != 0 && run.thread == event.thread && run.word == event.word &&
                         run.instruction == event.instruction && (!event.begins_wait || event.is_skipped);
    if (goes_on) {
      extend(run, event);
      run.has_repeated |= event.kind == load;
    }
    if (!event.is_skipped && (!goes_on || event.changes())) {
      if (run.ended_by) close(run);
      const bool polls = event.can_spin && !event.changes();
      const bool has_arrived =
          polls ? run.has_arrived && run.polls == 0 && run.thread == event.thread : event.kind == add;
      run = {event.thread, event.word, event.instruction, polls ? 1U : 0U,
             event.before, event.time, event.time};
      run.has_arrived = has_arrived;
      if (polls && writes_.size() < kMaxPolledWords) writes_.try_emplace(event.word);
    }
  }
  if (const auto write = event.changes() ? writes_.find(event.word) : writes_.end(); write != writes_.end())
    write->second = {event.thread, event.time, event.instruction};
}

void SignalFinder::close(const Run& run) {
  if (!run.has_repeated) return;
  const auto frame_of = [&](uint32_t instruction) {
    const events::SourceLocation& location = launch_.locations[launch_.memory_instructions[instruction].site];
    return report::Frame{location.file, location.line};
  };
  const events::LaunchInfo::Spot spot = launch_.spot_of(run.word);
  const uint32_t site = launch_.memory_instructions[run.instruction].site;
  const auto [entry, is_new] = groups_.try_emplace({site, spot.name}, Group{run.word});
  report::Signal& signal = entry->second.signal;
  if (is_new) {
    const report::Frame frame = frame_of(run.instruction);
    signal = {spot.name, run.has_arrived ? report::SignalKind::barrier : report::SignalKind::flag, frame.file,
              frame.line};
    signal.call_stack = call_stack_at(launch_, site);
  }
  if (run.ended_by && !signal.written_at) signal.written_at = frame_of(run.ended_by->instruction);
  if (run.ended_by && entry->second.releases.size() < kMaxReleases)
    entry->second.releases.insert(run.ended_by->time);
  const uint64_t failed_polls = run.polls - (run.ended_by ? 1 : 0);
  ++signal.waits;
  signal.failed_polls += failed_polls;
  signal.wait_cycles += run.latest - run.began;
  signal.longest_wait = std::max(signal.longest_wait, run.latest - run.began);
  if (spans_left_ == 0) {
    ++signal.spans_cut;
    return;
  }
  --spans_left_;
  report::SignalSpan& span = signal.spans.emplace_back(
      report::SignalSpan{run.thread, spot.offset, run.began, run.latest, failed_polls});
  if (!run.ended_by) return;
  span.ended_by = run.ended_by->thread;
  span.written = std::clamp(run.ended_by->time, run.began, run.latest);
}

std::vector<report::Signal> SignalFinder::finish(events::Cycle end,
                                                 std::optional<events::Cycle> waiting_since,
                                                 const std::function<bool(events::Word)>& is_part_of_lock) {
  runs_.for_each([&](Run& run) {
    const bool still_waits = run.polls != 0 && !run.ended_by && waiting_since && run.latest >= *waiting_since;
    if (still_waits) run.latest = std::max(run.latest, end);
    if (still_waits || run.ended_by) close(run);
  });
  std::vector<report::Signal> signals;
  for (auto& [key, group] : groups_) {
    if (is_part_of_lock(group.first_word)) continue;
    std::ranges::stable_sort(group.signal.spans, {}, &report::SignalSpan::ended);
    releases_.merge(group.releases);
    signals.push_back(std::move(group.signal));
  }
  std::ranges::stable_sort(signals, std::greater{}, &report::Signal::wait_cycles);
  signals.resize(std::min(signals.size(), kMaxSignals));
  return signals;
}

}  // namespace warpglass::analysis
