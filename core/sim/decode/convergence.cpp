// Finds where ptxas reconverges diverged lanes. NVIDIA does not document this, so the rules are inferred from
// the BSSY, BSYNC and BREAK instructions in its output.
#include <algorithm>
#include <ranges>

#include "core/sim/decode/function_graph.h"
#include "core/sim/decode/ir.h"
#include "core/sim/decode/loop_nest.h"
#include "core/sim/instructions/flow.h"

namespace warpglass::sim {
namespace {

/// A block at which lanes may reconverge, and the blocks in which they are on their way to it.
struct Candidate {
  uint32_t join = 0;
  std::vector<uint32_t> body;                          ///< The first dominates the others.
  std::vector<std::pair<uint32_t, uint32_t>> escapes;  ///< The edges out of the body that miss the join.
};

class Convergence {
 public:
  Convergence(Ir& ir, const Function& function)
      : ir_(ir), graph_(ir, function), edges_(without_dead_ends()), flow_(edges_) {}

  void place_regions() {
    find_post_dominators();
    std::vector<Candidate> chosen;
    const auto consider = [&](uint32_t join, uint32_t top, const std::vector<uint32_t>& arrivals) {
      Candidate candidate = gather(join, top, arrivals);
      if (is_kept(candidate, arrivals)) chosen.push_back(std::move(candidate));
    };
    for (uint32_t node : flow_.order() | std::views::drop(1)) {
      const std::vector<uint32_t> entries = flow_.entries_of(node);
      const uint32_t top = flow_.start_of_paths_to(node);
      if (entries.size() > 1 || is_loop_exit(entries.front(), node)) consider(node, top, entries);
      // Several edges back to one header share a latch in machine code.
      if (const auto latches = flow_.latches_of(node); latches.size() > 1) consider(node, node, latches);
    }
    std::ranges::stable_sort(chosen, std::greater{}, [](const Candidate& one) {
      return std::pair(one.body.size(), one.join != one.body.front());  // an iteration lies inside its loop
    });
    for (const Candidate& candidate : chosen) add_region(candidate);
  }

 private:
  /// Whether a thread that comes here exits or traps with nothing else to do.
  bool is_dead_end(uint32_t node) {
    constexpr int kMaxHops = 4;
    for (int hop = 0; hop < kMaxHops && node != graph_.end(); ++hop, node = graph_.edges()[node].front()) {
      const IrOp& last = graph_.last_op(node);
      if (last.run == run_trap && !last.is_guarded) return true;
      const bool does_nothing_else = graph_.block(node).end_op - graph_.block(node).first_op == 2;
      if (!does_nothing_else || last.is_guarded || graph_.edges()[node].size() > 1) return false;
      if (last.kind == Op::Kind::leave) return last.run == run_exit;
    }
    return false;
  }

  /// No lane waits for lanes that exit. Those run first, so they are gone when the others reconverge.
  ptx::Graph without_dead_ends() {
    ptx::Graph edges = graph_.edges();
    const auto ends = [&](uint32_t node) { return node == graph_.end() || is_dead_end(node); };
    for (uint32_t node = 0; node < graph_.end(); ++node) {
      IrOp& last = graph_.last_op(node);
      if (last.run == run_branch && last.is_guarded && ends(edges[node].front()))
        last.payload = BranchOrder::taken_first;
      std::erase_if(edges[node], ends);
      std::ranges::sort(edges[node]);
      edges[node].erase(std::ranges::unique(edges[node]).begin(), edges[node].end());
    }
    return edges;
  }

  /// Whether the paths from this block end without meeting any other.
  bool is_tail(uint32_t node) const { return flow_.frontier_of(node).empty(); }

  /// An early return must not move the point at which the other lanes meet, so tails are left out.
  void find_post_dominators() {
    ptx::Graph edges = edges_;
    const auto leads_to_tail = [&](uint32_t node) { return is_tail(node); };
    for (uint32_t node : flow_.order()) {
      if (!std::ranges::all_of(edges[node], leads_to_tail)) std::erase_if(edges[node], leads_to_tail);
      if (edges[node].empty()) edges[node].push_back(graph_.end());
    }
    post_dominators_ = post_dominators(edges, graph_.end());
  }

  bool is_loop_exit(uint32_t from, uint32_t to) const {
    const uint32_t loop = flow_.innermost_loop(from);
    return loop != ptx::kNoNode && !flow_.is_in_loop(to, loop);
  }

  Candidate gather(uint32_t join, uint32_t top, const std::vector<uint32_t>& arrivals) {
    Candidate candidate{join, {top}};
    ++stamp_;
    stamps_[top] = stamp_;
    std::vector<uint32_t> open = arrivals;
    if (top != join && !flow_.is_in_loop(join, top))
      std::ranges::copy(flow_.latches_of(top), std::back_inserter(open));
    while (!open.empty()) {
      const uint32_t node = open.back();
      open.pop_back();
      if (node == join || std::exchange(stamps_[node], stamp_) == stamp_) continue;
      candidate.body.push_back(node);
      std::ranges::copy(flow_.predecessors_of(node), std::back_inserter(open));
    }
    for (uint32_t from : candidate.body) {
      for (uint32_t to : edges_[from]) {
        if (to != join && !was_gathered(to)) candidate.escapes.emplace_back(from, to);
      }
    }
    return candidate;
  }

  bool was_gathered(uint32_t node) const { return stamps_[node] == stamp_; }

  /// The exit that a loop's own test takes: at its latch or, if it is not rotated, at its header.
  bool is_main_exit(uint32_t from, uint32_t header) const {
    const std::vector<uint32_t> latches = flow_.latches_of(header);
    const auto branches = [&](uint32_t latch) { return edges_[latch].size() > 1; };
    return std::ranges::any_of(latches, branches) ? std::ranges::count(latches, from) != 0 : from == header;
  }

  /// Lanes always meet at a post-dominator. They also meet before it if all that miss the earlier point are
  /// early exits, which leave the enclosing loop or go straight to the post-dominator.
  bool is_kept(const Candidate& candidate, const std::vector<uint32_t>& arrivals) const {
    const uint32_t top = candidate.body.front();
    const bool is_merge = arrivals.size() > 1;
    if (!is_merge && !candidate.escapes.empty() && !is_main_exit(arrivals.front(), top)) return false;

    uint32_t after = top;
    while (after != graph_.end() && (was_gathered(after) || after == candidate.join))
      after = post_dominators_[after];
    const uint32_t loop = top == candidate.join ? top : flow_.loop_around(candidate.join);
    bool all_leave_loop = true;
    bool all_go_straight = true;
    for (const auto& [from, to] : candidate.escapes) {
      if (is_merge && is_tail(to)) continue;
      const bool leaves_loop = loop != ptx::kNoNode && (to == loop || !flow_.is_in_loop(to, loop));
      const uint32_t own_loop = flow_.innermost_loop(from);
      // ptxas gives up on a merge that a loop inside the region can jump past.
      if (is_merge && !leaves_loop && own_loop != loop && own_loop != ptx::kNoNode) return false;
      all_leave_loop &= leaves_loop;
      all_go_straight &=
          std::ranges::all_of(flow_.frontier_of(to), [&](uint32_t met) { return met == after; });
    }
    return all_leave_loop || all_go_straight;
  }

  /// Larger regions come first, so each is added inside the one that its blocks are in so far.
  void add_region(const Candidate& candidate) {
    Program& program = ir_.program;
    const auto block = [&](uint32_t node) -> BasicBlock& { return program.blocks[graph_.first() + node]; };
    const uint32_t parent = block(candidate.body.front()).region;
    if (std::ranges::any_of(candidate.body, [&](uint32_t node) { return block(node).region != parent; }))
      return;

    for (uint32_t node : candidate.body) block(node).region = program.regions.size();
    program.regions.push_back({graph_.block(candidate.join).first_op, parent});
    block(candidate.join).leaves_region = true;
    for (const auto& [from, to] : candidate.escapes) block(to).leaves_region = true;
  }

  Ir& ir_;
  FunctionGraph graph_;
  ptx::Graph edges_;
  LoopNest flow_;
  std::vector<uint32_t> post_dominators_;
  std::vector<uint32_t> stamps_ = std::vector<uint32_t>(edges_.size());
  uint32_t stamp_ = 0;
};

}  // namespace

void find_convergence(Ir& ir) {
  for (const Function& function : ir.program.functions) Convergence(ir, function).place_regions();
}

}  // namespace warpglass::sim
