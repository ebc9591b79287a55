#include "core/sim/machine/divergence.h"

#include <algorithm>
#include <ranges>

#include "core/sim/machine/cluster.h"

namespace warpglass::sim {
namespace {

using State = Group::State;

bool is_lockstep(const Context& context) { return context.grid.is_lockstep; }

Join* innermost_join(Warp& warp, LaneMask lanes) {
  for (Join& join : warp.joins | std::views::reverse) {
    if ((join.mask & lanes) != 0) return &join;
  }
  return nullptr;
}

bool is_in_region(const Program& program, const Op& op, uint32_t region) {
  uint32_t around = program.blocks[op.block].region;
  while (around != region && around != kNoRegion) around = program.regions[around].parent;
  return around == region;
}

LaneMask lanes_in(const Warp& warp, State state) {
  LaneMask lanes = 0;
  for (const Group& group : warp.groups) lanes |= group.state == state ? group.mask : 0;
  return lanes;
}

/// Lanes that continue together leave any join that expects only some of them.
void leave_partial_joins(Warp& warp, LaneMask lanes) {
  for (Join& join : warp.joins) {
    if ((join.mask & lanes) != lanes) join.mask &= ~lanes;
  }
}

/// Makes one group of those that wait in `state` at the same point of the same calls.
void merge_waiting(Warp& warp, State state) {
  auto& groups = warp.groups;
  for (size_t kept = 0; kept < groups.size(); ++kept) {
    if (groups[kept].state != state) continue;
    for (size_t other = groups.size() - 1; other > kept; --other) {
      const Group& twin = groups[other];
      if (twin.state != state || twin.pc != groups[kept].pc || twin.calls != groups[kept].calls) continue;
      if (state == State::at_barrier && twin.awaits != groups[kept].awaits) continue;
      groups[kept].mask |= twin.mask;
      groups[kept].awaits |= twin.awaits;
      groups.erase(groups.begin() + static_cast<ptrdiff_t>(other));
      leave_partial_joins(warp, groups[kept].mask);
    }
  }
}

/// The others keep their order.
Group& make_last(Warp& warp, std::vector<Group>::iterator group) {
  for (; std::next(group) != warp.groups.end(); ++group) std::iter_swap(group, std::next(group));
  return *group;
}

/// Lets the lanes that have arrived at a join go on as one group, whether or not more are to come.
void pass_join(Warp& warp, Join& join) {
  const LaneMask arrived = std::exchange(join.arrived, 0);
  join.mask &= ~arrived;
  const auto has_arrived = [&](const Group& group) { return (group.mask & arrived) != 0; };
  const auto first = std::ranges::find_if(warp.groups, has_arrived);
  const auto others_end = std::remove_if(std::next(first), warp.groups.end(), has_arrived);
  warp.groups.erase(others_end, warp.groups.end());
  Group& merged = make_last(warp, first);
  merged.mask = arrived;
  merged.state = State::runnable;
  merged.spins = 0;
}

/// Volta's forward-progress guarantee: lanes that only wait to reconverge may run ahead.
bool pass_a_join_early(Warp& warp) {
  for (Join& join : warp.joins | std::views::reverse) {
    if (join.arrived == 0) continue;
    pass_join(warp, join);
    return true;
  }
  return false;
}

void exchange_with_others(Context& context, const Group& group) {
  Warp& warp = *context.warp;
  const LaneMask others = group.awaits & warp.live & ~group.mask;
  if (others == 0) return;
  const std::optional<uint32_t> pairing = group.pc->as<WarpSync>().pairing;
  for (const Group& other : warp.groups) {
    if ((other.mask & others) != 0 && (!pairing || other.pc->as<WarpSync>().pairing != pairing))
      context.refuse(*group.pc, "lanes wait for each other at .sync instructions that do not match");
  }
  warp.exchanges.complete(group.mask, others);
}

void pass_complete_syncs(Context& context) {
  Warp& warp = *context.warp;
  if (lanes_in(warp, State::at_sync) == 0) return;
  merge_waiting(warp, State::at_sync);
  const LaneMask absent = warp.live & ~lanes_in(warp, State::at_sync);
  const auto is_complete = [&](const Group& group) {
    return group.state == State::at_sync && (group.awaits & absent) == 0;
  };
  for (const Group& group : warp.groups) {
    if (is_complete(group) && group.pc->as<WarpSync>().exchanges_values) exchange_with_others(context, group);
  }
  for (Group& group : warp.groups) {
    if (!is_complete(group)) continue;
    group.state = State::runnable;
    group.pc = group.pc->next();
  }
}

void pass_barrier_if_complete(Context& context, Barrier& barrier) {
  Block& block = *context.warp->block;
  const uint32_t expected = barrier.expected_warps != 0 ? barrier.expected_warps : block.live_warps;
  if (barrier.arrived_warps == 0 || barrier.arrived_warps < expected) return;
  if (context.sm.is_timed) barrier.note_arrival(context.warp->index, context.sm.clock.leave_warp());
  const Tick passed_at = context.sm.is_timed
                             ? barrier.last_arrival + to_ticks(context.grid.device.barrier_latency)
                             : context.sm.clock.now();
  for_each_bit(barrier.waiting, [&](uint32_t index) {
    Warp& warp = block.warps[index];
    const Op& op = *warp.groups.back().pc;
    if (context.grid.on_barrier) [[unlikely]] {
      context.grid.on_barrier({block.index, to_cycles(warp.free_at), to_cycles(passed_at), op.location,
                               warp.index, barrier.last_warp});
    }
    leave_barrier(warp);
    warp.barrier_votes = barrier.votes;
    warp.barrier_voters = barrier.voters;
    context.sm.wake(warp, passed_at, op, events::Wait::barrier);
  });
  barrier = {};
  ++block.barriers_passed;
}

const Op* wait_at_barrier(Context& context, uint32_t barrier) {
  Warp& warp = *context.warp;
  if (barrier == Cluster::kBarrier) {
    warp.block->cluster->wait(context);
    return nullptr;
  }
  warp.stall = Stall::barrier;
  warp.block->barriers[barrier].waiting |= uint64_t{1} << warp.index;
  signal_barrier(context, barrier, warp.barrier_threads);
  return nullptr;
}

const Op* end_warp(Context& context) {
  Block& block = *context.warp->block;
  context.warp->stall = Stall::exited;
  --block.live_warps;
  for (Barrier& barrier : std::span(block.barriers).first(context.grid.program.barriers))
    pass_barrier_if_complete(context, barrier);
  return nullptr;
}

const Op* run_next_group(Context& context) {
  Warp& warp = *context.warp;
  if (warp.groups.empty()) return end_warp(context);
  pass_complete_syncs(context);
  for (Join& join : warp.joins) {
    if (join.arrived != 0 && join.arrived == join.mask) pass_join(warp, join);
  }
  if (lanes_in(warp, State::runnable) == 0 && !is_lockstep(context)) pass_a_join_early(warp);
  std::erase_if(warp.joins, [](const Join& join) { return join.mask == 0; });

  const auto runnable = std::ranges::find(warp.groups | std::views::reverse, State::runnable, &Group::state);
  if (runnable != warp.groups.rend()) {
    make_last(warp, std::prev(runnable.base()));
    return context.enter(warp);
  }
  const uint32_t barrier = warp.groups.back().awaits;
  const auto is_at_it = [&](const Group& group) {
    return group.state == State::at_barrier && group.awaits == barrier;
  };
  if (std::ranges::all_of(warp.groups, is_at_it)) {
    merge_waiting(warp, State::at_barrier);
    return wait_at_barrier(context, barrier);
  }
  warp.stall = Stall::deadlock;
  return nullptr;
}

void park(Context& context, const Op& op, State state, uint32_t awaits) {
  Group& group = context.group();
  group.pc = &op;
  group.state = state;
  group.awaits = awaits;
}

}  // namespace

void split_off(Context& context, LaneMask lanes, const Op* pc) {
  context.group().mask &= ~lanes;
  Group& diverged = context.warp->groups.emplace_back(context.group());
  diverged.mask = lanes;
  diverged.pc = pc;
  diverged.spins = 0;
}

// A region in which these lanes have no join yet is one that they have not diverged in, so they are all of
// its lanes.
void expect_join(Context& context, const Op& op) {
  const Program& program = context.grid.program;
  std::vector<Join>& joins = context.warp->joins;
  const auto depth = static_cast<uint32_t>(context.group().calls.size());
  const Join* around = innermost_join(*context.warp, context.mask);
  const uint32_t joined = around != nullptr && around->call_depth == depth ? around->region : kNoRegion;
  const uint32_t innermost = program.blocks[op.block].region;

  const auto first_new = std::ssize(joins);
  for (uint32_t region = innermost; region != joined && region != kNoRegion;
       region = program.regions[region].parent) {
    joins.push_back({context.op_at(program.regions[region].join), region, depth, context.mask});
  }
  std::reverse(joins.begin() + first_new, joins.end());
  if (op.join != kNoOp) joins.push_back({context.op_at(op.join), innermost, depth, context.mask});
}

bool scatter(Context& context, const Op& op, const std::function<const Op*(uint32_t lane)>& target_of) {
  for (LaneMask left = context.mask;;) {
    const Op* target = target_of(std::countr_zero(left));
    LaneMask together = 0;
    for_each_bit(left, [&](uint32_t lane) { together |= LaneMask{target_of(lane) == target} << lane; });
    context.group().pc = target;
    if (together == left) return left != context.mask;
    if (left == context.mask) expect_join(context, op);
    left &= ~together;
    split_off(context, left, nullptr);
  }
}

const Op* arrive_at_label(Context& context, const Op& label) {
  const Program& program = context.grid.program;
  Warp& warp = *context.warp;
  while (Join* join = innermost_join(warp, context.mask)) {
    if (join->call_depth != context.group().calls.size()) break;
    if (join->at == &label) {
      join->arrived |= context.mask;
      park(context, label, State::at_join, 0);
      return run_next_group(context);
    }
    if (is_in_region(program, label, join->region)) break;
    join->mask &= ~context.mask;
    if (join->mask == 0) warp.joins.erase(warp.joins.begin() + (join - warp.joins.data()));
  }
  return label.next();
}

const Op* arrive_at_sync(Context& context, const Op& op, LaneMask lanes) {
  if ((lanes & context.warp->live & ~context.mask) == 0 || is_lockstep(context)) return op.next();
  park(context, op, State::at_sync, lanes);
  return run_next_group(context);
}

const Op* arrive_at_barrier(Context& context, const Op& op, uint32_t barrier, uint32_t threads) {
  park(context, op, State::at_barrier, barrier);
  context.warp->barrier_threads = threads;
  // In lock-step any lane arrives for its whole warp.
  if (context.warp->groups.size() == 1 || is_lockstep(context)) return wait_at_barrier(context, barrier);
  return run_next_group(context);
}

void leave_barrier(Warp& warp) {
  warp.stall = Stall::none;
  for (Group& group : warp.groups) {
    if (group.state != State::at_barrier) continue;
    group.state = State::runnable;
    group.pc = group.pc->next();
  }
}

void signal_barrier(Context& context, uint32_t barrier, uint32_t threads) {
  Barrier& signalled = context.warp->block->barriers[barrier];
  ++signalled.arrived_warps;
  if (context.sm.is_timed) context.warp->free_at = context.sm.clock.leave_warp();
  signalled.note_arrival(context.warp->index, context.warp->free_at);
  signalled.expected_warps = (threads + kWarpSize - 1) / kWarpSize;
  pass_barrier_if_complete(context, signalled);
}

bool could_run_other_lanes(const Context& context) {
  const Warp& warp = *context.warp;
  return !is_lockstep(context) &&
         ((lanes_in(warp, State::runnable) | lanes_in(warp, State::at_join)) & ~context.mask) != 0;
}

const Op* yield_to_other_lanes(Context& context, const Op* pc) {
  Warp& warp = *context.warp;
  if (!could_run_other_lanes(context)) return pc;
  context.group().pc = pc;
  std::rotate(warp.groups.begin(), std::prev(warp.groups.end()), warp.groups.end());
  pass_a_join_early(warp);
  return run_next_group(context);
}

const Op* exit_lanes(Context& context, const Op* next) {
  Warp& warp = *context.warp;
  warp.live &= ~context.active;
  if (context.grid.program.has_clusters) [[unlikely]]
    warp.block->cluster->exit(context);
  for (Join& join : warp.joins) join.mask &= warp.live;
  Group& group = context.group();
  group.mask &= warp.live;
  group.pc = next;
  if (group.mask == 0) warp.groups.pop_back();
  return run_next_group(context);
}

}  // namespace warpglass::sim
