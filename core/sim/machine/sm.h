#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <vector>

#include "core/sim/machine/context.h"
#include "core/sim/run.h"

namespace warpglass::sim {

class Sleepers;

struct Epoch {
  events::Cycle start = 0;
  events::Cycle end = 0;
  events::Cycle served_until = 0;  ///< L2 has answered the transfers from before then.
  events::Cycle latest_end = 0;    ///< Of a turn that runs on into later epochs.
  bool is_timed = true;
  bool is_long = false;  ///< See EpochLength.
};

/// One SM during one launch: its resident blocks, and the scheduler that interleaves their warps.
class Sm {
 public:
  /// Why it stopped: a KernelFault in `warp`, or any other exception.
  struct Failure {
    std::exception_ptr cause;
    const Warp* warp = nullptr;
  };

  Sm(const Grid& grid, uint32_t index, uint32_t block_slots, const device::CacheGeometry& l1);
  Sm(const Sm&) = delete;
  Sm& operator=(const Sm&) = delete;

  bool has_free_slot() const { return !free_slots_.empty(); }

  /// The block starts with the next epoch, or later if `earliest` or its slot says so.
  Block& assign(uint64_t block, Tick earliest = 0);
  /// When its free slot can start a block.
  Tick slot_ready_at() const;
  /// Starts the blocks that were assigned, before its turn, so that their peers find them.
  void start_blocks(const Epoch& epoch);
  void start_assigned_blocks(events::Cycle start);
  /// Takes a block back to its first instruction.
  void start_block(Block& block, events::Cycle start);

  /// Drops its blocks, and starts this one at once.
  Block& replace_blocks_with(uint64_t block);

  /// Its blocks, the oldest first.
  std::vector<Resident> residents() const;
  // The parts of a leap: see leap.h.
  /// The block, if it is here and has not come further than is wanted.
  Block* find_block(const Resident& wanted);
  /// Drops the blocks that `kept` lacks.
  void keep_only(std::span<Block* const> kept);
  /// Makes a block the youngest. It starts anew unless it is given as `kept`.
  Block& seat(uint64_t block, Block* kept, events::Cycle now);
  /// Schedules the warps afresh, wherever a tracer has left them.
  void resume(events::Cycle now);

  /// The first cycle at which it has something to do; nothing if only another SM could change that.
  std::optional<events::Cycle> next_work() const;

  /// Runs warps for the epoch, and for as many more as nothing outside the SM can affect it. Returns the end
  /// of the last. It leaves their events in the worker, and calls `pass_on_events` whenever many have
  /// accumulated.
  events::Cycle run_turn(Worker& worker, const Epoch& epoch, const std::function<void()>& pass_on_events);

  /// The memory that its next turn is likely to use, by when a hundred other SMs will have pushed it out of
  /// the host's cache. It stays valid until the turn after that.
  events::FetchList::Pieces list_next_turn(const events::Observer& observer);

  /// Runs one of `units().deferred`, while no SM runs and every store is committed.
  void run_deferred(Worker& worker, const Deferred& deferred, Sleepers& sleepers);

  /// Adds the time from the last call until `now`.
  void take_time_spent(events::Cycle now, events::CyclesSpent& sums);
  /// The blocks that have just ended, given their number. No block may have been assigned since.
  void for_each_ended(uint64_t count, const auto& visit) const {
    for (const uint8_t slot : std::span(free_slots_).last(count))
      visit(life_of(blocks_[slot], to_cycles(blocks_[slot].ended_at)));
  }
  void for_each_running(events::Cycle now, const auto& visit) const {
    for (const Block& block : blocks_) {
      if (block.live_warps != 0) visit(life_of(block, now));
    }
  }
  /// When its last warp exited, and L2 last answered it.
  events::Cycle ended_at() const;

  SmUnits& units() { return units_; }
  std::span<const uint64_t> block_indices() const { return block_indices_; }
  std::span<const Warp> warps() const { return warps_; }
  const std::optional<Failure>& failure() const { return failure_; }

  /// What it has done since the last call.
  struct Work {
    uint64_t steps = 0;
    uint64_t ordered_lanes = 0;  ///< Each takes about as long as a step.
    uint64_t warps_ended = 0;
    uint64_t blocks_ended = 0;
    Tick busy = 0;
  };
  Work take_work() { return std::exchange(work_, {}); }

 private:
  struct Waiter {
    Scoreboard::Awaited awaited;
    Warp* warp = nullptr;
    uint32_t latency = 0;  ///< As in OpTime; it passes during the wait.
  };

  struct TurnList {
    events::FetchList list;
    size_t lasting = 0;  ///< So many of its first pieces are kept from turn to turn.
    bool has_tags = false;
  };

  events::BlockLife life_of(const Block& block, events::Cycle end) const {
    return {block.index, units_.index, to_cycles(block.starts_at), end};
  }
  void drop_block(Block& block);
  void rank_blocks();
  [[gnu::noinline]] void count_active_until(Tick time, const Block* ended = nullptr);
  uint64_t likely_to_run() const;
  events::Cycle reach_of(const Epoch& epoch, events::Cycle end) const;
  events::Cycle run_warps(Context& context, const Epoch& epoch, events::Cycle end,
                          const std::function<void()>& pass_on_events);
  void wake_answered_warps();
  bool needs_others() const { return work_.blocks_ended != 0 || !units_.deferred.empty(); }
  void run_warp(Context& context, Warp& warp);
  void suspend(Warp& warp, const Op& op, const Scoreboard::Awaited& awaited);
  void schedule_after(const Waiter& waiter);

  const Grid& grid_;
  SmUnits units_;
  std::vector<Warp> warps_;
  std::vector<Block> blocks_;
  std::vector<uint64_t> block_indices_;
  std::vector<uint8_t> free_slots_;
  std::vector<uint8_t> starting_slots_;
  std::vector<uint8_t> slots_by_age_;
  std::vector<Waiter> unanswered_;  ///< For transfers which L2 has not served yet.
  Tick counted_until_ = 0;
  Tick busy_in_turn_ = 0;
  uint32_t slices_ = 0;  ///< In the latest turn.
  uint32_t turns_ = 0;
  std::array<TurnList, 2> fetch_lists_;
  Work work_;
  std::optional<Failure> failure_;
};

}  // namespace warpglass::sim
