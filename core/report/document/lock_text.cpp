#include "core/report/document/lock_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/base/gpu_constants.h"
#include "core/report/contention.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"

namespace warpglass::report {
namespace {

std::string state_text(WaitState state) {
  if (state == WaitState::reconvergence) return "at a reconvergence point";
  if (state == WaitState::barrier) return "at a barrier";
  if (state == WaitState::warp_sync) return "at a warp synchronisation";
  if (state == WaitState::starved) return "starved while the warp runs other lanes";
  return name_of(state);
}

}  // namespace

ThreadPosition position_of_thread(const Kernel& kernel, uint64_t thread) {
  const uint64_t threads = std::max<uint64_t>(1, volume(kernel.block));  // a damaged size may wrap to 0
  return {thread / threads, thread % threads / kWarpSize, thread % threads % kWarpSize};
}

std::string thread_name(const Kernel& kernel, uint64_t thread) {
  const ThreadPosition position = position_of_thread(kernel, thread);
  return fmt::format("Thread {} (block {}, warp {}, lane {})", thread, position.block, position.warp,
                     position.lane);
}

std::string word_name(const std::string& buffer, uint64_t offset) {
  return fmt::format("{}+{}", buffer, offset);
}

std::string lock_name(const Lock& lock) {
  const std::string word =
      word_name(lock.buffer, lock.offset) + (lock.bit ? fmt::format(" bit {}", *lock.bit) : "");
  return lock.block ? fmt::format("{} in block {}", word, *lock.block) : word;
}

std::string lock_kind(const Lock& lock) {
  const std::string kind = lock.kind == LockKind::compare_and_swap ? "CAS"
                           : lock.kind == LockKind::reader_writer  ? "reader-writer"
                                                                   : name_of(lock.kind);
  return lock.owner == LockOwner::block ? kind + ", by block" : kind;
}

std::string signal_name(const Signal& signal) {
  return fmt::format("{} {}, line {}", name_of(signal.kind), signal.buffer, signal.line);
}

std::string stretch_name(const Kernel& kernel, const CriticalPath::Stretch& stretch) {
  return stretch.is_lock ? lock_name(locks_of(kernel)[stretch.index])
                         : signal_name(signals_of(kernel)[stretch.index]);
}

std::string lock_shares_text(const Kernel& kernel, const CriticalPath& path) {
  constexpr size_t kMaxNamed = 3;
  std::vector<size_t> order(path.lock_cycles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t lock) { return path.lock_cycles[lock]; });
  const auto share = [&](uint64_t cycles) {
    return readable_percent(100 * static_cast<double>(cycles) / static_cast<double>(path.cycles));
  };
  std::string text;
  uint64_t others = 0;
  for (size_t rank = 0; rank < order.size() && path.lock_cycles[order[rank]] != 0; ++rank) {
    const uint64_t cycles = path.lock_cycles[order[rank]];
    const std::string name = lock_name(locks_of(kernel)[order[rank]]);
    if (rank == 0) {
      text = fmt::format("{} takes {} of the {}", name, share(cycles),
                         path.is_partial ? "first " + TimeScale(kernel).length(path.cycles) : "run");
    } else if (rank < kMaxNamed) {
      text += fmt::format(", {} {}", name, share(cycles));
    } else {
      others += cycles;
    }
  }
  return others == 0 ? text : fmt::format("{}, other locks {}", text, share(others));
}

std::string wait_text(const Kernel& kernel, const Wait& wait) {
  std::string text = thread_name(kernel, wait.thread);
  if (wait.others > 0) text += " and " + counted(wait.others, "other");
  text += ": " + state_text(wait.state);
  if (!wait.waits_for.empty()) text += ", waiting for " + wait.waits_for;
  if (wait.holder) text += fmt::format(", held by thread {}", *wait.holder);
  return text;
}

std::string locks_text(const Kernel& kernel) {
  LockTable all;
  for (const LockTable& table : kernel.lock_tables) {
    all.locks += table.locks;
    all.acquisitions += table.acquisitions;
    all.failed_attempts += table.failed_attempts;
    all.steals += table.steals;
  }
  return fmt::format("{}, {}, {}{}", counted(all.locks, "lock"), counted(all.acquisitions, "acquisition"),
                     counted(all.failed_attempts, "failed attempt"),
                     all.steals > 0 ? ", " + counted(all.steals, "steal") : "");
}

}  // namespace warpglass::report
