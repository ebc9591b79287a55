#include "core/sim/machine/sleepers.h"

#include <algorithm>
#include <cmath>

namespace warpglass::sim {
namespace {

/// In a longer queue, the next to poll is sought among this many, from a random place.
constexpr size_t kMaxCompared = 8;

/// A woken warp needs two requests to see a lock free and take it. It is given twice as long.
constexpr double kPeriodsPerTurn = 4;

events::Word line_of(events::Word word) {
  return events::Word::global(word.buffer(), word.offset() / kLineBytes * kLineBytes);
}

Tick ticks_of(double cycles) { return static_cast<Tick>(cycles * static_cast<double>(to_ticks(1))); }

}  // namespace

Sleepers::Loads Sleepers::loads_of(std::span<const events::SyncEvent> polls) {
  Loads loads;
  for (auto poll = polls.begin(); poll != polls.end();) {
    const auto differs = [&](const events::SyncEvent& other) {
      return other.word != poll->word || other.instruction != poll->instruction;
    };
    const auto is_alike = [&](const events::SyncEvent& other) { return !differs(other); };
    const bool is_atomic = poll->kind != events::SyncEvent::Kind::load;
    const Load load{line_of(poll->word),
                    is_atomic ? static_cast<uint32_t>(std::count_if(poll, polls.end(), is_alike)) : 0,
                    poll->instruction};
    const auto known = std::ranges::find_if(loads, [&](const Load& other) {
      return other.line == load.line && other.instruction == load.instruction;
    });
    if (known == loads.end()) {
      loads.push_back(load);
    } else {
      known->turns = std::max(known->turns, load.turns);
    }
    poll = std::find_if(poll, polls.end(), differs);
  }
  return loads;
}

/// A slice looks up one line per cycle, and each partition has its own copy for loads.
double Sleepers::service_of(const Load& load) const {
  return load.turns != 0 ? load.turns * grid_.device.l2.atomic_cycles : 1.0 / grid_.device.l2.partitions;
}

bool Sleepers::is_met(const Spin& spin) const {
  return std::ranges::any_of(spin.last.conditions, [&](const Condition& one) { return lists_.holds(one); });
}

bool Sleepers::takes(Context& context, const Op& poll) {
  const LaneMask lanes = repeating_lanes(context, poll);
  const auto may_go_on = [&](const Spin& spin) { return (spin.lanes & lanes) != 0 && is_met(spin); };
  if (lanes != 0 && std::ranges::none_of(context.warp->spins.all, may_go_on)) {
    admit(context, poll, lanes);
    return true;
  }
  if (context.sm.is_timed && !queues_.empty()) delay(context, poll);
  return false;
}

void Sleepers::delay(Context& context, const Op& poll) {
  Warp& warp = *context.warp;
  const std::span<const events::SyncEvent> all = grid_.sync_events;
  const auto issued = static_cast<double>(to_cycles(warp.deferred_at));
  for (const Load& load : loads_of(all.last(std::min<size_t>(all.size(), std::popcount(context.active))))) {
    const auto queue = queues_.find(load.line);
    const double service = service_of(load);
    const double wait = queue != queues_.end() ? queue->second.delay_at(issued, service) : 0;
    if (wait <= 0) continue;
    context.sm.clock.wait_until(ticks_of(issued + wait + service + grid_.device.l2.latency), warp.free_at,
                                poll.location, events::Wait::long_scoreboard);
  }
}

// What it waited beyond an idle L2's answer was queueing, which the PollQueue decides from now on.
void Sleepers::add_spin(Sleeper& sleeper, Spin& spin) const {
  const Loads loads = loads_of(spin.last.polls);
  const OpTime& test = spin.branch->time;
  const double answer =
      grid_.device.l2.latency + service_of(std::ranges::max(loads, {}, &Load::turns)) +
      static_cast<double>(to_cycles(test.after_wait + test.latency + spin.last.first_poll->time.latency));
  sleeper.spins.push_back(&spin);
  sleeper.loads.insert(sleeper.loads.end(), loads.begin(), loads.end());
  sleeper.period += spin.pause + spin.last.requests * answer;
  sleeper.requests += spin.last.requests;
  sleeper.chances += spin.last.conditions == sleeper.spins.front()->last.conditions ? 1 : 0;
}

void Sleepers::admit(Context& context, const Op& poll, LaneMask lanes) {
  Warp& warp = *context.warp;
  Spin& own = *warp.spins.of(context.mask);
  const uint32_t number = own.last.polls.front().thread_slot / kWarpSize;
  if (number >= sleepers_.size()) sleepers_.resize(number + 1);
  Sleeper& sleeper = sleepers_[number] = {&context.sm, &warp};
  add_spin(sleeper, own);
  for (Spin& spin : warp.spins.all) {
    if ((spin.lanes & lanes & ~own.lanes) != 0) add_spin(sleeper, spin);
  }

  const auto now = static_cast<double>(to_cycles(warp.deferred_at));
  for (Load& load : sleeper.loads) {
    PollQueue& queue = queues_[load.line];
    load.queue = &queue;
    load.service = context.sm.is_timed ? service_of(load) / sleeper.requests : 0;
    queue.join(now, load.service, sleeper.period / sleeper.requests);
    if (sleeper.queue == nullptr || queue.slowdown() > sleeper.queue->slowdown()) sleeper.queue = &queue;
  }
  sleeper.progress = sleeper.queue->progress_at(now);
  sleeper.stampedes = sleeper.queue->stampedes();

  const bool tests_first = poll.access.operation == events::Operation::load && context.sm.is_timed;
  const double claim_cycles = static_cast<double>(own.last.polls.size()) * grid_.device.l2.atomic_cycles;
  for (const Spin* spin : sleeper.spins) {
    for (const Condition& condition : spin->last.conditions)
      lists_.add(number, condition, tests_first ? claim_cycles : 0);
  }
  warp.stall = Stall::polling;
  warp.spins.asleep = lanes;
  context.group().pc = &poll;
}

double Sleepers::polls_since(const Sleeper& sleeper, double time) {
  return std::max(0.0, sleeper.queue->progress_at(time) - sleeper.progress) / sleeper.period;
}

double Sleepers::next_poll(const Sleeper& sleeper, double time) {
  const double polls = polls_since(sleeper, time) * sleeper.chances;
  return sleeper.queue->time_after(time, (std::floor(polls) + 1 - polls) * sleeper.period / sleeper.chances);
}

void Sleepers::wake_on_changes(events::Cycle epoch_length) {
  if (lists_.empty()) return turns_.clear();
  // Waking adds events, so neither a reference nor the end stays valid.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (size_t index = 0, end = grid_.sync_events.size(); index < end; ++index) {
    if (!grid_.sync_events[index].changes() || grid_.sync_events[index].word.is_shared()) continue;
    const events::SyncEvent change = grid_.sync_events[index];
    const events::Word word = change.word.surrounding();
    if (const auto found = turns_.find(word); found != turns_.end()) {
      const Turn turn = found->second;
      turns_.erase(found);
      const auto free_for = static_cast<double>(change.time - std::min(change.time, turn.offered_at));
      if (turn.claim_cycles > 0 && change.kind > events::SyncEvent::Kind::store)
        turn.queue->stampede(static_cast<double>(change.time), std::min(1.0, free_for / turn.period),
                             turn.claim_cycles);
    }
    wake_all(word, change.time, false);
    offer(word, change.time, epoch_length);
  }
}

void Sleepers::end_turns(events::Cycle now) {
  std::erase_if(turns_, [&](const auto& entry) {
    const auto& [word, turn] = entry;
    if (turn.deadline <= now) wake_all(word, turn.deadline, true);
    return turn.deadline <= now;
  });
}

void Sleepers::wake_all(events::Word word, events::Cycle time, bool with_claimants) {
  std::vector<uint32_t> numbers;
  for (const auto* list : lists_.holding(word)) {
    if (list->first.claims && !with_claimants) continue;
    for (const WaitLists::Entry& entry : list->second.entries) numbers.push_back(entry.waiter);
  }
  // Each that leaves speeds up the others, so all the times are taken first.
  std::vector<double> times;
  times.reserve(numbers.size());
  for (const uint32_t number : numbers)
    times.push_back(next_poll(sleepers_[number], static_cast<double>(time)));
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (sleepers_[numbers[index]].warp != nullptr) wake(numbers[index], time, times[index]);
  }
}

std::pair<uint32_t, double> Sleepers::earliest(std::span<const WaitLists::Entry> entries, double time) {
  const size_t compared = std::min(entries.size(), kMaxCompared);
  const size_t start = scramble(grid_.seed + ++draws_) % entries.size();
  std::pair<double, uint32_t> first{HUGE_VAL, 0};
  for (size_t step = 0; step < compared; ++step) {
    const uint32_t number = entries[(start + step) % entries.size()].waiter;
    first = std::min(first, {next_poll(sleepers_[number], time), number});
  }
  const PollQueue& queue = *sleepers_[first.second].queue;
  const double opens = queue.time_after(time, 0);
  const double share = static_cast<double>(compared) / static_cast<double>(entries.size());
  // A saturated line spaces its pollers evenly.
  const double longest = queue.is_saturated() ? queue.mean_service() : HUGE_VAL;
  return {first.second, opens + std::min((first.first - opens) * share, longest)};
}

void Sleepers::offer(events::Word word, events::Cycle time, events::Cycle epoch_length) {
  std::pair<uint32_t, double> first{0, HUGE_VAL};
  double claim_cycles = 0;
  for (const auto* list : lists_.holding(word)) {
    const auto candidate = earliest(list->second.entries, static_cast<double>(time));
    if (candidate.second < first.second) first = candidate;
    claim_cycles += list->second.weight * (1 - 1 / static_cast<double>(list->second.entries.size()));
  }
  if (first.second == HUGE_VAL) return;
  const Sleeper& chosen = sleepers_[first.first];
  const double period = chosen.period / chosen.chances * chosen.queue->slowdown();
  const double allowed = kPeriodsPerTurn * std::max(period, static_cast<double>(epoch_length));
  turns_[word] = {time, static_cast<events::Cycle>(first.second + allowed), chosen.queue, period,
                  claim_cycles};
  wake(first.first, time, first.second);
}

/// Divides a sleep between the wait for polls and the pauses between them.
void Sleepers::charge_sleep(const Program& program, const Sleeper& sleeper, double time) {
  Warp& warp = *sleeper.warp;
  SmClock& clock = sleeper.sm->clock;
  for (const Spin* spin : sleeper.spins) {
    const Tick paused = std::min(ticks_of(polls_since(sleeper, time) * spin->pause),
                                 ticks_of(time) - std::min(ticks_of(time), warp.free_at));
    const auto nap_of = [&](const Iteration::Visit& visit) {
      return program.blocks[visit.block].spin.sleep_location;
    };
    if (const uint32_t nap = nap_of(std::ranges::min(spin->last.path, {}, nap_of)); nap != kNoOp) {
      clock.wait_until(warp.free_at + paused, warp.free_at, nap, events::Wait::sleeping);
    } else {
      clock.spent().running += paused;
      warp.free_at += paused;
    }
  }
}

/// The poll after which it fell asleep will run again, but lanes that can go on run first.
void Sleepers::resume(const Sleeper& sleeper) const {
  Warp& warp = *sleeper.warp;
  Iteration& begun = sleeper.spins.front()->current;
  begun.polls.clear();
  begun.conditions.clear();
  begun.is_awaiting = false;
  warp.spins.timed_until = to_cycles(warp.free_at);
  if (sleeper.spins.size() == 1 || is_met(*sleeper.spins.front())) return;
  const auto met = std::ranges::find_if(warp.groups, [&](const Group& group) {
    return (group.mask & warp.spins.asleep) != 0 && group.state == Group::State::runnable &&
           is_met(*warp.spins.of(group.mask));
  });
  if (met != warp.groups.end() && sleeper.spins.front()->lanes == warp.groups.back().mask)
    std::rotate(warp.groups.begin(), met + 1, warp.groups.end());
}

void Sleepers::wake(uint32_t number, events::Cycle changed_at, double time) {
  Sleeper& sleeper = sleepers_[number];
  SmUnits& sm = *sleeper.sm;
  if (sm.is_timed) {
    count_skipped(sleeper, changed_at);
    charge_sleep(grid_.program, sleeper, time);
  }
  for (const Load& load : sleeper.loads)
    load.queue->leave(static_cast<double>(changed_at), load.service, sleeper.period / sleeper.requests);
  lists_.remove(number);
  sm.wake(*sleeper.warp, ticks_of(time), *sleeper.spins.front()->last.first_poll,
          events::Wait::long_scoreboard);
  resume(sleeper);
  sleeper.warp = nullptr;
  woken_sms_.push_back(sm.index);
}

void Sleepers::count_path(const Iteration& iteration, uint64_t times) {
  for (const auto& [block, warps, lanes, divergent] : iteration.path)
    skipped_blocks_[block].add({warps, lanes, divergent}, times);
}

void Sleepers::count_skipped(const Sleeper& sleeper, events::Cycle until) {
  const auto polls = static_cast<uint64_t>(polls_since(sleeper, static_cast<double>(until)));
  skipped_blocks_.resize(grid_.program.blocks.size());
  other_requests_.resize(grid_.program.memory_instructions.size());
  // It sleeps after a poll and wakes before one, so it skips one iteration more than it skips polls.
  const Iteration& own = sleeper.spins.front()->last;
  count_path(own, 1);
  --other_requests_[own.first_poll->access.instruction];
  for (const Warp& other : sleeper.warp->block->warps) {
    const Spin* spin = own.has_barrier && &other != sleeper.warp ? other.spins.of(other.live) : nullptr;
    if (spin != nullptr) count_path(spin->last, polls);
  }
  for (const Load& load : sleeper.loads) load.queue->add_turns(polls * load.turns, load.instruction);
  // A test that saw the lock free has not failed, but the atomic after it has.
  const uint64_t claims = count_claims(sleeper, until);
  for (const Spin* spin : sleeper.spins) {
    count_path(spin->last, polls);
    for (const events::SyncEvent& poll : spin->last.polls)
      report(poll, polls - std::min(polls, claims), until);
  }
}

uint64_t Sleepers::count_claims(const Sleeper& sleeper, events::Cycle until) {
  const Spin& spin = *sleeper.spins.front();
  const std::optional<events::SyncEvent>& claim = sleeper.warp->spins.failed_claim;
  const auto claims =
      static_cast<uint64_t>(sleeper.queue->stampedes()) - static_cast<uint64_t>(sleeper.stampedes);
  if (claims == 0 || !spin.last.conditions.front().claims || !claim) return 0;
  other_requests_[claim->instruction] += static_cast<int64_t>(claims);
  sleeper.queue->add_turns(claims * spin.last.polls.size(), claim->instruction);
  for (events::SyncEvent poll : spin.last.polls) {
    poll.kind = claim->kind;
    poll.instruction = claim->instruction;
    report(poll, claims, until);
  }
  return claims;
}

void Sleepers::report(const events::SyncEvent& poll, uint64_t times, events::Cycle time) {
  events::SyncEvent& skipped = grid_.sync_events.emplace_back(poll);
  skipped.time = time;
  skipped.repeats = std::min<uint64_t>(times, UINT32_MAX);
  skipped.is_skipped = true;
}

events::SkippedPolls Sleepers::finish(events::Cycle time, Worker& worker) {
  for (const Sleeper& sleeper : sleepers_) {
    if (sleeper.warp != nullptr) count_skipped(sleeper, time);
  }
  if (skipped_blocks_.empty()) return {};
  for (size_t block = 0; block < skipped_blocks_.size(); ++block)
    worker.block_counts[block].add(skipped_blocks_[block], 1);
  events::SkippedPolls skipped{.requests = {other_requests_.begin(), other_requests_.end()}};
  for (const Op& op : grid_.program.ops) {
    if (op.kind == Op::Kind::access)
      skipped.requests[op.access.instruction] += skipped_blocks_[op.block].warps;
  }
  for (const auto& [line, queue] : queues_) {
    if (std::pair(queue.turns(), queue.instruction()) <= std::pair(skipped.turns, skipped.turns_instruction))
      continue;
    skipped.turns = queue.turns();
    skipped.turns_instruction = queue.instruction();
  }
  return skipped;
}

}  // namespace warpglass::sim
