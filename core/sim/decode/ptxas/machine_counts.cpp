#include "core/sim/decode/ptxas/machine_counts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "core/sim/decode/ptxas/machine_flow.h"
#include "core/sim/decode/ptxas/opcodes.h"
#include "core/sim/events/shape.h"

// The executor counts how often each PTX instruction runs, so each machine instruction is charged to one that
// runs in proportion to it. Both programs are cut into control classes; those of the machine code are called
// regions here. A region that holds copies of a class is tied to it, and charges that class's instructions
// where they are. All else in it was hoisted, sunk or predicated, and is charged to the region's home class.
namespace warpglass::sim {
namespace {

using compile::MachineInstruction;
using ptx::kNoNode;

events::Pipe pipe_of(MachineInstruction::Kind kind) {
  using Kind = MachineInstruction::Kind;
  switch (kind) {
    case Kind::fp32:
    case Kind::multiply: return events::Pipe::fp32;
    case Kind::logic:
    case Kind::integer: return events::Pipe::integer;
    case Kind::fp64: return events::Pipe::fp64;
    case Kind::special_function: return events::Pipe::special_function;
    case Kind::tensor: return events::Pipe::tensor;
    case Kind::memory:
    case Kind::stack_load:
    case Kind::stack_store: return events::Pipe::load_store;
    default: return events::Pipe::control;
  }
}

ptx::Graph flow_of(const ptx::Function& function) {
  const auto end = static_cast<uint32_t>(function.instructions.size());
  ptx::Graph edges(end + 1);
  for (uint32_t node = 0; node < end; ++node) {
    const ptx::Instruction& instruction = function.instructions[node];
    for_each_label(instruction, [&](uint32_t target) { edges[node].push_back(target); });
    if (is_among(instruction, "ret exit trap ")) edges[node].push_back(end);
    if (edges[node].empty() || instruction.guard) edges[node].push_back(node + 1);
  }
  return edges;
}

double median_of(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// The longest chain of loads in one iteration of a loop, each of which issues after a wait for the one
/// before.
uint32_t round_trips_of(const std::vector<MachineInstruction>& code, const std::vector<uint32_t>& body) {
  std::array<uint32_t, 8> arrivals{};
  uint32_t now = 0;
  const auto iterate = [&] {
    for (const uint32_t node : body) {
      events::for_each_bit(code[node].awaited, [&](uint32_t board) { now = std::max(now, arrivals[board]); });
      events::for_each_bit(code[node].held_by_load, [&](uint32_t board) { arrivals[board] = now + 1; });
    }
    return now;
  };
  // The first iteration has no loads left over from another.
  const uint32_t after_first = iterate();
  return iterate() - after_first;
}

class Attribution {
 public:
  Attribution(const compile::MachineCode& code, const ptx::Function& kernel, std::vector<Origin> origins)
      : code_(code.instructions),
        kernel_(kernel),
        origins_(std::move(origins)),
        classes_(flow_of(kernel)),
        flow_(code, origins_, kernel, classes_.loops()) {
    for (uint32_t node : flow_.classes().loops().order()) {
      if (node == code_.size() || origins_[node].instruction == kNoNode || class_of(node) == kNoNode)
        continue;
      regions_[flow_.classes().of(node)].nodes.push_back(node);
      kept_loops_.insert(flow_.ptx_loop_of(node));
    }
    for (uint32_t index = 0; index < kernel.instructions.size(); ++index)
      members_[classes_.of(index)].push_back(index);
    tie_regions();
    find_homes();
  }

  std::vector<MachineCount> counts() const;

 private:
  struct Region {
    std::vector<uint32_t> nodes;
    std::set<uint32_t> tied;  ///< Classes.
    uint32_t home = 0;
  };

  uint32_t class_of(uint32_t node) const { return classes_.of(origins_[node].instruction); }
  uint32_t loop_of(uint32_t instruction) const { return classes_.loops().innermost_loop(instruction); }

  /// The innermost loop around a PTX instruction that is still a loop in the machine code.
  uint32_t kept_loop_of(uint32_t instruction) const {
    uint32_t loop = loop_of(instruction);
    while (loop != kNoNode && !kept_loops_.contains(loop)) loop = classes_.loops().loop_around(loop);
    return loop;
  }
  bool stays_in_its_loop(uint32_t node) const {
    return kept_loop_of(origins_[node].instruction) == flow_.ptx_loop_of(node);
  }

  uint32_t owner_of(const Region& region, uint32_t node) const {
    return region.tied.contains(class_of(node)) ? class_of(node) : region.home;
  }

  void tie_regions();
  void find_homes();
  uint32_t likeliest_class(const Region& region, uint32_t loop, const std::set<uint32_t>& tied) const;
  std::map<uint32_t, double> class_weights() const;
  void describe_loop(uint32_t header, double weight, MachineCount& count) const;

  const std::vector<MachineInstruction>& code_;
  const ptx::Function& kernel_;
  std::vector<Origin> origins_;
  ControlClasses classes_;
  MachineFlow flow_;
  std::map<uint32_t, Region> regions_;
  std::map<uint32_t, std::vector<uint32_t>> members_;  ///< Each class's instructions.
  std::set<uint32_t> kept_loops_;
};

void Attribution::tie_regions() {
  std::set<uint32_t> repeated;
  for (const auto& [first, region] : regions_) {
    for (uint32_t node : region.nodes) {
      if (origins_[node].match != Origin::Match::helper && stays_in_its_loop(node))
        repeated.insert(origins_[node].instruction);
    }
  }
  for (auto& [first, region] : regions_) {
    const uint32_t loop = flow_.ptx_loop_of(first);
    if (first == 0) region.tied.insert(0);
    for (uint32_t node : region.nodes) {
      const Origin& origin = origins_[node];
      const uint32_t own = class_of(node);
      // ptxas may compute ahead of a branch, so arithmetic only shows copies of what every iteration runs.
      const bool is_copy = origin.match == Origin::Match::exact && !code_[node].is_predicated &&
                           own == loop_of(own) && own != loop;
      // Outside its loop, it is a peeled iteration if the loop has it too, and else it was hoisted.
      const bool is_peeled = repeated.contains(origin.instruction) && loop_of(own) != kNoNode &&
                             code_[node].kind < MachineInstruction::Kind::branch;
      if ((origin.is_anchor || is_copy) && (stays_in_its_loop(node) || is_peeled)) region.tied.insert(own);
    }
  }
}

/// For a region of arithmetic alone: the class with the most instructions in it, if possible one that has no
/// region yet.
uint32_t Attribution::likeliest_class(const Region& region, uint32_t loop,
                                      const std::set<uint32_t>& tied) const {
  std::map<uint32_t, uint32_t> votes;
  for (uint32_t node : region.nodes) {
    if (kept_loop_of(origins_[node].instruction) == loop) ++votes[class_of(node)];
  }
  const auto best = std::ranges::max_element(
      votes, {}, [&](const auto& vote) { return std::pair(!tied.contains(vote.first), vote.second); });
  return best == votes.end() ? kNoNode : best->first;
}

void Attribution::find_homes() {
  std::set<uint32_t> tied;
  for (const auto& [first, region] : regions_) tied.insert(region.tied.begin(), region.tied.end());
  const ControlClasses& machine = flow_.classes();
  for (uint32_t first : machine.loops().order()) {
    const auto found = regions_.find(first);
    if (found == regions_.end()) continue;
    Region& region = found->second;
    const uint32_t loop = flow_.ptx_loop_of(first);
    const uint32_t above = machine.above(first);
    const bool starts_loop = machine.loops().innermost_loop(first) == first &&
                             (above == kNoNode || flow_.ptx_loop_of(above) != loop);
    if (starts_loop && loop != kNoNode) region.tied.insert(loop);

    const auto level = std::ranges::find(region.tied, loop, [&](uint32_t one) { return loop_of(one); });
    region.home = level != region.tied.end() ? *level : likeliest_class(region, loop, tied);
    if (region.home != kNoNode) {
      region.tied.insert(region.home);
    } else {
      // ptxas made it, to choose among the versions of a loop.
      const auto dominator = above == kNoNode ? regions_.end() : regions_.find(machine.of(above));
      region.home = dominator != regions_.end() ? dominator->second.home : loop != kNoNode ? loop : 0;
    }
  }
}

/// How often each class runs, in the units of MachineFlow's weights. Each of its instructions gives a value:
/// the sum of the weights of its copies.
std::map<uint32_t, double> Attribution::class_weights() const {
  struct Sums {
    double exact = 0;
    double at_most = 0;
    double regions = 0;
    uint32_t last_region = kNoNode;
  };
  std::map<uint32_t, Sums> by_instruction;
  std::map<uint32_t, double> weights;
  for (const auto& [first, region] : regions_) {
    const double weight = flow_.weight_of(first);
    for (uint32_t tied : region.tied) weights[tied] = std::max(weights[tied], weight);
    for (uint32_t node : region.nodes) {
      const Origin& origin = origins_[node];
      if (!region.tied.contains(class_of(node))) continue;
      Sums& sums = by_instruction[origin.instruction];
      if (origin.match == Origin::Match::exact) sums.exact += weight * origin.copies;
      if (origin.match == Origin::Match::at_most) sums.at_most += weight * origin.copies;
      if (std::exchange(sums.last_region, first) != first) sums.regions += weight;
    }
  }
  for (auto& [one, weight] : weights) {
    std::vector<double> exact;
    std::vector<double> regions;
    double at_least = 0;
    for (uint32_t instruction : members_.at(one)) {
      const auto sums = by_instruction.find(instruction);
      if (sums == by_instruction.end()) continue;
      if (sums->second.exact != 0) exact.push_back(sums->second.exact);
      regions.push_back(sums->second.regions);
      at_least = std::max(at_least, sums->second.at_most);
    }
    // Only a loop has several copies in one region.
    const bool is_in_loop = loop_of(one) != kNoNode;
    weight = std::max(weight, !is_in_loop     ? median_of(regions)
                              : exact.empty() ? std::max(at_least, median_of(regions))
                                              : median_of(exact));
  }
  return weights;
}

void Attribution::describe_loop(uint32_t header, double weight, MachineCount& count) const {
  count.starts_unrolled_loop = !kept_loops_.contains(header);
  double busiest = 0;
  const Region* body = nullptr;
  for (const auto& [first, region] : regions_) {
    if (flow_.ptx_loop_of(first) != header || flow_.weight_of(first) <= busiest) continue;
    busiest = flow_.weight_of(first);
    body = &region;
  }
  if (body == nullptr) return;
  count.loop_copies = static_cast<uint32_t>(std::min(weight / busiest + 0.25, 1024.0));
  if (count.loop_copies > 1)
    count.loop_round_trips = static_cast<double>(round_trips_of(code_, body->nodes)) / count.loop_copies;
}

std::vector<MachineCount> Attribution::counts() const {
  using Kind = MachineInstruction::Kind;
  std::map<uint32_t, double> weights = class_weights();
  std::vector<MachineCount> counts(kernel_.instructions.size());
  std::map<std::pair<uint32_t, Kind>, double> spills_due;
  for (const auto& [first, region] : regions_) {
    for (uint32_t node : region.nodes) {
      const uint32_t owner = owner_of(region, node);
      if (weights[owner] == 0) continue;
      const double times = flow_.weight_of(node) / weights[owner];
      const uint32_t origin = origins_[node].instruction;
      const std::vector<uint32_t>& members = members_.at(owner);
      const auto after = std::ranges::upper_bound(members, origin);
      MachineCount& count = counts[after == members.begin() ? *after : after[-1]];
      const MachineInstruction& instruction = code_[node];
      if (instruction.kind == Kind::call && !instruction.is_predicated)
        counts[origin].calls_routine = kernel_.instructions[origin].opcode != "call";
      if (!origins_[node].is_spill) {
        count.cost[pipe_of(instruction.kind)] += times;
        continue;
      }
      // An access cannot run a fraction of a time, so a loop that was unrolled by n keeps every nth spill.
      double& due = spills_due[{owner, instruction.kind}];
      due += times;
      if (due < 0.5) continue;
      count.spills.push_back(instruction);
      due -= 1;
    }
  }
  for (uint32_t index = 0; index < counts.size(); ++index) {
    if (loop_of(index) == index) describe_loop(index, weights[classes_.of(index)], counts[index]);
  }
  return counts;
}

/// Whether the control flow can be followed, and the line table puts most accesses on the lines of accesses.
bool is_trustworthy(const compile::MachineCode& code, const std::vector<Origin>& origins,
                    const ptx::Function& kernel) {
  using Kind = MachineInstruction::Kind;
  int64_t balance = 0;
  for (size_t node = 0; node < origins.size(); ++node) {
    const MachineInstruction& instruction = code.instructions[node];
    if (instruction.kind == Kind::indirect_branch ||
        (instruction.kind == Kind::branch && instruction.target >= origins.size()))
      return false;
    const Origin& origin = origins[node];
    if (instruction.kind != Kind::memory || origin.instruction == kNoNode) continue;
    const bool is_several = is_among(kernel.instructions[origin.instruction], "wmma mbarrier movmatrix ");
    balance += origin.match != Origin::Match::helper || is_several ? 1 : -1;
  }
  return balance >= 0 && !origins.empty() && origins.front().instruction != kNoNode;
}

}  // namespace

events::MachineCost MachineCount::completed_by(events::MachineCost estimate) const {
  if (!calls_routine) estimate.instructions = {};
  estimate.add(cost);
  return estimate;
}

std::optional<std::vector<MachineCount>> count_machine_code(const compile::MachineCode& code,
                                                            const ptx::Function& kernel,
                                                            uint32_t capability) {
  if (kernel.instructions.empty()) return std::nullopt;
  std::vector<Origin> origins = origins_of(code, kernel, capability);
  if (!is_trustworthy(code, origins, kernel)) return std::nullopt;
  std::vector<MachineCount> counts = Attribution(code, kernel, std::move(origins)).counts();
  // The weights overflow in loops that are nested over a hundred deep.
  const auto is_finite = [](const MachineCount& count) {
    return std::isfinite(count.cost.all_instructions());
  };
  if (!std::ranges::all_of(counts, is_finite)) return std::nullopt;
  return counts;
}

}  // namespace warpglass::sim
