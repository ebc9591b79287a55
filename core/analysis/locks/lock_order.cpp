#include "core/analysis/locks/lock_order.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/analysis/findings/hazard.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxEdges = 1 << 16;
constexpr size_t kMaxCyclesTried = 256;
constexpr size_t kMaxLinksShown = 4;

}  // namespace

void LockOrder::add(std::span<const LockId> held, const LockId& taken, const events::SyncEvent& event) {
  for (const LockId& from : held) {
    if (from == taken || (edges_.size() >= kMaxEdges && !edges_.contains({from, taken}))) continue;
    const auto [entry, is_new] =
        edges_.try_emplace({from, taken}, Edge{event.thread, event.instruction, event.barriers, event.time});
    Edge& edge = entry->second;
    edge.last_time = std::max(edge.last_time, event.time);
    if (is_new) edge.gates.assign(held.begin(), held.end());
    const auto is_no_gate = [&](const LockId& gate) {
      return gate == from || std::ranges::count(held, gate) == 0;
    };
    edge.gates.erase(std::remove_if(edge.gates.begin(), edge.gates.end(), is_no_gate), edge.gates.end());
    edge.has_other_threads |= event.thread != edge.thread;
    edge.has_other_phases |= event.barriers != edge.barriers || event.thread / launch_.threads_per_block !=
                                                                    edge.thread / launch_.threads_per_block;
  }
}

// All its edges have to be under way at once. Two cannot be if they are one thread's, if a barrier or a flag
// lies between them, or if both need a third lock.
bool LockOrder::can_deadlock(const Cycle& cycle, const Times& releases) const {
  const auto precedes = [&](const Edge& a, const Edge& b) {
    const auto release = releases.upper_bound(a.last_time);
    return release != releases.end() && *release < b.first_time;
  };
  const auto exclude = [&](const Edge& a, const Edge& b) {
    const bool is_one_block = !a.has_other_phases && !b.has_other_phases &&
                              a.thread / launch_.threads_per_block == b.thread / launch_.threads_per_block;
    return (!a.has_other_threads && !b.has_other_threads && a.thread == b.thread) ||
           (is_one_block && a.barriers != b.barriers) || precedes(a, b) || precedes(b, a) ||
           std::ranges::find_first_of(a.gates, b.gates) != a.gates.end();
  };
  for (size_t first = 0; first < cycle.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      if (exclude(cycle[first]->second, cycle[second]->second)) return false;
    }
  }
  return true;
}

// A depth-first search, whose stack holds the edge that it is trying from each lock on the path.
LockOrder::Cycle LockOrder::find_cycle(const std::function<bool(const LockId&)>& is_lock,
                                       const Times& releases) const {
  constexpr size_t kDone = ~size_t{0};
  constexpr size_t kMaxLength = 1024;
  std::map<LockId, size_t> depths;
  size_t tried = 0;
  std::vector<std::pair<LockId, Edges::const_iterator>> path;
  const auto visit = [&](const LockId& lock) {
    if (is_lock(lock) && depths.try_emplace(lock, path.size()).second)
      path.emplace_back(lock, edges_.lower_bound({lock, LockId{}}));
  };
  for (const auto& [ends, edge] : edges_) {
    for (visit(ends.first); !path.empty() && tried < kMaxCyclesTried;) {
      auto& [lock, next] = path.back();
      if (next == edges_.end() || next->first.first != lock) {
        depths[lock] = kDone;
        path.pop_back();
        continue;
      }
      const LockId to = (next++)->first.second;
      const auto known = depths.find(to);
      if (known == depths.end()) visit(to);
      if (known == depths.end() || known->second == kDone || path.size() - known->second > kMaxLength)
        continue;
      Cycle cycle;
      for (const auto& step : std::span(path).subspan(known->second)) cycle.push_back(std::prev(step.second));
      if (can_deadlock(cycle, releases)) return cycle;
      ++tried;
    }
  }
  return {};
}

std::vector<report::Finding> LockOrder::findings(const std::function<bool(const LockId&)>& is_lock,
                                                 const Times& releases) const {
  const Cycle cycle = find_cycle(is_lock, releases);
  if (cycle.empty()) return {};
  std::vector<report::HazardAccess> accesses;
  for (const auto& link : std::span(cycle).first(std::min(cycle.size(), kMaxLinksShown))) {
    const auto& [ends, edge] = *link;
    accesses.push_back(hazard_access(launch_, launch_.memory_instructions[edge.instruction].site, edge.thread,
                                     fmt::format("takes {} while it holds {}", name_of(launch_, ends.second),
                                                 name_of(launch_, ends.first))));
  }
  return {hazard_finding(
      report::Rule::lock_order, std::move(accesses),
      fmt::format(
          "Threads take {} locks in orders that form a cycle. They did not meet in this run, but if each "
          "takes its first lock before any takes its second, all wait for ever.",
          cycle.size()),
      "Take locks in one global order, such as by address, release what is held when an attempt fails, or "
      "use "
      "warpglass/lock.cuh.")};
}

}  // namespace warpglass::analysis
