#include "core/sim/hazards/lock_checker.h"

#include <algorithm>

namespace warpglass::sim::hazards {
namespace {

constexpr uint64_t kWorkPerGlobalCell = 80;
constexpr size_t kMaxPairsAlike = 4;
constexpr size_t kMaxKindsOfPair = 256;

}  // namespace

struct LockChecker::Judge {
  bool races(const Mark& earlier) const { return !checker.clocks_.orders(earlier, mark.thread); }

  /// Only two stores can be excused by their values, since what a store replaces is not kept.
  void conflict(const Mark& earlier, Values values) const {
    const auto& traits = checker.survey_.traits;
    const bool are_stores = traits[earlier.instruction].action == traits[mark.instruction].action;
    checker.keep({earlier, mark, word, are_stores ? values : Values::different});
  }

  LockChecker& checker;
  const Mark& mark;
  events::Word word;
};

LockChecker::LockChecker(const Grid& grid, const Survey& survey, const Sections& sections, Budget& budget)
    : survey_(survey),
      sections_(sections),
      budget_(budget),
      threads_per_block_(volume(grid.launch.block)),
      warps_per_block_((threads_per_block_ + kWarpSize - 1) / kWarpSize),
      clocks_(budget) {}

void LockChecker::sync(const Sync& sync, uint32_t time) {
  clocks_.apply(sync, time);
  if (sync.kind == Sync::Kind::meet) meetings_[sync.warp].emplace_back(time, sync.lanes);
  if (sync.kind == Sync::Kind::forget) barriers_[sync.warp / warps_per_block_].push_back(time);
}

void LockChecker::fence(uint32_t warp, LaneMask lanes, uint32_t time, bool is_block_scoped) {
  fences_.push_back({warp, lanes, time, is_block_scoped});
}

void LockChecker::access(const Mark& mark, events::Word word, const LaneBytes* stored) {
  const Traits& traits = survey_.traits[mark.instruction];
  const uint32_t cell_bytes = survey_.narrowest_global_store;
  const events::Word start = events::Word::global(word.buffer(), word.offset() / cell_bytes * cell_bytes);
  for (uint32_t byte = 0; byte < traits.width; byte += cell_bytes) {
    if (low_bits(traits.used_bytes >> byte, cell_bytes) == 0) continue;
    budget_.spent += kWorkPerGlobalCell;
    Cell& cell = cells_[start.plus(byte)];
    const Judge judge{*this, mark, word.plus(byte)};
    if (const Mark& last = cell.last_write();
        last.is_set() && last.thread != mark.thread && !judge.races(last))
      keep({last, mark, judge.word, Values::different, true});
    if (traits.action == Action::reads) {
      cell.read(mark, judge);
    } else {
      cell.write(mark,
                 stored != nullptr ? Stored{hash_of(std::span(*stored).subspan(byte, cell_bytes))} : Stored{},
                 judge);
    }
  }
}

void LockChecker::keep(const Pair& pair) {
  const std::tuple key(pair.first.instruction, pair.second.instruction, pair.is_ordered,
                       block_of(pair.first.thread) == block_of(pair.second.thread), pair.values);
  if (pairs_.size() == kMaxKindsOfPair && !pairs_.contains(key)) return;
  if (std::vector<Pair>& alike = pairs_[key]; alike.size() < kMaxPairsAlike) alike.push_back(pair);
}

/// Whether two threads were at a barrier or a warp synchronisation together, between these times.
bool LockChecker::have_met(uint32_t thread, uint32_t other, uint32_t from, uint32_t to) const {
  if (block_of(thread) != block_of(other)) return false;
  if (const auto times = barriers_.find(block_of(thread)); times != barriers_.end()) {
    const auto next = std::ranges::upper_bound(times->second, from);
    if (next != times->second.end() && *next < to) return true;
  }
  const auto meetings = meetings_.find(thread / kWarpSize);
  if (meetings == meetings_.end() || thread / kWarpSize != other / kWarpSize) return false;
  const LaneMask both = 1U << thread % kWarpSize | 1U << other % kWarpSize;
  return std::ranges::any_of(meetings->second, [&](const auto& meeting) {
    return from < meeting.first && meeting.first < to && (meeting.second & both) == both;
  });
}

/// The thread's own, or else those of a thread that took a lock for its warp or its block.
std::vector<Sections::Section> LockChecker::sections_around(const Mark& mark) const {
  std::vector<Section> own;
  std::vector<Section> shared;
  for (const Section& section : sections_.all()) {
    if (mark.time <= section.acquired || section.released <= mark.time) continue;
    if (section.thread == mark.thread) {
      own.push_back(section);
    } else if (have_met(section.thread, mark.thread, section.acquired, mark.time)) {
      shared.push_back(section);
    }
  }
  return own.empty() ? shared : own;
}

/// By the thread that makes the access, or by the one that holds the lock for it.
bool LockChecker::has_fence(const Pair& pair, const Mark& access, const Section& section, uint32_t from,
                            uint32_t to) const {
  const bool is_one_block = block_of(pair.first.thread) == block_of(pair.second.thread);
  return std::any_of(
      std::ranges::lower_bound(fences_, from, {}, &Fence::time),
      std::ranges::upper_bound(fences_, to, {}, &Fence::time), [&](const Fence& fence) {
        const auto is_by = [&](uint32_t thread) {
          return fence.warp == thread / kWarpSize && (fence.lanes >> thread % kWarpSize & 1) != 0;
        };
        return (is_one_block || !fence.is_block_scoped) && (is_by(access.thread) || is_by(section.thread));
      });
}

std::optional<Hazard::Kind> LockChecker::missing_lock(const Pair& pair) const {
  const bool is_first_locked = !sections_around(pair.first).empty();
  const bool is_second_locked = !sections_around(pair.second).empty();
  if (is_first_locked == is_second_locked)
    return is_first_locked ? std::optional(Hazard::Kind::different_locks) : std::nullopt;
  // A test before taking the lock is usually repeated under it.
  if (survey_.traits[(is_first_locked ? pair.second : pair.first).instruction].steers) return std::nullopt;
  return is_first_locked ? Hazard::Kind::second_unlocked : Hazard::Kind::first_unlocked;
}

std::optional<Hazard::Kind> LockChecker::missing_fence(const Pair& pair) const {
  const Mark& store = pair.first;
  const Mark& later = pair.second;
  const std::vector<Section> before = sections_around(store);
  const std::vector<Section> after = sections_around(later);
  if (before.empty() || after.empty() || have_met(store.thread, later.thread, store.time, later.time))
    return std::nullopt;
  if (std::ranges::none_of(
          before, [&](const Section& one) { return has_fence(pair, store, one, store.time, one.released); }))
    return Hazard::Kind::unfenced_release;
  // A load that goes past L1 is ordered by the branch that waits for the lock, and a block has one L1.
  const Traits& traits = survey_.traits[later.instruction];
  if (traits.action != Action::reads || !traits.is_cached || block_of(store.thread) == block_of(later.thread))
    return std::nullopt;
  const auto is_fenced = [&](const Section& one) {
    return has_fence(pair, later, one, one.acquired, later.time);
  };
  return std::ranges::any_of(after, is_fenced) ? std::nullopt : std::optional(Hazard::Kind::unfenced_acquire);
}

Party LockChecker::party_of(const Mark& mark, events::Word word) const {
  const Traits& traits = survey_.traits[mark.instruction];
  const uint32_t in_block = mark.thread % (warps_per_block_ * kWarpSize);
  return {blocks_[block_of(mark.thread)] * threads_per_block_ + in_block, traits.site, traits.action, word};
}

void LockChecker::finish(Suspects& suspects) const {
  if (sections_.all().empty()) return;
  for (const auto& [key, alike] : pairs_) {
    for (const Pair& pair : alike) {
      if (const auto kind = pair.is_ordered ? missing_fence(pair) : missing_lock(pair))
        suspects.add(*kind, party_of(pair.first, pair.word), party_of(pair.second, pair.word),
                     {pair.values, pair.first.warp() == pair.second.warp()});
    }
  }
}

}  // namespace warpglass::sim::hazards
