#include "core/sim/decode/ptxas/machine_flow.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/sim/decode/ptxas/opcodes.h"

namespace warpglass::sim {
namespace {

constexpr double kAssumedTrips = 256;

bool comes_from(const Origin& origin, const ptx::Function& function, std::string_view opcodes) {
  return origin.instruction != ptx::kNoNode && is_among(function.instructions[origin.instruction], opcodes);
}

/// Whether a call comes before any other change of control.
bool leads_to_call(std::span<const compile::MachineInstruction> code) {
  using Kind = compile::MachineInstruction::Kind;
  const auto found = std::ranges::find_if(code, [](const compile::MachineInstruction& one) {
    return one.kind == Kind::branch || one.kind == Kind::call || one.kind == Kind::exit;
  });
  return found != code.end() && found->kind == Kind::call;
}

ptx::Graph usual_paths(std::span<const compile::MachineInstruction> code, std::span<const Origin> origins,
                       const ptx::Function& function) {
  using Kind = compile::MachineInstruction::Kind;
  const auto end = static_cast<uint32_t>(code.size());
  ptx::Graph edges(end + 1);
  for (uint32_t node = 0; node < end; ++node) {
    const compile::MachineInstruction& instruction = code[node];
    std::vector<uint32_t>& next = edges[node];
    if (instruction.kind == Kind::branch) next.push_back(instruction.target);
    if (instruction.kind == Kind::exit) next.push_back(end);
    if (next.empty() || instruction.is_predicated) next.push_back(node + 1);
    // A division or a root calls a routine only for unusual operands.
    if (next.size() == 2 && comes_from(origins[node], function, "div rem rcp sqrt rsqrt ")) {
      const auto slow =
          std::ranges::find_if(next, [&](uint32_t to) { return leads_to_call(code.subspan(to)); });
      if (slow != next.end()) next.erase(slow);
    }
    // A full warp adds up its values by shuffles before an atomic, and only a partial one skips those.
    const bool skips_shuffles =
        next.size() == 2 && next[0] > node && node + 1 < end && code[node + 1].kind == Kind::memory;
    if (skips_shuffles && comes_from(origins[node], function, "atom red ")) next.erase(next.begin());
  }
  return edges;
}

}  // namespace

MachineFlow::MachineFlow(const compile::MachineCode& code, std::span<const Origin> origins,
                         const ptx::Function& function, const LoopNest& ptx_loops)
    : edges_(usual_paths(code.instructions, origins, function)),
      classes_(edges_),
      ptx_loop_(edges_.size(), ptx::kNoNode),
      weights_(edges_.size()) {
  weigh(match_loops(origins, function, ptx_loops));
}

uint32_t MachineFlow::ptx_loop_of(uint32_t node) const {
  const uint32_t header = classes_.loops().innermost_loop(node);
  return header == ptx::kNoNode ? header : ptx_loop_[header];
}

/// Finds each loop's PTX loop by the branch that closes it. Returns the trips to assume, by header.
std::vector<double> MachineFlow::match_loops(std::span<const Origin> origins, const ptx::Function& function,
                                             const LoopNest& ptx_loops) {
  const LoopNest& loops = classes_.loops();
  std::vector<uint32_t> sizes(edges_.size());
  for (uint32_t node : loops.order()) {
    for (uint32_t loop = loops.innermost_loop(node); loop != ptx::kNoNode; loop = loops.loop_around(loop))
      ++sizes[loop];
  }
  std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> versions;
  for (uint32_t header : loops.order()) {
    if (loops.innermost_loop(header) != header) continue;
    const uint32_t outer = loops.loop_around(header);
    const uint32_t around = outer == ptx::kNoNode ? outer : ptx_loop_[outer];
    const Origin& latch = origins[std::ranges::max(loops.latches_of(header))];
    // An atomic that becomes a compare-and-swap loop is taken to succeed at once.
    const bool is_in_ptx = latch.instruction != ptx::kNoNode && !comes_from(latch, function, "atom red ");
    const uint32_t own = is_in_ptx ? ptx_loops.innermost_loop(latch.instruction) : ptx::kNoNode;
    ptx_loop_[header] = own == ptx::kNoNode ? around : own;
    if (ptx_loop_[header] != around) versions[{outer, own}].push_back(header);
  }
  // Unrolling leaves a smaller loop for the last few iterations.
  std::vector<double> trips(edges_.size(), 1);
  for (const auto& [key, headers] : versions) {
    const uint32_t largest = sizes[std::ranges::max(headers, {}, [&](uint32_t one) { return sizes[one]; })];
    for (uint32_t header : headers) trips[header] = 3 * sizes[header] > 2 * largest ? kAssumedTrips : 1;
  }
  return trips;
}

/// The outermost loop that the edge leaves, if any.
uint32_t MachineFlow::loop_left_by(uint32_t from, uint32_t to) const {
  const LoopNest& loops = classes_.loops();
  uint32_t left = ptx::kNoNode;
  for (uint32_t loop = loops.innermost_loop(from); loop != ptx::kNoNode && !loops.is_in_loop(to, loop);
       loop = loops.loop_around(loop))
    left = loop;
  return left;
}

// A loop's exits share what enters it, and take nothing from the weight inside it.
void MachineFlow::weigh(const std::vector<double>& trips) {
  const LoopNest& loops = classes_.loops();
  std::map<uint32_t, double> exits;
  for (uint32_t node : loops.order()) {
    for (uint32_t to : edges_[node]) ++exits[loop_left_by(node, to)];
  }
  weights_[0] = 1;
  for (uint32_t node : loops.order()) {
    weights_[node] *= trips[node];
    const auto staying = static_cast<double>(
        std::ranges::count(edges_[node], ptx::kNoNode, [&](uint32_t to) { return loop_left_by(node, to); }));
    for (uint32_t to : edges_[node]) {
      if (loops.innermost_loop(to) == to && loops.is_in_loop(node, to)) continue;
      const uint32_t left = loop_left_by(node, to);
      weights_[to] +=
          left == ptx::kNoNode ? weights_[node] / staying : weights_[left] / trips[left] / exits[left];
    }
  }
}

}  // namespace warpglass::sim
