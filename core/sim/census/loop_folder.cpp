#include "core/sim/census/loop_folder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/sim/machine/divergence.h"

namespace warpglass::sim {

void check_steps(double steps) {
  if (steps <= kMaxSteps) return;
  throw InputError(fmt::format(
      "the launch executes over {:.0e} warp instructions, which is the limit, or a loop in it never ends",
      kMaxSteps));
}

uint32_t LoopFolder::LoopState::period() const {
  constexpr std::array<uint32_t, 7> kPeriods{1, 1, 2, 4, 3, 8, 6};
  return kPeriods[failures % kPeriods.size()];
}

void LoopFolder::LoopState::fail() {
  constexpr uint32_t kMaxWait = 256;
  lanes = 0;
  wait = std::min(kMaxWait, failures * failures / 4);
  failures = (failures + 1) % (1U << 15);
}

void LoopFolder::start_warp() {
  steps = barriers = 0;
  for (LoopState& loop : loops_) loop.lanes = loop.failures = loop.wait = 0;
  trials_.clear();
  counts_.clear();
  requests.clear();
}

size_t LoopFolder::loop_of(const Context& context, const Op& branch) {
  const size_t depth = context.group().calls.size();
  const size_t index =
      std::ranges::find_if(
          loops_, [&](const LoopState& loop) { return loop.branch == &branch && loop.call_depth == depth; }) -
      loops_.begin();
  if (index == loops_.size())
    loops_.push_back(
        {.branch = &branch, .call_depth = depth, .snapshot = std::vector<Held>(branch.loop.live.size())});
  return index;
}

void LoopFolder::take_snapshot(const Context& context, LoopState& loop) {
  loop.lanes = context.mask;
  loop.wait = loop.period() - 1;
  Held* held = loop.snapshot.data();
  for (const Operand& live : loop.branch->loop.live) {
    held->value = context.value(live);
    if (!held->value.is_compact() && !live.is_predicate()) held->lanes = context.lanes(live, held->lanes);
    ++held;
  }
}

std::optional<int64_t> LoopFolder::change_since(const Context& context, const Operand& live,
                                                const Held& held) {
  const Value now = context.value(live);
  const Value then = held.value;
  if (live.is_predicate())
    return ((now.base ^ then.base) & context.mask) == 0 ? std::optional(0) : std::nullopt;
  if (now.is_compact() && now.pattern == then.pattern) return sign_extend(now.base - then.base, live.bits);
  const auto change_in = [&](uint32_t lane) {
    const uint64_t before = then.is_compact()
                                ? then.base + (then.is_uniform() ? 0 : then.pattern->offsets[lane])
                                : held.lanes[lane];
    return sign_extend(context.lane(live, lane) - before, live.bits);
  };
  const int64_t change = change_in(context.first_lane());
  for (LaneMask left = context.mask; left != 0; left &= left - 1) {
    if (change_in(std::countr_zero(left)) != change) return std::nullopt;
  }
  return change;
}

/// Abandons the trials of loops that the lanes have left. False if the branch only returns into the loop on
/// trial, from code that was laid out after it.
bool LoopFolder::unwind_to(const Context& context, const Op& branch, Slopes& slopes) {
  const size_t depth = context.group().calls.size();
  for (; in_trial(); abandon(slopes)) {
    const LoopState& tried = loops_[trials_.back().loop];
    if (depth != tried.call_depth) {
      if (depth > tried.call_depth) break;
    } else if (&branch == tried.branch) {
      break;
    } else if (branch.targets[0] > tried.branch->targets[0] &&
               context.op_at(branch.targets[0]) <= tried.branch) {
      return &branch < tried.branch;
    }
  }
  return true;
}

void LoopFolder::iterate(Context& context, const Op& branch, Slopes& slopes, uint64_t max_steps,
                         uint64_t max_barriers) {
  if (!unwind_to(context, branch, slopes)) return;
  const size_t index = loop_of(context, branch);
  LoopState& loop = loops_[index];
  if (loop.wait != 0) {
    --loop.wait;
    return;
  }
  context.active = context.mask;
  if (!in_trial() || trials_.back().loop != index) {
    if (loop.lanes != context.mask) return take_snapshot(context, loop);
    if (trials_.size() < kMaxFoldedLoops) begin_trial(context, index, slopes);
    return;
  }
  // A loop that nothing bounds is left for the HangWatch.
  if (!has_repeated(context, slopes) || slopes.loop_extent() == 1 ||
      slopes.loop_extent() == Slopes::kUnbounded)
    return abandon(slopes);
  const Trial& trial = trials_.back();
  const bool follows = barriers != trial.barriers && max_barriers != UINT64_MAX;
  const uint64_t more = follows ? (max_barriers - barriers) / (barriers - trial.barriers)
                                : (std::max(max_steps, steps) - steps) / (steps - trial.steps);
  fold(context, slopes, 1 + spin(context, std::min(slopes.loop_extent() - 1, more)));
}

void LoopFolder::leave(const Context& context, const Op& branch, Slopes& slopes) {
  const size_t index = loop_of(context, branch);
  unwind_to(context, branch, slopes);
  // The loop's end is no reason to think that it cannot be folded.
  if (in_trial() && trials_.back().loop == index) end_trial(slopes, 1);
  if (loops_[index].lanes != 0) loops_[index].lanes = loops_[index].wait = 0;
}

void LoopFolder::begin_trial(Context& context, size_t index, Slopes& slopes) {
  LoopState& loop = loops_[index];
  const std::vector<Operand>& live = loop.branch->loop.live;
  for (size_t i = 0; i < live.size(); ++i) {
    const std::optional<int64_t> change = change_since(context, live[i], loop.snapshot[i]);
    if (!change) return loop.fail();
    loop.snapshot[i].change = *change;
  }
  take_snapshot(context, loop);
  const uint32_t dimension = slopes.open_loop();
  for (size_t i = 0; i < live.size(); ++i) {
    Held& held = loop.snapshot[i];
    held.unknown = slopes.deferring_pins([&] { held.slope = slopes.of(live[i]); });
    held.slope.set(dimension, held.change);
    if (held.change != 0 || held.unknown != 0) slopes.set(live[i], held.slope, held.unknown);
  }
  trials_.push_back({index, dimension, requests.size(), counts_.size(), steps, barriers,
                     context.warp->groups.size(), context.warp->joins, context.group().calls,
                     context.group().spins});
}

bool LoopFolder::has_repeated(const Context& context, Slopes& slopes) const {
  const Trial& trial = trials_.back();
  const LoopState& loop = loops_[trial.loop];
  if (slopes.loop_extent() == 1 || context.mask != loop.lanes ||
      context.warp->groups.size() != trial.groups || context.warp->joins != trial.joins ||
      context.group().calls != trial.calls)
    return false;
  DimensionMask bent = 0;
  const Held* held = loop.snapshot.data();
  for (const Operand& live : loop.branch->loop.live) {
    if (change_since(context, live, *held) != held->change) return false;
    const auto matters = [&](int64_t growth) { return low_bits(growth, live.bits) != 0; };
    bent |= ~held->unknown &
            slopes.deferring_pins([&] { slopes.pin(slopes.of(live).minus(held->slope).where(matters)); });
    ++held;
  }
  if ((bent >> trial.dimension & 1) != 0) return false;
  slopes.pin(bent);
  return true;
}

/// Counts the spins of up to `more` repeats of the trial, and returns how many. They stop short of the spin
/// at which a loop on a loaded value lets other lanes run.
uint64_t LoopFolder::spin(const Context& context, uint64_t more) const {
  const Trial& trial = trials_.back();
  uint32_t& spins = context.group().spins;
  const uint32_t each = spins - trial.spins;
  // Lanes that reconverge count from 0 again.
  const auto diverges = [](const auto& count) { return count.second.divergent != 0; };
  if (each == 0 || std::ranges::any_of(std::span(counts_).subspan(trial.first_count), diverges)) return more;
  if (could_run_other_lanes(context))
    more = std::min<uint64_t>(more, ~spins % kIterationsBeforeYielding / each);
  spins += more * each;
  return more;
}

void LoopFolder::fold(Context& context, Slopes& slopes, uint64_t count) {
  const Trial& trial = trials_.back();
  LoopState& loop = loops_[trial.loop];
  const uint64_t more = count - 1;
  const uint64_t per_iteration = steps - trial.steps;
  check_steps(static_cast<double>(steps) + static_cast<double>(more) * static_cast<double>(per_iteration));
  const Held* held = loop.snapshot.data();
  for (const Operand& live : loop.branch->loop.live) {
    const uint64_t leap = more * held++->change;
    if (leap == 0) continue;
    if (const Value value = context.value(live); value.is_compact()) {
      context.set(live, {value.base + leap, value.pattern});
    } else {
      Lanes& lanes = context.open(live);
      for_each_bit(context.mask, [&](uint32_t lane) { lanes[lane] += leap; });
    }
  }
  for (auto& [block, added] : std::span(counts_).subspan(trial.first_count)) {
    context.worker.block_counts[block].add(added, more);
    added.add(added, more);
  }
  for (RepeatedRequest& request : requests.from(trial.first_request))
    set_count(request, trial.dimension, count, per_iteration);
  steps += more * per_iteration;
  barriers += more * (barriers - trial.barriers);
  // A short fold may hide a longer one with another period.
  constexpr uint64_t kMinWorthwhile = 4;
  loop.lanes = 0;
  if (count < kMinWorthwhile) {
    loop.fail();
  } else if (loop.period() == 1) {
    loop.failures = 0;
  }
  end_trial(slopes, count);
}

void LoopFolder::end_trial(Slopes& slopes, uint64_t count) {
  slopes.close_loop(count);
  trials_.pop_back();
  if (!in_trial()) counts_.clear();
}

void LoopFolder::abandon(Slopes& slopes) {
  loops_[trials_.back().loop].fail();
  end_trial(slopes, 1);
}

}  // namespace warpglass::sim
