#include "core/sim/machine/sm.h"

#include "core/sim/events/prefetch.h"
#include "core/sim/events/widest.h"
#include "core/sim/machine/mbarriers.h"
#include "core/sim/machine/sleepers.h"

namespace warpglass::sim {
namespace {

/// Holding more events would push the SM's tags and history out of the host's cache before they are read.
constexpr size_t kMaxBytesHeld = 48 << 10;

/// Reductions pile up until the end of a long epoch, so past this many their warps wait.
constexpr size_t kMaxUpdatesWhileLong = 4096;

size_t register_slots(const Program& program) { return program.functions.front().slots + program.max_pinned; }

}  // namespace

Sm::Sm(const Grid& grid, uint32_t index, uint32_t block_slots, const device::CacheGeometry& l1)
    : grid_(grid),
      units_{.l1 = {grid.device, l1, static_cast<uint16_t>(index)},
             .index = index,
             .clock = SmClock(grid.device, grid.program.block_times, grid.program.locations.size())},
      blocks_(block_slots),
      block_indices_(block_slots) {
  const uint64_t warps_per_block = (volume(grid.launch.block) + kWarpSize - 1) / kWarpSize;
  warps_.resize(block_slots * warps_per_block);
  for (size_t number = 0; number < warps_.size(); ++number) warps_[number].number = number;
  for (uint32_t slot = block_slots; slot-- > 0;) {
    blocks_[slot].slot = slot;
    blocks_[slot].warps = std::span(warps_).subspan(slot * warps_per_block, warps_per_block);
    free_slots_.push_back(slot);
  }
}

Tick Sm::slot_ready_at() const {
  const Tick ended_at = blocks_[free_slots_.back()].ended_at;
  return ended_at == 0 ? 0 : ended_at + to_ticks(grid_.device.block_latency);
}

Block& Sm::assign(uint64_t block, Tick earliest) {
  const uint8_t slot = free_slots_.back();
  blocks_[slot].starts_at = std::max(earliest, slot_ready_at());
  free_slots_.pop_back();
  block_indices_[slot] = block;
  starting_slots_.push_back(slot);
  return blocks_[slot];
}

void Sm::start_blocks(const Epoch& epoch) {
  units_.is_timed = epoch.is_timed;
  start_assigned_blocks(epoch.start);
}

void Sm::start_block(Block& block, events::Cycle start) {
  const Program& program = grid_.program;
  block.index = block_indices_[block.slot];
  block.coordinates = coordinates_of(block.index, grid_.launch.grid);
  block.live_warps = block.warps.size();
  block.steps = 0;
  block.starts_at = std::max(to_ticks(start), units_.is_timed ? block.starts_at : 0);
  std::fill_n(block.barriers.begin(), program.has_warpgroups ? Block::kAllBarriers : program.barriers,
              Barrier{});
  block.tensor_memory.clear();
  block.phase_barriers.clear();
  block.built_maps.clear();
  block.undefined_reads.clear();
  block.undefined_shared.clear();
  constexpr uint64_t kVectorBytes = 16;  // a load's unused elements may lie past the end
  if ((program.needed & origin::kShared) != 0)
    block.shared.assign(round_up(program.shared_bytes, kVectorBytes), std::byte{0});

  std::erase(slots_by_age_, block.slot);
  slots_by_age_.push_back(block.slot);

  const uint64_t threads = volume(grid_.launch.block);
  const size_t slots = register_slots(program);
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    warp.block = &block;
    warp.index = index;
    warp.live = kAllLanes >> (kWarpSize - std::min<uint64_t>(kWarpSize, threads - index * kWarpSize));
    warp.groups.assign(1, {.pc = program.ops.data(), .mask = warp.live});
    warp.joins.clear();
    warp.exchanges.forget(kAllLanes);
    warp.spins.forget(kAllLanes);
    warp.spins.failed_claim.reset();
    warp.registers.assign(slots, {});
    warp.scoreboard.start_warp();
    warp.local.clear();
    warp.bulk = {};
    warp.alloca_bytes.clear();
    units_.start(warp, block.starts_at + start_delay(grid_.seed, block.index * kWarpSize + index));
  }
}

void Sm::start_assigned_blocks(events::Cycle start) {
  for (uint8_t slot : starting_slots_) events::fetch_all_ahead<Warp>(blocks_[slot].warps);
  // Side by side, and apart from the lanes, a turn finds the warps' registers in few of the host's pages.
  for (uint8_t slot : starting_slots_) {
    for (Warp& warp : blocks_[slot].warps) {
      warp.groups.reserve(3);
      warp.registers.reserve(register_slots(grid_.program));
    }
  }
  for (uint8_t slot : starting_slots_) start_block(blocks_[slot], start);
  if (!starting_slots_.empty()) rank_blocks();
  starting_slots_.clear();
}

void Sm::drop_block(Block& block) {
  for (Warp& warp : block.warps) {
    warp.groups.clear();
    warp.stall = Stall::exited;
  }
  block.live_warps = 0;
  if (std::ranges::count(free_slots_, block.slot) == 0) free_slots_.push_back(block.slot);
}

Block& Sm::replace_blocks_with(uint64_t block) {
  for (Block& resident : blocks_) drop_block(resident);
  assign(block);
  start_assigned_blocks(0);
  return blocks_[slots_by_age_.back()];
}

std::vector<Resident> Sm::residents() const {
  std::vector<Resident> found;
  for (uint8_t slot : slots_by_age_) {
    if (blocks_[slot].live_warps != 0) found.push_back({blocks_[slot].index, blocks_[slot].steps});
  }
  for (uint8_t slot : starting_slots_) found.push_back({block_indices_[slot]});
  return found;
}

Block* Sm::find_block(const Resident& wanted) {
  const auto found = std::ranges::find_if(blocks_, [&](const Block& block) {
    return block.live_warps != 0 && block.index == wanted.block && block.steps <= wanted.steps;
  });
  return found != blocks_.end() ? &*found : nullptr;
}

void Sm::keep_only(std::span<Block* const> kept) {
  for (Block& block : blocks_) {
    if (std::ranges::count(kept, &block) == 0) drop_block(block);
  }
}

Block& Sm::seat(uint64_t block, Block* kept, events::Cycle now) {
  Block& seated = kept != nullptr ? *kept : assign(block);
  start_assigned_blocks(now);
  std::erase(slots_by_age_, seated.slot);
  slots_by_age_.push_back(seated.slot);
  return seated;
}

void Sm::resume(events::Cycle now) {
  for (Block& block : blocks_) {
    if (block.live_warps == 0) drop_block(block);
  }
  std::erase_if(slots_by_age_, [&](uint8_t slot) { return blocks_[slot].live_warps == 0; });
  rank_blocks();
  units_.ready.clear();
  unanswered_.clear();
  for (Warp& warp : warps_) {
    if (warp.stall == Stall::mbarrier) limit_mbarrier_sleep(units_, warp, warp.free_at = to_ticks(now));
    if (!ends_with_time(warp.stall)) continue;
    warp.block->starts_at = to_ticks(now);
    units_.start(warp, to_ticks(now) + start_delay(grid_.seed, warp.block->index * kWarpSize + warp.index));
  }
}

void Sm::rank_blocks() {
  const auto warps_per_block = static_cast<uint32_t>(blocks_.front().warps.size());
  uint32_t priority_delay = 0;
  for (uint8_t slot : slots_by_age_) {
    for (uint32_t warp = 0; warp < warps_per_block; ++warp)
      units_.ready.set_priority_delay(slot * warps_per_block + warp, priority_delay);
    priority_delay += to_ticks(grid_.device.head_start_cycles);
  }
}

std::optional<events::Cycle> Sm::next_work() const {
  if (!starting_slots_.empty()) return 0;
  const events::Cycle answered =
      units_.l1.awaits_answers() ? units_.l1.horizon(cache::kNever) : cache::kNever;
  const events::Cycle ready = units_.ready.empty()
                                  ? cache::kNever
                                  : to_cycles(std::max(units_.clock.now(), units_.ready.first_time()));
  const events::Cycle first = std::min(answered, ready);
  return first != cache::kNever ? std::optional(first) : std::nullopt;
}

/// A bit for each warp that is likely to run in the next turn, judging by the number of slices in this one.
uint64_t Sm::likely_to_run() const {
  const uint32_t count = slices_ + slices_ / 4 + 2;
  if (count >= warps_.size()) return ~uint64_t{0} >> (64 - warps_.size());
  uint64_t likely = units_.ready.first_few(count);
  const bool has_enough = units_.l1.is_backed_up() && std::cmp_equal(std::popcount(likely), count);
  for (const Waiter& waiter :
       std::span(unanswered_).first(has_enough ? 0 : std::min<size_t>(count, unanswered_.size())))
    likely |= uint64_t{1} << waiter.warp->number;
  return likely;
}

// The lists take turns, since another thread may still be fetching the last one.
events::FetchList::Pieces Sm::list_next_turn(const events::Observer& observer) {
  constexpr size_t kSharedBytesPerWarp = 256;
  auto& [list, lasting, has_tags] = fetch_lists_[++turns_ % fetch_lists_.size()];
  list.keep_first(lasting);
  if (std::exchange(has_tags, units_.l1.has_used_tags()) != has_tags || lasting == 0) {
    list.keep_first(0);
    if (has_tags) units_.l1.list_tags(list);
    for (const Block& block : blocks_) list.add_piece(&block);
    list.add(std::span(this, 1));
    list.add(std::span(units_.clock.spent().waiting)
                 .first(std::min<size_t>(units_.clock.spent().waiting.size(), 32)));
    list.add(std::span(block_indices_));
    lasting = list.pieces().size();
  }
  const uint64_t likely = events::with_widest_instructions([this] { return likely_to_run(); });
  for_each_bit(likely, [&](uint32_t number) {
    const Warp& warp = warps_[number];
    list.add_piece(&warp);
    list.add_piece(warp.groups.data());
    list.add_piece(warp.registers.data());
    if (warp.joins.capacity() != 0) list.add_piece(warp.joins.data());
    for_each_bit(warp.lanes.empty() ? 0U : units_.opened_slots,
                 [&](uint32_t slot) { list.add_piece(warp.lanes.data() + slot); });
  });
  if (grid_.program.shared_bytes * blocks_.size() <= kSharedBytesPerWarp * std::popcount(likely)) {
    for (const Block& block : blocks_) list.add(std::span(block.shared));
  }
  list.add(std::span(unanswered_));
  units_.l1.list_next_turn(list);
  observer.list_state(units_.index, list);
  return list.pieces();
}

inline void Sm::schedule_after(const Waiter& waiter) {
  const auto& [load, wait] = waiter.awaited;
  const Tick usable = load.usable_at();
  units_.clock.wait_until(usable - std::min<Tick>(usable, waiter.latency), waiter.warp->free_at,
                          load.location, wait);
  units_.schedule(*waiter.warp, usable);
}

void Sm::wake_answered_warps() {
  std::erase_if(unanswered_, [&](Waiter waiter) {
    cache::Arrival& arrival = waiter.awaited.last.at;
    arrival = units_.l1.resolve(arrival);
    if (arrival < cache::kInFlight) schedule_after(waiter);
    return arrival < cache::kInFlight;
  });
}

/// The last end of an epoch before an answer could arrive that L1 does not know of yet.
events::Cycle Sm::reach_of(const Epoch& epoch, events::Cycle end) const {
  if (epoch.latest_end <= end || needs_others()) return end;
  const events::Cycle length = epoch.end - epoch.start;
  const events::Cycle next = std::max(next_work().value_or(0), units_.clock.cycle());
  return std::max(end, std::min(epoch.latest_end, units_.l1.horizon(next)) / length * length);
}

/// Returns `end`, or the end of the earlier epoch in which it came to need the rest of the GPU.
events::Cycle Sm::run_warps(Context& context, const Epoch& epoch, events::Cycle end,
                            const std::function<void()>& pass_on_events) {
  SmClock& clock = units_.clock;
  ReadyQueue& ready = units_.ready;
  Tick busy = 0;
  const bool is_timed = epoch.is_timed;
  Worker& worker = context.worker;
  events::with_widest_instructions([&] {
    while (!ready.empty()) {
      clock.wait_for_l1(to_ticks(end), units_.l1);
      const uint32_t next = ready.next(clock.now());
      if (!clock.begin_slice(ready.time_of(next), to_ticks(end), is_timed)) break;
      ready.remove(next);
      ++slices_;
      const Tick began = clock.now();
      units_.l1.advance_to(clock.cycle());
      worker.next_turn.fetch(4);
      const size_t lines_before = worker.lines.events().size();
      run_warp(context, warps_[next]);
      if (const auto lines = worker.lines.events().subspan(lines_before); !lines.empty())
        worker.observer->expect_lines(units_.index, lines);
      busy += clock.now() - began;
      if (!is_timed) worker.recycle();
      if (worker.requests.events().size_bytes() + worker.lines.events().size_bytes() > kMaxBytesHeld)
        pass_on_events();
      if (needs_others() && end != epoch.end)
        end = std::min(end, round_up(clock.cycle() + 1, epoch.end - epoch.start));
    }
  });
  clock.spent().sm_busy += busy;
  busy_in_turn_ += busy;
  return end;
}

events::Cycle Sm::run_turn(Worker& worker, const Epoch& epoch, const std::function<void()>& pass_on_events) {
  Context context(grid_, units_, worker);
  events::Cycle end = epoch.end;
  try {
    units_.is_timed = epoch.is_timed;
    units_.max_updates = !epoch.is_timed ? 0 : epoch.is_long ? kMaxUpdatesWhileLong : SIZE_MAX;
    units_.l1.fetch_meanwhile(&worker.next_turn);
    units_.l1.begin_turn(epoch.served_until, epoch.is_long);
    wake_answered_warps();
    start_assigned_blocks(epoch.start);
    units_.clock.advance_to(to_ticks(epoch.start));
    events::Cycle reach = reach_of(epoch, end);
    slices_ = 0;
    do {
      end = run_warps(context, epoch, reach, pass_on_events);
      reach = reach_of(epoch, end);
    } while (reach != end);
    work_.busy += std::max(std::exchange(busy_in_turn_, 0), units_.clock.take_math_time());
  } catch (const std::bad_alloc&) {
    throw;  // the worker's tables may be half made, so no other SM may use them
  } catch (...) {
    failure_ = {std::current_exception(), context.warp};
    if (epoch.latest_end > end) end = std::max(end, round_up(units_.clock.cycle(), epoch.end - epoch.start));
  }
  return end;
}

inline void Sm::suspend(Warp& warp, const Op& op, const Scoreboard::Awaited& awaited) {
  warp.stall = units_.clock.stall_reason(awaited);
  if (awaited.last.at >= cache::kInFlight) {
    unanswered_.push_back({awaited, &warp, op.time.latency});
  } else if (awaited.last.at > units_.clock.cycle()) {
    schedule_after({awaited, &warp, op.time.latency});
  } else if (warp.stall == Stall::memory_throttle && op.kind == Op::Kind::access &&
             op.access.operation == events::Operation::store) {
    // A run of stores that L1 held up is already in the memory pipe, so no other warp gets in between.
    units_.ready.push(0, warp.number);
  } else {
    units_.schedule(warp, units_.clock.now());
  }
}

// A warp runs until it needs a load that has not arrived. Only timed ops look at the clock, and each
// carries the count of the instructions before it, so slicing changes no event and no time.
void Sm::run_warp(Context& context, Warp& warp) {
  if (warp.stall == Stall::mbarrier) [[unlikely]]
    time_out(units_, warp);
  units_.clock.enter_warp(warp.free_at);
  warp.stall = Stall::none;
  uint64_t issued = 0;
  Scoreboard::Awaited awaited;
  const Op* op = context.enter(warp);
  while (op != nullptr) {
    if (op->is_timed()) {
      if (!units_.clock.try_issue(*op, warp.scoreboard, units_.l1, awaited)) break;
      issued += op->instructions;
    }
    context.active = context.mask;
    if (op->is_guarded) [[unlikely]] {
      context.active &= context.predicate(op->guard);
      if (context.active == 0 && !op->ends_block()) {
        op = op->next();
        continue;
      }
    }
    op = op->run(context, *op);
  }

  warp.free_at = std::max(warp.free_at, units_.clock.leave_warp());
  work_.steps += issued;
  warp.block->steps += issued;
  if (op != nullptr) {
    context.group().pc = op;
    suspend(warp, *op, awaited);
  } else if (warp.stall == Stall::exited) {
    ++work_.warps_ended;
    warp.block->ended_at = std::max(warp.block->ended_at, warp.free_at);
    if (warp.block->live_warps == 0) {
      free_slots_.push_back(warp.block->slot);
      ++work_.blocks_ended;
      count_active_until(warp.block->ended_at, warp.block);
    }
  }
}

events::Cycle Sm::ended_at() const {
  return std::max(units_.l1.last_answer(),
                  to_cycles(std::ranges::max_element(blocks_, {}, &Block::ended_at)->ended_at));
}

void Sm::count_active_until(Tick time, const Block* ended) {
  Tick since = time;
  for (const Block& block : blocks_)
    since = block.live_warps != 0 || &block == ended ? std::min(since, block.starts_at) : since;
  if (since == time || counted_until_ >= time) return;
  units_.clock.spent().sm_active += time - std::max(since, std::exchange(counted_until_, time));
}

void Sm::take_time_spent(events::Cycle now, events::CyclesSpent& sums) {
  events::TimeSpent<Tick>& spent = units_.clock.spent();
  count_active_until(to_ticks(now));
  sums.add(spent, 1 / static_cast<double>(to_ticks(1)));
  spent = {.waiting = decltype(spent.waiting)(spent.waiting.size())};
}

void Sm::run_deferred(Worker& worker, const Deferred& deferred, Sleepers& sleepers) {
  Context context(grid_, units_, worker);
  try {
    context.enter(*deferred.warp);
    context.active = deferred.active;
    context.in_global_order = true;
    deferred.op->run(context, *deferred.op);
    if (!deferred.op->loop.is_followed || !sleepers.takes(context, *deferred.op))
      units_.start(*deferred.warp, deferred.warp->free_at);
    work_.ordered_lanes += std::popcount(deferred.active);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    failure_ = {std::current_exception(), deferred.warp};
  }
}

}  // namespace warpglass::sim
