#include "core/sim/machine/sm.h"

#include "core/sim/events/prefetch.h"

namespace warpglass::sim {
namespace {

/// The seed delays each warp's start, which decides every later tie. Seed 0 keeps to a few cycles, and
/// others go up to a thousand, so that warps also arrive in other orders.
uint64_t start_delay(uint64_t seed, uint64_t warp) {
  const events::Cycle longest = events::Cycle{16} << seed % 7;
  return scramble(scramble(seed + 1) + warp) % to_ticks(longest);
}

/// Without latencies to stop them, warps take turns of this length, and so keep their distances.
constexpr Tick kUntimedTurn = to_ticks(64);

/// More would push the SM's tags and history out of the host's cache before they are read.
constexpr size_t kMaxRequestsHeld = 512;

}  // namespace

Sm::Sm(const Grid& grid, uint32_t index, uint32_t block_slots, const device::CacheGeometry& l1)
    : grid_(grid),
      units_{.l1 = {grid.device, l1, static_cast<uint16_t>(index)}, .index = index},
      issue_ticks_(std::max<Tick>(1, to_ticks(1) / grid.device.schedulers_per_sm)),
      blocks_(block_slots),
      block_indices_(block_slots) {
  const uint64_t warps_per_block = (volume(grid.launch.block) + kLanes - 1) / kLanes;
  warps_.resize(block_slots * warps_per_block);
  for (uint32_t slot = block_slots; slot-- > 0;) {
    blocks_[slot].slot = slot;
    blocks_[slot].warps = std::span(warps_).subspan(slot * warps_per_block, warps_per_block);
    free_slots_.push_back(slot);
  }
}

void Sm::assign(uint64_t block) {
  const uint8_t slot = free_slots_.back();
  free_slots_.pop_back();
  block_indices_[slot] = block;
  starting_slots_.push_back(slot);
}

void Sm::start_block(Block& block, events::Cycle start) {
  const Program& program = grid_.program;
  block.index = block_indices_[block.slot];
  block.coordinates = coordinates_of(block.index, grid_.launch.grid);
  block.live_warps = block.warps.size();
  block.barriers = {};
  block.phase_barriers.clear();
  block.undefined_reads.clear();
  block.undefined_shared.clear();
  if ((program.needed & origin::kShared) != 0) block.shared.assign(program.shared_bytes, std::byte{0});

  std::erase(slots_by_age_, block.slot);
  slots_by_age_.push_back(block.slot);

  const uint64_t threads = volume(grid_.launch.block);
  const size_t slots = program.functions.front().slots + program.max_pinned;
  for (uint32_t index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    warp.block = &block;
    warp.index = index;
    warp.live = kAllLanes >> (kLanes - std::min<uint64_t>(kLanes, threads - index * kLanes));
    warp.groups.assign(1, {.pc = program.ops.data(), .mask = warp.live});
    warp.joins.clear();
    warp.exchanges.forget(kAllLanes);
    warp.spin.branch = nullptr;
    warp.registers.assign(slots, {});
    warp.lanes.resize(std::max(slots, warp.lanes.size()));
    warp.async_groups = warp.next_waits = 0;
    warp.local.clear();
    units_.wake(warp, to_ticks(start) + start_delay(grid_.seed, block.index * kLanes + index));
  }
}

void Sm::rank_blocks() {
  uint32_t handicap = 0;
  for (uint8_t slot : slots_by_age_) {
    for (const Warp& warp : blocks_[slot].warps)
      units_.ready.set_handicap(SmUnits::number_of(warp), handicap);
    handicap += to_ticks(grid_.device.head_start_cycles);
  }
}

std::optional<events::Cycle> Sm::next_work() const {
  if (!starting_slots_.empty() || units_.l1.has_transfers()) return 0;
  if (units_.ready.empty()) return std::nullopt;
  return to_cycles(std::max(units_.clock, units_.ready.first_time()));
}

// A hundred other SMs have run since this one did, so little of it is left in the host's cache.
void Sm::prefetch(const Warp& warp) {
  constexpr size_t kLikelySlots = 12;
  if (warp.groups.empty()) return;
  events::fetch_ahead(warp.groups.data());
  events::fetch_ahead(&warp.groups.data()->calls);
  events::fetch_ahead(&warp.arrivals[scoreboard::kFirstAsync - 1]);
  events::fetch_all_ahead(std::span(warp.registers).first(std::min(warp.registers.size(), kLikelySlots)));
}

void Sm::wake_answered_warps() {
  std::erase_if(unanswered_, [&](const auto& waiting) {
    const cache::Arrival arrival = units_.l1.resolve(waiting.first);
    if (arrival < cache::kInFlight) units_.wake(*waiting.second, to_ticks(arrival));
    return arrival < cache::kInFlight;
  });
}

void Sm::run_epoch(Worker& worker, const Epoch& epoch, const std::function<void()>& pass_on_events) {
  const auto [number, start, end, is_timed, is_long] = epoch;
  Context context(grid_, units_, worker);
  cache::L1& l1 = units_.l1;
  try {
    units_.is_timed = is_timed;
    l1.begin_epoch(number, is_long);
    wake_answered_warps();
    if (is_long && is_timed) {
      for (const Warp& warp : warps_)
        events::fetch_all_ahead(std::as_bytes(std::span(&warp, 1)).first(offsetof(Warp, deferred_at)));
      // Those that fell due in the last epoch will not be announced again.
      for (const Warp& warp : warps_) prefetch(warp);
    }
    for (uint8_t slot : starting_slots_) start_block(blocks_[slot], start);
    if (!starting_slots_.empty()) rank_blocks();
    starting_slots_.clear();
    units_.clock = std::max(units_.clock, to_ticks(start));

    while (!units_.ready.empty()) {
      Tick next = std::max(units_.clock, units_.ready.first_time());
      if (l1.is_backed_up()) {
        const cache::Arrival room_at = l1.room_at();
        if (room_at >= cache::kInFlight) break;
        units_.clock = std::max(units_.clock, to_ticks(room_at));
        next = std::max(next, units_.clock);
      }
      if (next >= to_ticks(end)) break;
      units_.clock = next;
      units_.turn_end = is_timed ? to_ticks(end) : std::min(to_ticks(end), next + kUntimedTurn);
      l1.advance_to(to_cycles(next));
      run_warp(context, warps_[units_.ready.pop(next, [&](uint32_t due) { prefetch(warps_[due]); })]);
      work_.busy += units_.clock - next;
      if (!is_timed) worker.recycle();
      if (worker.requests.events().size() > kMaxRequestsHeld) pass_on_events();
    }
  } catch (const std::bad_alloc&) {
    throw;  // the worker's tables may be half made, so no other SM may use them
  } catch (...) {
    failure_ = {std::current_exception(), context.warp};
  }
}

inline cache::Arrival Sm::last_arrival(Warp& warp, unsigned entries) const {
  cache::Arrival last = 0;
  for_each_bit(entries, [&](uint32_t entry) {
    cache::Arrival& arrival = warp.arrivals[entry];
    if (arrival >= cache::kInFlight) arrival = units_.l1.resolve(arrival);
    last = std::max(last, arrival);
  });
  return last;
}

// A warp runs until it needs a load that has not arrived. Only timed ops look at the clock, and each
// carries the count of the instructions before it, so slicing changes no event and no time.
void Sm::run_warp(Context& context, Warp& warp) {
  const Tick began = units_.clock;
  uint64_t issued = 0;
  cache::Arrival awaited = 0;
  const Op* op = context.enter(warp);
  while (op != nullptr) {
    if (op->is_timed()) {
      if (const unsigned waits = op->waits | warp.next_waits; waits != 0) {
        awaited = last_arrival(warp, waits);
        if (awaited > to_cycles(units_.clock) || units_.clock >= units_.turn_end) break;
        warp.next_waits = 0;
      }
      if (units_.clock >= units_.turn_end) break;
      units_.clock += op->instructions * issue_ticks_;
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

  // The SM issues for several warps in a cycle, but for one warp only once.
  warp.free_at = units_.is_timed ? began + to_ticks(issued) : units_.clock;
  work_.steps += issued;
  if (op != nullptr) {
    context.group().pc = op;
    if (awaited >= cache::kInFlight) {
      unanswered_.emplace_back(awaited, &warp);
    } else if (units_.turn_end == 0 && awaited <= to_cycles(units_.clock) && op->kind == Op::Kind::access &&
               op->access.operation == events::Operation::store) {
      // A run of stores that L1 held up is already in the memory pipe, so no other warp gets in between.
      units_.ready.push(0, SmUnits::number_of(warp));
    } else {
      units_.wake(warp, std::max(to_ticks(awaited), units_.clock));
    }
  } else if (warp.state == Warp::State::exited) {
    ++work_.warps_ended;
    if (warp.block->live_warps == 0) {
      free_slots_.push_back(warp.block->slot);
      ++work_.blocks_ended;
    }
  }
}

void Sm::run_deferred(Worker& worker, const Deferred& deferred) {
  Context context(grid_, units_, worker);
  try {
    context.enter(*deferred.warp);
    context.active = deferred.active;
    context.in_global_order = true;
    deferred.op->run(context, *deferred.op);
    units_.wake(*deferred.warp, deferred.warp->deferred_at);
    work_.steps += std::popcount(deferred.active);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    failure_ = {std::current_exception(), deferred.warp};
  }
}

}  // namespace warpglass::sim
