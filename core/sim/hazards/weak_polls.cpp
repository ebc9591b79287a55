#include "core/sim/hazards/weak_polls.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>

namespace warpglass::sim::hazards {
namespace {

bool falls_through(const Op& op) {
  return !op.ends_block() || op.is_guarded || (op.kind == Op::Kind::branch && op.targets.empty());
}

/// The ops from `first` to the backward branch `last` that lie on a cycle through both. A compiler also
/// branches backwards to code that it has merely placed earlier.
std::vector<const Op*> body_of(const Program& program, uint32_t first, uint32_t last) {
  const auto for_each_successor = [&](uint32_t index, auto visit) {
    const Op& op = program.ops[index];
    if (falls_through(op) && index < last) visit(index + 1 - first);
    for (const uint32_t target : op.targets) {
      if (op.kind == Op::Kind::branch && target >= first && target <= last) visit(target - first);
    }
  };
  std::vector<bool> is_reached(last + 1 - first);
  std::vector<bool> leads_back(last + 1 - first);
  is_reached.front() = leads_back.back() = true;
  for (bool grew = true; std::exchange(grew, false);) {
    for (uint32_t from = 0; from < is_reached.size(); ++from) {
      for_each_successor(first + from, [&](uint32_t to) {
        if (is_reached[from] && !is_reached[to]) is_reached[to] = grew = true;
      });
      const uint32_t back = last - first - from;
      for_each_successor(first + back, [&](uint32_t to) {
        if (leads_back[to] && !leads_back[back]) leads_back[back] = grew = true;
      });
    }
  }
  std::vector<const Op*> body;
  for (uint32_t index = 0; index < is_reached.size(); ++index) {
    if (is_reached[index] && leads_back[index]) body.push_back(&program.ops[first + index]);
  }
  return body;
}

/// Whether the loop that ends at this branch carries a register that could end it. A back-off's delay cannot.
bool counts(const Program& program, const Op& branch) {
  const auto can_end_it = [&](Operand one) {
    return !one.is_constant && std::ranges::count(branch.loop.ending, one.index, &Operand::index) != 0;
  };
  const Op* const first = &program.ops[branch.targets[0]];
  std::set<uint32_t> read_first;
  std::set<uint32_t> written;
  for (const Op& op : std::span(first, &branch)) {
    for (const Operand source : op.sources) {
      if (can_end_it(source) && !written.contains(source.index)) read_first.insert(source.index);
    }
    if (op.is_guarded && !written.contains(op.guard.index)) read_first.insert(op.guard.index);
    // Loop::has_counter leaves out guarded writes.
    if (!branch.loop.has_counter && !op.is_guarded) continue;
    const bool always_runs = !op.is_guarded && (op.block == first->block || op.block == branch.block);
    for (const Operand result : op.results) {
      if (!can_end_it(result)) continue;
      if (!always_runs || read_first.contains(result.index)) return true;
      written.insert(result.index);
    }
  }
  return false;
}

class PollFinder {
 public:
  PollFinder(const Program& program, const Survey& survey) : program_(program), survey_(survey) {}

  void visit_loop(uint32_t first, uint32_t last) {
    const std::optional<Body> body = stateless_body(first, last);
    if (!body) return;
    for (const Op* load : body->loads) {
      const std::optional<Hazard::Kind> kind = kind_of(*body, traits_of(*load));
      if (!kind) continue;
      polls[load->access.instruction] = {*kind, true};
      for (const Op* peeled : loads_before(first)) {
        if (peeled->location == load->location)
          polls.try_emplace(peeled->access.instruction, WeakPoll{*kind});
      }
    }
    if (!body->loads.empty()) return;
    for (const Op* hoisted : loads_before(first))
      polls.try_emplace(hoisted->access.instruction, WeakPoll{Hazard::Kind::hoisted_poll});
  }

  WeakPolls polls;

 private:
  struct Body {
    std::vector<const Op*> loads;  ///< Those that steer.
    bool pins_loads = false;       ///< ptxas moves no load out of it.
    bool refreshes_l1 = false;
  };

  const Traits& traits_of(const Op& op) const { return survey_.traits[op.access.instruction]; }

  bool is_weak_load(const Op& op) const {
    return op.kind == Op::Kind::access && op.access.gives_steering && !op.access.is_ordered &&
           (traits_of(op).reaches & (origin::kShared | origin::kBuffers)) != 0;
  }

  /// Nothing unless weak loads are all that can end the loop.
  std::optional<Body> stateless_body(uint32_t first, uint32_t last) const {
    Body body;
    BufferSet read = 0;
    BufferSet written = 0;
    const std::vector<const Op*> ops = body_of(program_, first, last);
    for (const Op* op : ops) {
      const auto* fence = std::get_if<Fence>(&op->payload);
      body.pins_loads |= fence != nullptr || op->affine == Affine::barrier || op->access.is_ordered;
      body.refreshes_l1 |= fence != nullptr && !fence->is_block_scoped;
      if (op->kind == Op::Kind::call || op->affine == Affine::signal) return std::nullopt;

      if (op->kind != Op::Kind::access) continue;
      const Traits& traits = traits_of(*op);
      body.refreshes_l1 |= traits.acquires && !traits.is_block_scoped;
      const BufferSet reaches = program_.instruction_uses[op->access.instruction].reaches;
      if (op->access.operation != events::Operation::load) written |= reaches;
      if (!op->access.gives_steering) continue;
      if (op->access.is_ordered) return std::nullopt;
      read |= reaches;
      if (is_weak_load(*op)) body.loads.push_back(op);
    }
    return !ops.empty() && (read & written) == 0 ? std::optional(body) : std::nullopt;
  }

  static std::optional<Hazard::Kind> kind_of(const Body& body, const Traits& load) {
    if (!body.pins_loads) return Hazard::Kind::hoistable_poll;
    const bool may_be_stale = load.is_cached && !body.refreshes_l1 && (load.reaches & origin::kBuffers) != 0;
    return may_be_stale ? std::optional(Hazard::Kind::cached_poll) : std::nullopt;
  }

  /// The last weak load of each block that leads into the loop.
  std::vector<const Op*> loads_before(uint32_t first) const {
    constexpr uint32_t kMaxDistance = 64;
    std::vector<const Op*> loads;
    const Op* latest = nullptr;
    bool has_branched = false;
    for (uint32_t index = first - std::min(first, kMaxDistance); index < first; ++index) {
      const Op& op = program_.ops[index];
      if (is_weak_load(op)) {
        latest = &op;
        has_branched = false;
      }
      const bool enters = (op.kind == Op::Kind::branch && std::ranges::count(op.targets, first) != 0) ||
                          (index + 1 == first && falls_through(op));
      if (enters && latest != nullptr && !has_branched) loads.push_back(latest);
      // A test before the loop may skip it, and what follows that test prepares the loop.
      has_branched |= op.ends_block() && op.is_guarded && latest != nullptr && op.block != latest->block;
    }
    return loads;
  }

  const Program& program_;
  const Survey& survey_;
};

}  // namespace

WeakPolls find_weak_polls(const Program& program, const Survey& survey) {
  PollFinder finder(program, survey);
  for (uint32_t index = 0; index < program.ops.size(); ++index) {
    const Op& op = program.ops[index];
    if (op.loop.is_back_edge && !op.loop.reads_clock && !counts(program, op))
      finder.visit_loop(op.targets[0], index);
  }
  return std::move(finder.polls);
}

PollChecker::PollChecker(const WeakPolls& polls, const Survey& survey, uint64_t threads_per_block)
    : polls_(polls), threads_per_block_(threads_per_block) {
  for (const auto& [instruction, poll] : polls) polled_ |= survey.traits[instruction].reaches;
}

void PollChecker::add(Two& two, const Party& party) const {
  std::vector<Party>& parties = two.parties;
  const auto is_elsewhere = [&](const Party& other) {
    return other.thread / threads_per_block_ != parties[0].thread / threads_per_block_;
  };
  if (!parties.empty() && parties[0].thread == party.thread) {
    two.has_spun = true;
  } else if (parties.size() < 2) {
    parties.push_back(party);
  } else if (!is_elsewhere(parties[1]) && is_elsewhere(party)) {
    parties[1] = party;
  }
}

void PollChecker::note_poll(uint32_t instruction, const Party& party) {
  add(pollers_[{instruction, party.word}], party);
}

void PollChecker::note_write(const Party& party) { add(writers_[party.word], party); }

void PollChecker::judge(const WeakPoll& poll, const Two& pollers, Suspects& suspects) const {
  const Party& first = pollers.parties[0];
  const auto writers = writers_.find(first.word);
  if (writers == writers_.end()) {
    // The writer may be in a block that was not checked, or the host.
    const bool may_be_stale = poll.kind != Hazard::Kind::cached_poll || !first.word.is_shared();
    if (poll.is_in_loop && pollers.has_spun && may_be_stale)
      suspects.add(poll.kind, first, first, {Values::unknown});
    return;
  }
  // The threads of one block see the same L1.
  const uint64_t together = poll.kind == Hazard::Kind::cached_poll ? threads_per_block_ : 1;
  for (const Party& writer : writers->second.parties) {
    for (const Party& poller : pollers.parties) {
      if (writer.thread / together != poller.thread / together) suspects.add(poll.kind, writer, poller, {});
    }
  }
}

void PollChecker::finish(Suspects& suspects) const {
  for (const auto& [key, pollers] : pollers_) judge(polls_.at(key.first), pollers, suspects);
}

}  // namespace warpglass::sim::hazards
