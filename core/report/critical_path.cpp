#include "core/report/critical_path.h"

#include <algorithm>
#include <tuple>

#include "core/report/contention.h"

namespace warpglass::report {
namespace {

constexpr size_t kMaxPathSpans = 200'000;
constexpr size_t kMaxHoldersSearched = 256;

/// A thread's acquisition of a lock, or the end of its wait for a signal.
struct Passage {
  uint64_t thread = 0;
  uint64_t time = 0;
  size_t index = 0;
  size_t span = 0;
  bool is_lock = true;
};

std::vector<Passage> passages_of(const Kernel& kernel) {
  std::vector<Passage> passages;
  for (size_t index = 0; index < locks_of(kernel).size(); ++index) {
    const std::vector<LockSpan>& spans = locks_of(kernel)[index].spans;
    for (size_t span = 0; span < spans.size(); ++span)
      passages.push_back({spans[span].thread, spans[span].acquired, index, span});
  }
  for (size_t index = 0; index < signals_of(kernel).size(); ++index) {
    const std::vector<SignalSpan>& spans = signals_of(kernel)[index].spans;
    for (size_t span = 0; span < spans.size(); ++span)
      passages.push_back({spans[span].thread, spans[span].ended, index, span, false});
  }
  return passages;
}

/// The thread's latest before that time.
std::optional<Passage> passage_before(const std::vector<Passage>& sorted, uint64_t thread, uint64_t time) {
  const auto after = std::ranges::lower_bound(sorted, std::tuple(thread, time), {}, [](const Passage& one) {
    return std::tuple(one.thread, one.time);
  });
  return after != sorted.begin() && after[-1].thread == thread ? std::optional(after[-1]) : std::nullopt;
}

/// The path is found from its end.
void prepend(CriticalPath& path, const CriticalPath::Stretch& stretch) {
  if (stretch.is_lock) path.lock_cycles[stretch.index] += stretch.to - stretch.from;
  CriticalPath::Stretch* next = path.stretches.empty() ? nullptr : &path.stretches.back();
  if (next != nullptr && next->from == stretch.to && next->index == stretch.index &&
      next->is_lock == stretch.is_lock) {
    next->from = stretch.from;
  } else {
    path.stretches.push_back(stretch);
  }
}

std::optional<Passage> step_back(const Kernel& kernel, const std::vector<Passage>& sorted, const Passage& at,
                                 CriticalPath& path) {
  if (at.is_lock) {
    const Lock& lock = locks_of(kernel)[at.index];
    const std::optional<size_t> before = hold_before(lock, at.span);
    if (!before) return passage_before(sorted, at.thread, at.time);
    const LockSpan& hold = lock.spans[*before];
    prepend(path, {hold.acquired, at.time, at.index});
    return Passage{hold.thread, hold.acquired, at.index, *before};
  }
  const SignalSpan& wait = signals_of(kernel)[at.index].spans[at.span];
  if (!wait.ended_by || !wait.written) return passage_before(sorted, at.thread, at.time);
  prepend(path, {*wait.written, wait.ended, at.index, false});
  return passage_before(sorted, *wait.ended_by, *wait.written);
}

}  // namespace

std::optional<size_t> hold_before(const Lock& lock, size_t index) {
  const LockSpan& wait = lock.spans[index];
  const bool is_shared = lock.kind == LockKind::semaphore || lock.kind == LockKind::reader_writer;
  std::optional<size_t> latest;
  for (size_t other = index - std::min(index, is_shared ? kMaxHoldersSearched : 1); other < index; ++other) {
    const uint64_t released = lock.spans[other].released;
    const bool ends_it = released > wait.requested && released <= wait.acquired;
    if (ends_it && (!latest || released > lock.spans[*latest].released)) latest = other;
  }
  return latest;
}

CriticalPath critical_path(const Kernel& kernel) {
  const SpanCounts counts = count_spans(kernel);
  CriticalPath path{.lock_cycles = std::vector<uint64_t>(locks_of(kernel).size()),
                    .is_partial = counts.cut != 0};
  if (counts.kept > kMaxPathSpans) return path;
  std::vector<Passage> sorted = passages_of(kernel);
  if (sorted.empty() || sorted.size() > 2 * kMaxPathSpans) return path;
  std::ranges::stable_sort(sorted, {}, [](const Passage& one) { return std::tuple(one.thread, one.time); });
  const auto end_of = [&](const Passage& one) {
    return one.is_lock ? locks_of(kernel)[one.index].spans[one.span].released : one.time;
  };
  std::optional<Passage> at = std::ranges::max(sorted, {}, end_of);
  for (const Signal& signal : signals_of(kernel)) path.is_partial |= signal.spans_cut != 0;
  path.cycles = std::max(end_of(*at), path.is_partial ? 0 : kernel.model_cycles.value_or(0));
  while (at) at = step_back(kernel, sorted, *at, path);
  std::ranges::reverse(path.stretches);
  return path;
}

}  // namespace warpglass::report
