#include "views/figures/timeline/hover.h"

#include <fmt/core.h>

#include <cmath>

#include "core/report/contention.h"
#include "core/report/critical_path.h"
#include "core/report/derived.h"
#include "core/report/document/lock_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/timeline/binning.h"
#include "views/figures/timeline/tracks.h"

namespace warpglass::views {
namespace {

using report::counted;
using report::with_commas;

struct Hit {
  const LockVisit* visit = nullptr;
  size_t count = 0;
};

/// The holds or the waits within a pixel of that time. The nearest stands for them, and of several waits,
/// the next to end.
Hit hit_among(std::span<const LockVisit> visits, bool holds, double time, double pixel) {
  Hit hit;
  std::pair<double, double> best;
  for (const LockVisit& visit : visits) {
    const Range range =
        holds ? Range{visit.acquired, visit.released} : Range{visit.requested, visit.acquired};
    const double distance = std::max({0.0, range.from - time, time - range.to});
    if (distance > pixel || (holds ? !visit.is_granted : range.size() == 0)) continue;
    const std::pair rank(distance, visit.acquired);
    if (hit.count++ > 0 && rank >= best) continue;
    hit.visit = &visit;
    best = rank;
  }
  return hit;
}

std::string period_text(const report::Kernel& kernel, uint64_t from, uint64_t to) {
  const report::TimeScale scale(kernel);
  return fmt::format("{} ({})", scale.length(to - from), scale.range(from, to));
}

Probe probe_span(const report::Kernel& kernel, const report::Lock& lock, const report::LockSpan& span) {
  std::string text = fmt::format(
      "{}\nAcquired {} at {}, after {}\nWaited {}\nHeld it {}", report::thread_name(kernel, span.thread),
      report::lock_name(lock), report::readable_location(lock.file, span.line),
      counted(span.failed_attempts, "failed attempt"), period_text(kernel, span.requested, span.acquired),
      period_text(kernel, span.acquired, span.released));
  if (span.stolen.value_or(false)) {
    text += "\nThen another lane stole it";
  } else if (kernel.status != report::Status::completed && kernel.model_cycles &&
             span.released >= *kernel.model_cycles) {
    text += "\nStill held it when the launch stopped";
  }
  return {text, {report::find_line(kernel, lock.file, span.line)}};
}

Probe probe_waiter(const report::Kernel& kernel, const report::Lock& lock, const report::LockWaiter& waiter) {
  return {fmt::format("{}\nNever acquired {}, after {}\nWaited from {} until the launch stopped",
                      report::thread_name(kernel, waiter.thread), report::lock_name(lock),
                      counted(waiter.failed_attempts, "failed attempt"),
                      report::TimeScale(kernel).moment(waiter.requested)),
          {report::find_line(kernel, lock.file, lock.line)}};
}

/// Says who ended a wait, and makes a click select that thread's warp.
void lead_to(Probe& probe, const report::Kernel& kernel, uint64_t thread, const char* deed, uint64_t time) {
  probe.text +=
      fmt::format("\n{} ended the wait by {} at {}\nClick to select its warp",
                  report::thread_name(kernel, thread), deed, report::TimeScale(kernel).moment(time));
  const report::ThreadPosition position = report::position_of_thread(kernel, thread);
  if (position.block >= volume(kernel.grid)) return;
  probe.pick.block = position.block;
  probe.pick.warp = position.warp;
}

Probe probe_signal(const report::Kernel& kernel, const report::Signal& signal,
                   const report::SignalSpan& span) {
  Probe probe{
      fmt::format("{}\nPolled {} at {}, {} in vain\nWaited {}", report::thread_name(kernel, span.thread),
                  report::word_name(signal.buffer, span.offset),
                  report::readable_location(signal.file, signal.line), counted(span.failed_polls, "time"),
                  period_text(kernel, span.requested, span.ended)),
      {report::find_line(kernel, signal.file, signal.line)}};
  if (!span.ended_by) {
    probe.text += "\nStill waited when the launch stopped";
    return probe;
  }
  lead_to(probe, kernel, *span.ended_by, "a write", span.written.value_or(span.ended));
  if (signal.written_at)
    probe.pick.line = report::find_line(kernel, signal.written_at->file, signal.written_at->line);
  return probe;
}

Probe probe_visit(const report::Kernel& kernel, const LockVisit& visit, bool is_on_hold) {
  if (visit.is_signal) {
    const report::Signal& signal = report::signals_of(kernel)[visit.lock];
    return probe_signal(kernel, signal, signal.spans[visit.index]);
  }
  const report::Lock& lock = report::locks_of(kernel)[visit.lock];
  Probe probe = visit.is_granted ? probe_span(kernel, lock, lock.spans[visit.index])
                                 : probe_waiter(kernel, lock, lock.waiters[visit.index]);
  probe.pick.lock = visit.lock;
  if (const auto before =
          visit.is_granted && !is_on_hold ? report::hold_before(lock, visit.index) : std::nullopt)
    lead_to(probe, kernel, lock.spans[*before].thread, "its release", lock.spans[*before].released);
  return probe;
}

}  // namespace

Probe probe_visits(const Timeline& timeline, const Viewport& view, Point at) {
  const Tracks tracks(timeline.rows.size(), view);
  const size_t track = tracks.at(at.y);
  const size_t first_row = tracks.first_row(track);
  const size_t end_row = tracks.first_row(track + 1);
  const std::span<const LockVisit> visits = timeline.visits_in(first_row, end_row);
  bool holds = tracks.position_of(at.y) - static_cast<double>(track) < Tracks::kHoldShare;
  Hit hit = hit_among(visits, holds, at.x, view.x_per_pixel());
  if (!hit.visit) {
    holds = !holds;
    hit = hit_among(visits, holds, at.x, view.x_per_pixel());
  }
  if (!hit.visit) {
    if (end_row - first_row > 1)
      return {fmt::format("From {} to {}", timeline.row_name(first_row), timeline.row_name(end_row - 1))};
    const bool is_cut = at.x > timeline.rows[first_row].cut_from;
    const bool is_lock = timeline.by == RowsBy::lock && first_row < report::locks_of(timeline.kernel).size();
    return {timeline.row_name(first_row) + (is_cut ? "\nThe report omits its spans from here on" : ""),
            {.lock = is_lock ? std::optional(first_row) : std::nullopt}};
  }

  Probe probe = probe_visit(timeline.kernel, *hit.visit, holds);
  if (hit.count > 1)
    probe.text += fmt::format("\nOne of {} here", counted(hit.count, holds ? "hold" : "wait"));
  return probe;
}

Probe probe_waiters(const Timeline& timeline, const Viewport& view, Point at) {
  const WaitStep peak = peak_between(timeline, at.x - view.x_per_pixel() / 2, at.x + view.x_per_pixel() / 2);
  return {fmt::format("{} {}\n{} waiting, {} with failed attempts",
                      view.x_per_pixel() > 1 ? "Peak near" : "At",
                      report::TimeScale(timeline.kernel).moment(static_cast<uint64_t>(std::max(0.0, at.x))),
                      counted(peak.waiting, "thread"), with_commas(peak.failing))};
}

}  // namespace warpglass::views
