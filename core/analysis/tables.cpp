#include <algorithm>
#include <set>

#include "core/analysis/traffic.h"
#include "core/report/readable.h"

namespace warpglass::analysis {
namespace {

// These keep a kernel's part of the report near 2 MB.
constexpr size_t kMostLines = 128;
constexpr size_t kMostBuffers = 64;
constexpr size_t kMostAccessesOfLine = 6;
constexpr size_t kMostInstructions = 2048;
constexpr size_t kMostUsersOfGroup = 3;

constexpr std::array kSpaceNames{"global", "shared", "local"};
constexpr std::array kOperationNames{"load", "store", "atomic", "reduction"};
constexpr std::array kToucherNames{"same_warp", "same_block", "other_block", "earlier_kernel"};

using Rows = std::map<uint32_t, TrafficSums>;

/// Sums the cells into the rows that `row_of` names for a place and a cell; some belong to none.
template <typename RowOf>
Rows sum_rows(const Totals& totals, RowOf row_of) {
  Rows rows;
  for (const auto& [key, sums] : totals.requests) {
    const trace::Site& site = totals.launch.sites[key.owner];
    if (const std::optional<uint32_t> row = row_of(site.place, key)) rows[*row].add_requests(key, site, sums);
  }
  for (const auto& [key, sums] : totals.l1) {
    if (const std::optional<uint32_t> row = row_of(key.owner, key)) rows[*row].add_l1(key, sums);
  }
  for (const auto& [key, sums] : totals.l2) {
    if (const std::optional<uint32_t> row = row_of(key.owner, key)) rows[*row].add_l2(key, sums);
  }
  return rows;
}

/// Returns how many rows were dropped.
uint64_t keep_costliest(Rows& rows, size_t most) {
  std::vector<std::pair<uint64_t, uint32_t>> by_cost;
  for (const auto& [row, sums] : rows) by_cost.emplace_back(sums.cost(), row);
  std::ranges::sort(by_cost, std::greater{});
  for (size_t rank = most; rank < by_cost.size(); ++rank) rows.erase(by_cost[rank].second);
  return by_cost.size() - rows.size();
}

/// An unrolled loop repeats its instructions, so one of each kind is chosen before any second.
void add_accesses(const Totals& totals, const DescribeSite& describe, uint32_t place, report::Line& line) {
  std::set<std::tuple<std::string, trace::Operation>> kinds;
  std::vector<std::pair<CellKey, const RequestSums*>> cells;
  for (const auto& [key, sums] : totals.requests) {
    if (totals.launch.sites[key.owner].place == place) cells.emplace_back(key, &sums);
  }
  const auto cost = [](const auto& cell) { return bytes_of(cell.first.space, cell.second->actual); };
  std::ranges::stable_sort(cells, std::greater{}, cost);
  std::vector<bool> is_chosen;
  for (const auto& [key, sums] : cells) {
    const bool is_new =
        kinds.emplace(totals.memory_name(key, sums), totals.launch.sites[key.owner].operation).second;
    is_chosen.push_back(is_new && kinds.size() <= kMostAccessesOfLine);
  }
  size_t spare = kMostAccessesOfLine - std::min(kinds.size(), kMostAccessesOfLine);

  for (size_t rank = 0; rank < cells.size(); ++rank) {
    if (!is_chosen[rank] && spare == 0) continue;
    spare -= is_chosen[rank] ? 0 : 1;
    const auto& [key, sums] = cells[rank];
    const trace::Site& site = totals.launch.sites[key.owner];
    const RequestSums::Worst& worst = sums->worst;
    line.accesses.push_back(
        {.ptx_line = site.ptx_line,
         .space = kSpaceNames[static_cast<size_t>(key.space)],
         .operation = kOperationNames[static_cast<size_t>(site.operation)],
         .buffer = totals.memory_name(key, sums),
         .width = worst.width,
         .requests = sums->requests_reaching(key.space),
         .actual = sums->actual,
         .ideal = sums->ideal,
         .example = {worst.block, worst.warp, {worst.offsets.begin(), worst.offsets.end()}}});
    if (describe) describe(site, line.accesses.back());
  }
  line.accesses_cut = cells.size() - line.accesses.size();
}

void tabulate_lines(const Totals& totals, const DescribeSite& describe, report::Kernel& kernel) {
  Rows rows = sum_rows(totals, [](uint32_t place, const CellKey&) { return place; });
  for (uint32_t place = 0; place < totals.issued.size(); ++place) {
    const trace::Issued& issued = totals.issued[place];
    const bool decides = totals.launch.places[place].data_dependent && issued.warp_instructions != 0;
    if (rows.contains(place) || issued.divergent_branches != 0 || decides || issued.has_stalled_lanes)
      rows[place].add_issued(issued);
  }
  kernel.lines_cut = keep_costliest(rows, kMostLines);
  for (const auto& [place, sums] : rows) {
    report::Line& line = kernel.lines.emplace_back();
    line.file = totals.launch.places[place].file;
    line.line = totals.launch.places[place].line;
    line.data_dependent = totals.launch.places[place].data_dependent;
    line.sharing = sums.sharing();
    sums.fill(line, totals.l1_reach);
    add_accesses(totals, describe, place, line);
  }
  std::ranges::sort(kernel.lines, {},
                    [](const report::Line& line) { return std::tie(line.file, line.line); });
}

void tabulate_instructions(const Totals& totals, report::Kernel& kernel) {
  std::map<uint32_t, report::InstructionCost> by_line;
  for (const auto& [key, sums] : totals.requests) {
    const uint32_t line = totals.launch.sites[key.owner].ptx_line;
    auto& [ptx_line, cost, excess, shared] = by_line[line];
    const uint64_t needed = bytes_of(key.space, std::min(sums.actual, sums.ideal));
    ptx_line = line;
    cost += bytes_of(key.space, sums.actual);
    excess += bytes_of(key.space, sums.actual) - needed;
    shared += key.space == trace::Space::shared ? needed : 0;
  }
  std::vector<report::InstructionCost>& costs = kernel.instruction_costs;
  for (const auto& [line, cost] : by_line) costs.push_back(cost);
  std::ranges::stable_sort(costs, std::greater{}, [](const report::InstructionCost& one) { return one[1]; });
  costs.resize(std::min(costs.size(), kMostInstructions));
  std::ranges::sort(costs);
  kernel.instruction_costs_cut = by_line.size() - costs.size();
}

void tabulate_buffers(const Totals& totals, report::Kernel& kernel) {
  Rows rows = sum_rows(totals, [](uint32_t, const CellKey& key) {
    return key.space == trace::Space::global ? std::optional(key.buffer) : std::nullopt;
  });
  kernel.buffers_cut = keep_costliest(rows, kMostBuffers);
  for (const auto& [index, sums] : rows) {
    const trace::Buffer& described = totals.launch.buffers[index];
    report::Buffer& buffer = kernel.buffers.emplace_back();
    buffer.name = described.name;
    buffer.is_auto = described.is_auto;
    buffer.bytes = described.is_auto ? sums.end() : described.bytes;
    buffer.footprint_bytes = sums.footprint_bytes();
    buffer.sharing = sums.sharing();
    sums.fill(buffer, totals.l1_reach);
  }
}

std::vector<report::NamedHistogram> split_by_toucher(const CacheSums& sums, CacheSums::Reach reach) {
  std::vector<report::NamedHistogram> parts{{"first_touch", {.cold = sums.cold}}};
  for (size_t toucher = 0; toucher < kToucherNames.size(); ++toucher) {
    report::Histogram part = sums.histogram(reach, static_cast<Toucher>(toucher));
    if (!part.bins.empty()) parts.push_back({kToucherNames[toucher], std::move(part)});
  }
  return parts;
}

std::vector<report::SetUser> chief_users(const std::map<std::string, std::vector<uint64_t>>& users,
                                         uint32_t group) {
  std::vector<report::SetUser> chief;
  for (const auto& [name, accesses] : users) {
    if (accesses[group] != 0) chief.push_back({name, accesses[group]});
  }
  std::ranges::stable_sort(chief, std::greater{}, &report::SetUser::accesses);
  chief.resize(std::min(chief.size(), kMostUsersOfGroup));
  return chief;
}

}  // namespace

std::string Totals::memory_name(const CellKey& key, const RequestSums* example) const {
  if (key.space == trace::Space::global) return launch.buffers[key.buffer].name;
  if (key.space == trace::Space::local) return "local memory";
  if (example == nullptr) return "shared memory";
  return launch.spot_of(trace::Word::shared(0, std::ranges::max(example->worst.offsets))).name;
}

void tabulate(const Totals& totals, const DescribeSite& describe, report::Kernel& kernel) {
  TrafficSums whole = sum_rows(totals, [](uint32_t, const CellKey&) { return 0U; })[0];
  for (const trace::Issued& issued : totals.issued) whole.add_issued(issued);
  whole.fill(kernel, totals.l1_reach);
  kernel.footprint_bytes = whole.footprint_bytes();
  kernel.sharing = report::Sharing{whole.sharing()};
  const auto [l1, l2] = whole.levels();
  kernel.reuse_by_sharing = {split_by_toucher(l1, totals.l1_reach), split_by_toucher(l2, {})};
  tabulate_lines(totals, describe, kernel);
  tabulate_instructions(totals, kernel);
  tabulate_buffers(totals, kernel);
}

std::vector<report::SetGroup> set_users(const Totals& totals, const Cells<CacheSums>& level,
                                        uint32_t groups) {
  std::map<std::string, std::vector<uint64_t>> lines;
  std::map<std::string, std::vector<uint64_t>> buffers;
  for (const auto& [key, sums] : level) {
    const trace::Place& place = totals.launch.places[key.owner];
    const std::string line = report::readable_place(place.file, place.line);
    for (auto* accesses : {&lines[line], &buffers[totals.memory_name(key)]}) {
      accesses->resize(groups);
      add_each(*accesses, sums.accesses_by_group);
    }
  }
  std::vector<report::SetGroup> result;
  result.reserve(groups);
  for (uint32_t group = 0; group < groups; ++group)
    result.push_back({chief_users(lines, group), chief_users(buffers, group)});
  return result;
}

}  // namespace warpglass::analysis
