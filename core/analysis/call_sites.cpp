#include "core/analysis/call_sites.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/analysis/call_stack.h"
#include "core/analysis/timing.h"
#include "core/analysis/traffic.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxCallSites = 128;
constexpr size_t kMaxLinesInside = 8;

struct SiteCost {
  std::vector<const std::pair<const CellKey, RequestSums>*> requests;
  uint64_t cost = 0;
  uint64_t excess = 0;
  double instructions = 0;
  std::map<std::string_view, double> weights;  ///< Its claim on its line's stalls, for some reasons.
  report::Stalls stalls;
  uint64_t cycles = 0;

  /// Every other reason follows the instructions.
  double weight_for(std::string_view reason) const {
    const auto found = weights.find(reason);
    return found != weights.end() ? found->second : instructions;
  }
};

std::vector<SiteCost> site_costs(const Totals& totals) {
  using namespace report::stall;
  std::vector<SiteCost> sites(totals.launch.locations.size());
  for (size_t index = 0; index < sites.size(); ++index) {
    SiteCost& site = sites[index];
    site.weights = {{kLgThrottle, 0}, {kMioThrottle, 0}};
    if (index < totals.issued_by_site.size())
      site.instructions = totals.issued_by_site[index].machine.all_instructions();
    for (size_t wait = 0; index < totals.waiting_by_site.size() && wait < events::kWaits; ++wait)
      site.weights[kWaitNames[wait]] = totals.waiting_by_site[index][wait];
  }
  for (const auto& cell : totals.requests) {
    const auto& [key, sums] = cell;
    SiteCost& site = sites[totals.launch.memory_instructions[key.owner].site];
    site.requests.push_back(&cell);
    site.cost += bytes_of(key.space, sums.actual);
    site.excess += bytes_of(key.space, sums.actual - std::min(sums.actual, sums.ideal));
    site.weights[key.space == events::Space::shared ? kMioThrottle : kLgThrottle] +=
        static_cast<double>(sums.actual);
  }
  return sites;
}

/// Divides each line's stalls among its sites. Waits are counted by site, and time in queues goes to the
/// sites that fill them.
void divide_stalls(const events::LaunchInfo& launch, const Timing& timing, std::vector<SiteCost>& sites) {
  std::map<uint32_t, std::vector<SiteCost*>> by_line;
  for (size_t site = 0; site < sites.size(); ++site)
    by_line[launch.locations[site].first_site].push_back(&sites[site]);
  for (const auto& [line, own] : by_line) {
    double instructions = 0;
    for (const SiteCost* site : own) instructions += site->instructions;
    for (const auto& [reason, cycles] : timing.stalls_of(line)) {
      double weights = 0;
      for (const SiteCost* site : own) weights += site->weight_for(reason);
      for (SiteCost* site : own) {
        const double share = weights > 0 ? site->weight_for(reason) / weights
                                         : site->instructions / std::max(1.0, instructions);
        if (const uint64_t part = scaled(cycles, share); part != 0)
          site->cycles += site->stalls[reason] = part;
      }
    }
  }
}

using SourceLine = std::pair<std::string_view, uint32_t>;

/// The sites that are on a line, or in a call that it makes.
struct Call {
  std::set<uint32_t> sites;
  std::pair<uint64_t, uint64_t> cycles_and_cost;
  bool has_callee = false;
};

std::map<SourceLine, Call> calls_of(const Totals& totals, const std::vector<SiteCost>& sites) {
  std::map<SourceLine, Call> calls;
  for (uint32_t site = 0; site < sites.size(); ++site) {
    const bool is_issued =
        site < totals.issued_by_site.size() && totals.issued_by_site[site].warp_instructions != 0;
    if (!is_issued && sites[site].requests.empty()) continue;
    const events::CallFrame* innermost = totals.launch.locations[site].frame.get();
    for (const events::CallFrame* frame = innermost; frame != nullptr; frame = frame->caller.get()) {
      Call& call = calls[{frame->file, frame->line}];
      call.has_callee |= frame->line != innermost->line || frame->file != innermost->file;
      if (!call.sites.insert(site).second) continue;  // a line may be twice in one stack
      call.cycles_and_cost.first += sites[site].cycles;
      call.cycles_and_cost.second += sites[site].cost;
    }
  }
  std::erase_if(calls, [](const auto& entry) { return !entry.second.has_callee; });
  return calls;
}

void keep_costliest_calls(std::map<SourceLine, Call>& calls) {
  std::vector<SourceLine> ranked;
  ranked.reserve(calls.size());
  for (const auto& [line, call] : calls) ranked.push_back(line);
  std::ranges::stable_sort(ranked, std::greater{},
                           [&](const SourceLine& line) { return calls.at(line).cycles_and_cost; });
  for (size_t rank = kMaxCallSites; rank < ranked.size(); ++rank) calls.erase(ranked[rank]);
}

std::vector<report::CalledLine> lines_inside(const events::LaunchInfo& launch,
                                             const std::vector<SiteCost>& sites, const Call& call) {
  std::map<uint32_t, report::CalledLine> by_line;
  for (const uint32_t site : call.sites) {
    const events::SourceLocation& location = launch.locations[site];
    report::CalledLine& line =
        by_line.try_emplace(location.first_site, report::CalledLine{frame_of(*location.frame)}).first->second;
    line.cost_bytes += sites[site].cost;
    line.excess_bytes += sites[site].excess;
    line.warp_cycles += sites[site].cycles;
  }
  std::vector<report::CalledLine> lines;
  for (auto& [location, line] : by_line) {
    if (line.warp_cycles != 0 || line.cost_bytes != 0) lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater{}, [](const report::CalledLine& line) {
    return std::pair(line.warp_cycles, line.cost_bytes);
  });
  lines.resize(std::min(lines.size(), kMaxLinesInside));
  return lines;
}

report::CallSite sum_call(const Totals& totals, const std::vector<SiteCost>& sites, const Call& call,
                          bool has_time) {
  TrafficSums traffic;
  report::Stalls stalls;
  double instructions = 0;
  for (const uint32_t site : call.sites) {
    for (const auto* cell : sites[site].requests)
      traffic.add_requests(cell->first, totals.launch.memory_instructions[cell->first.owner], cell->second);
    if (site < totals.issued_by_site.size()) traffic.add_issued(totals.issued_by_site[site]);
    for (const auto& [reason, cycles] : sites[site].stalls) stalls[reason] += cycles;
    instructions += sites[site].instructions;
  }
  report::CallSite summed{.counters = traffic.request_counters(),
                          .inside = lines_inside(totals.launch, sites, call)};
  if (!has_time) return summed;
  summed.counters[report::counter::kInstructions] = std::round(instructions);
  summed.stalls = std::move(stalls);
  return summed;
}

}  // namespace

void tabulate_calls(const Totals& totals, const Timing* timing, report::Kernel& kernel) {
  const auto is_called = [](const events::SourceLocation& site) { return site.frame && site.frame->caller; };
  if (std::ranges::none_of(totals.launch.locations, is_called)) return;
  const bool has_time = timing != nullptr && !totals.issued.empty();
  std::vector<SiteCost> sites = site_costs(totals);
  if (has_time) divide_stalls(totals.launch, *timing, sites);
  std::map<SourceLine, Call> calls = calls_of(totals, sites);
  keep_costliest_calls(calls);
  if (calls.empty()) return;
  std::vector<report::CallSite>& table = kernel.call_sites.emplace();
  for (const auto& [line, call] : calls) {
    report::CallSite& added = table.emplace_back(sum_call(totals, sites, call, has_time));
    std::tie(added.file, added.line) = line;
  }
}

}  // namespace warpglass::analysis
