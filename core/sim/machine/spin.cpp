#include "core/sim/machine/spin.h"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <span>

#include "core/sim/machine/context.h"

namespace warpglass::sim {
namespace {

/// A back-off that keeps changing is watched for this many iterations, and the later half give its mean.
constexpr uint32_t kVaryingIterations = 32;

/// Whether an atomic would change its word, given a suitable value there.
bool can_change(const Context& context, const Op& op, uint32_t lane, const events::SyncEvent& event) {
  if (event.kind == events::SyncEvent::Kind::load) return false;
  const uint64_t operand = low_bits(context.lane(op.sources[1], lane), 8 * op.access.width);
  switch (op.as<AtomicUpdate>()) {
    case AtomicUpdate::compare_and_swap: return operand != event.proposed;
    case AtomicUpdate::add:
    case AtomicUpdate::bit_or:
    case AtomicUpdate::bit_xor: return operand != 0;
    default: return true;
  }
}

/// For a poll whose value is only compared: the values for which that comparison turns out differently.
Condition turning_values(const Context& context, const Op& poll, uint32_t lane, Condition differs) {
  const auto is_polled = [&](Operand source) {
    return !source.is_constant && source.index == poll.results[0].index;
  };
  const Op* test = poll.next();
  while (std::ranges::none_of(test->sources, is_polled)) test = test->next();
  const bool is_on_left = is_polled(test->sources[0]);
  uint32_t holding = test->as<Comparison>().outcomes;
  if (!is_on_left) {
    holding = (holding & Comparison::equal) | ((holding & Comparison::less) != 0 ? Comparison::greater : 0) |
              ((holding & Comparison::greater) != 0 ? Comparison::less : 0);
  }
  Condition turning = differs;
  turning.is_signed = ptx::is_signed(test->type);
  turning.key = turning.rank(context.lane(test->sources[is_on_left ? 1 : 0], lane));
  const bool holds = (holding & Condition::outcome_of(turning.rank(differs.key), turning.key)) != 0;
  turning.outcomes =
      (holds ? ~holding : holding) & (Comparison::less | Comparison::equal | Comparison::greater);
  return turning;
}

void add_conditions(const Context& context, const Op& op, uint32_t lane, const events::SyncEvent& event,
                    bool is_claim, std::vector<Condition>& conditions) {
  const auto add = [&](const Condition& condition) {
    if (conditions.empty() || conditions.back() != condition) conditions.push_back(condition);
  };
  const std::optional<events::SyncEvent>& failed = context.warp->spins.failed_claim;
  Condition differs{.word = event.word,
                    .bytes = op.access.width,
                    .outcomes = Comparison::less | Comparison::greater,
                    .claims = is_claim || (failed && failed->word == event.word),
                    .key = event.before};
  // A change of the word's other bits is nothing that it could claim.
  if (event.kind == events::SyncEvent::Kind::bitwise && event.before != event.proposed)
    differs.claims = false;
  const bool swaps = is_claim && event.kind == events::SyncEvent::Kind::compare_and_swap;
  if (!op.loop.is_only_compared || (is_claim && !swaps)) return add(differs);
  Condition turning = turning_values(context, op, lane, differs);
  if (!swaps) return add(turning);
  // A swap also acts on the value that it expects, which in a barrier is not the one that ends the wait.
  Condition expected = turning;
  expected.outcomes = Comparison::equal;
  expected.key = expected.rank(context.lane(op.sources[1], lane));
  add(expected);
  if (turning == expected) return;
  turning.claims = false;
  add(turning);
}

void note_visit(const Context& context, const Op& op, const SpinFacts& facts, Iteration& iteration) {
  auto visit = std::ranges::find(iteration.path, op.block, &Iteration::Visit::block);
  if (visit == iteration.path.end()) visit = iteration.path.insert(visit, {op.block});
  ++visit->warps;
  visit->lanes += std::popcount(context.mask);
  visit->divergent += context.active != 0 && context.active != context.mask ? 1 : 0;
  iteration.has_barrier |= facts.has_barrier;
  iteration.has_warp_sync |= facts.has_warp_sync;
  iteration.touches_shared |= facts.touches_shared;
}

/// Starts to follow the running lanes, as a spin of their own.
Spin& begin_spin(const Context& context) {
  Spins& spins = context.warp->spins;
  spins.forget(context.mask);
  const auto unused = std::ranges::find(spins.all, 0, &Spin::lanes);
  Spin& spin = unused != spins.all.end() ? *unused : spins.all.emplace_back();
  spin.lanes = context.mask;
  spin.branch = nullptr;
  spin.is_steady = false;
  spin.current.clear();
  return spin;
}

void add_time(Spins& spins, Iteration& iteration, events::Cycle now) {
  iteration.was_interrupted |= !spins.timed_until;
  const events::Cycle since = spins.timed_until.value_or(now);
  spins.timed_until = std::max(now, since);
  if (!iteration.is_awaiting) iteration.paused += std::max(now, since) - since;
}

void compare_with_last(const Context& context, const Op& branch, const SpinFacts& facts, Spin& spin) {
  uint64_t state = hash_registers(context, branch.loop.steering);
  if (spin.current.touches_shared && !spin.current.polls.empty()) {
    const std::vector<std::byte>& shared = context.warp->block->shared;
    state += boost::hash_range(shared.begin(), shared.end());
  }
  const uint64_t pauses = hash_registers(context, facts.pauses);
  const bool is_same = std::exchange(spin.state, state) == state && spin.branch == &branch;
  const bool pauses_alike = std::exchange(spin.pauses, pauses) == pauses;
  spin.repeats = is_same ? spin.repeats + 1 : 0;
  spin.is_steady &= is_same;
  if (spin.current.was_interrupted) return;
  spin.is_steady = is_same && (pauses_alike || spin.repeats >= kVaryingIterations);
  const uint32_t averaged = std::max(spin.repeats, kVaryingIterations / 2 + 1) - kVaryingIterations / 2;
  spin.pause += (static_cast<double>(spin.current.paused) - spin.pause) / (pauses_alike ? 1 : averaged);
}

/// The running lanes all go round again.
void close_iteration(const Context& context, const Op& branch, const SpinFacts& facts, Spin* followed) {
  Spin& spin = followed != nullptr && followed->lanes == context.mask ? *followed : begin_spin(context);
  if (branch.loop.is_tight_spin) {
    // It carries no state, so one iteration in which no lane changed anything is proof enough.
    spin.is_steady = std::ssize(spin.current.polls) == std::popcount(context.mask);
    spin.pause = 0;
  } else {
    compare_with_last(context, branch, facts, spin);
  }
  spin.branch = &branch;
  std::swap(spin.current, spin.last);
  spin.current.clear();
}

/// If the loop has a barrier, the block's other warps go round with this one, and have to be as idle.
bool block_only_repeats(const Warp& warp) {
  return std::ranges::all_of(warp.block->warps, [&](const Warp& other) {
    const Spin* spin = other.spins.of(other.live);
    return other.live == 0 || (spin != nullptr && spin->is_steady && spin->lanes == other.live &&
                               spin->last.has_barrier && (&other == &warp || spin->last.polls.empty()));
  });
}

/// Whether the spin depends on nothing but its polls, and this iteration's have so far gone as the last
/// one's.
bool repeats_alone(const Spin& spin, const Warp& warp) {
  const Iteration& last = spin.last;
  return spin.is_steady && !last.polls.empty() && !last.has_barrier && !last.touches_shared &&
         (!last.has_warp_sync || spin.lanes == warp.live) &&
         std::ranges::mismatch(spin.current.conditions, last.conditions).in1 == spin.current.conditions.end();
}

auto overlaps(LaneMask lanes) {
  return [lanes](const Spin& spin) { return (spin.lanes & lanes) != 0; };
}

}  // namespace

Spin* Spins::of(LaneMask lanes) {
  const auto found = std::ranges::find_if(all, overlaps(lanes));
  return found != all.end() ? &*found : nullptr;
}

const Spin* Spins::of(LaneMask lanes) const {
  const auto found = std::ranges::find_if(all, overlaps(lanes));
  return found != all.end() ? &*found : nullptr;
}

uint64_t hash_registers(const Context& context, std::span<const Operand> registers, uint64_t hash) {
  for (Operand held : registers) {
    Lanes scratch;
    const Lanes& values = context.lanes(held, scratch);
    for_each_bit(context.mask, [&](uint32_t lane) {
      hash = std::rotl(hash, 23) * kGolden + low_bits(values[lane], held.bits);
    });
  }
  return hash;
}

void Iteration::clear() {
  polls.clear();
  conditions.clear();
  path.clear();
  first_poll = nullptr;
  paused = requests = 0;
  is_awaiting = was_interrupted = has_barrier = has_warp_sync = touches_shared = false;
}

void follow_block(Context& context, const Op& last_op) {
  Spins& spins = context.warp->spins;
  const SpinFacts& facts = context.grid.program.blocks[last_op.block].spin;
  if (!facts.is_quiet) spins.have_worked |= context.mask;
  const bool goes_round = facts.closes_loop && context.active == context.mask;
  const bool splits = facts.closes_loop && context.active != 0;
  if (!facts.is_repeatable || (!goes_round && (splits || last_op.loop.is_tight_spin))) {
    spins.timed_until.reset();
    return spins.forget(context.mask);
  }
  Spin* spin = spins.of(context.mask);
  if (spin != nullptr) {
    add_time(spins, spin->current, context.sm.clock.warp_cycle());
    spin->current.requests += std::exchange(spin->current.is_awaiting, false) ? 1 : 0;
    note_visit(context, last_op, facts, spin->current);
  }
  spins.timed_until = context.sm.clock.warp_cycle();
  if (goes_round) close_iteration(context, last_op, facts, spin);
}

void follow_poll(Context& context, const Op& op, uint32_t lane, const events::SyncEvent& event) {
  Spins& spins = context.warp->spins;
  Spin* spin = spins.of(context.mask);
  if (event.word.is_shared()) {
    if (spin != nullptr) spin->current.touches_shared = true;
    return;
  }
  if (event.changes()) return spins.forget(context.mask);
  const bool is_claim = can_change(context, op, lane, event);
  if (is_claim) spins.failed_claim = event;
  if (op.loop.is_tight_spin && (spin == nullptr || spin->lanes != context.mask)) spin = &begin_spin(context);
  if (spin == nullptr) return;
  Iteration& iteration = spin->current;
  if (iteration.polls.empty()) iteration.first_poll = &op;
  if (!iteration.is_awaiting) add_time(spins, iteration, event.time);
  iteration.is_awaiting = true;
  iteration.polls.push_back(event);
  add_conditions(context, op, lane, event, is_claim, iteration.conditions);
}

LaneMask repeating_lanes(const Context& context, const Op& poll) {
  const Warp& warp = *context.warp;
  const Spin* own = warp.spins.of(context.mask);
  if (own == nullptr || own->last.first_poll != &poll || (context.mask & ~own->lanes) != 0) return 0;
  if (own->last.has_barrier) return block_only_repeats(warp) ? own->lanes : 0;
  if (!repeats_alone(*own, warp)) return 0;
  LaneMask lanes = own->lanes;
  for (const Group& group : warp.groups) {
    const bool may_run = group.state == Group::State::runnable || group.state == Group::State::at_join;
    if (!may_run || (group.mask & ~lanes) == 0 || context.grid.is_lockstep) continue;
    const Spin* other = warp.spins.of(group.mask);
    if (group.state != Group::State::runnable || other == nullptr || other->lanes != group.mask ||
        !repeats_alone(*other, warp))
      return 0;
    lanes |= group.mask;
  }
  return lanes;
}

}  // namespace warpglass::sim
