#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/analysis/findings/rules.h"
#include "core/report/document/readable.h"

namespace warpglass::analysis {
namespace {

/// The cycles that the lock's threads would save if none had to wait. By Little's law, it has a queue for
/// their summed waits over the queue's mean length. That period shrinks to the part in which they hold it.
double cycles_lost_to(const report::Lock& lock) {
  const double period = static_cast<double>(lock.wait_cycles) / std::max(1.0, lock.mean_queue);
  return period * ratio(lock.wait_cycles, lock.wait_cycles + lock.hold_cycles);
}

}  // namespace

Candidates find_lock_contention(const Evidence& evidence) {
  if (!evidence.kernel.locks) return {};
  std::map<std::string, const report::Lock*> worst;  // of each buffer, since its locks are held side by side
  for (const report::Lock& lock : *evidence.kernel.locks) {
    if (lock.failed_attempts == 0) continue;
    const report::Lock*& known = worst[lock.buffer];
    if (known == nullptr || cycles_lost_to(lock) > cycles_lost_to(*known)) known = &lock;
  }
  const events::LaunchInfo& launch = evidence.totals.launch;
  const double waves =
      std::max(1.0, ratio(volume(launch.grid), uint64_t{launch.sm_count} * launch.blocks_per_sm));
  Candidates found;
  for (const auto& [buffer, lock] : worst) {
    const std::optional<uint32_t> location = evidence.location_of(lock->file, lock->line);
    if (!location) continue;
    // A lock in shared memory lasts only as long as its block, and each wave has its own.
    const double lost = launch.speeds.nanoseconds(cycles_lost_to(*lock)) * (lock->block ? waves : 1);
    const double limit = ratio(lock->wait_cycles, lock->wait_cycles + lock->hold_cycles);
    found.push_back(
        {.location = *location,
         .memory = buffer,
         .message = fmt::format(
             "Threads queue for the lock at byte {} of '{}': {} follow {}, with {:.3g} threads waiting on "
             "average, and a thread waits {:.3g} times as long as it holds it.",
             lock->offset, buffer, report::counted(lock->acquisitions, "acquisition"),
             report::counted(lock->failed_attempts, "failed attempt"), lock->mean_queue,
             ratio(lock->wait_cycles, lock->hold_cycles)),
         .advice = "Spread the updates over more locks, combine them in each warp or block before locking, "
                   "or replace the critical section with an atomic.",
         .reliefs = {{.idle_time = std::min(limit, lost / running_ns(evidence.kernel))}}});
  }
  return found;
}

}  // namespace warpglass::analysis
