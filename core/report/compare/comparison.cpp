#include "core/report/compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::report {
namespace {

bool is_rate(const ComparedCounter& compared) { return compared.term().unit == CounterTerm::Unit::percent; }

std::optional<ComparedCounter> compare_counter(const Report& left, const Report& right, LaunchPair pair,
                                               std::string_view name) {
  const auto a = reading_of(left, left.kernels[pair.left], name);
  const auto b = reading_of(right, right.kernels[pair.right], name);
  if (!a || !b) return std::nullopt;
  return ComparedCounter{std::string(name), *a, *b};
}

void add_side_warnings(const std::string& side, const Report& report, const Kernel& kernel,
                       std::vector<std::string>& warnings) {
  if (kernel.status != Status::completed) {
    warnings.push_back(fmt::format(
        "{}: the launch did not complete ({}), so it counts only part of the work.", side, kernel.status));
  }
  for (const std::string& warning : kernel.warnings) warnings.push_back(fmt::format("{}: {}", side, warning));
  const auto is_unreliable = [&](const auto& entry) {
    return reading_of(report, kernel, entry.first)->is_unreliable;
  };
  if (std::ranges::none_of(kernel.counters, is_unreliable)) return;
  const auto duration = value_of(kernel.counters, kDuration);
  warnings.push_back(fmt::format(
      "{}: the hit rates marked ? are unreliable. Hits and totals come from separate replays, which can "
      "disagree for a kernel shorter than about 20 µs{}, and can even give a rate above 100%.",
      side, duration ? fmt::format(" (this one took {} µs)", readable_count(*duration / 1000)) : ""));
}

std::string names_in(const Report& report) {
  constexpr size_t kMaxNames = 6;
  std::vector<std::string> names;
  for (const Kernel& kernel : report.kernels) {
    if (std::ranges::count(names, kernel.name) > 0) continue;
    if (names.size() == kMaxNames) return joined(names) + " and more";
    names.push_back(kernel.name);
  }
  return joined(names);
}

}  // namespace

KernelComparison compare_launches(const Report& left, const Report& right, LaunchPair pair,
                                  const std::optional<SideNames>& names) {
  KernelComparison comparison{.launches = pair, .mismatches = mismatches_of(left, right, pair)};
  std::set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (!seen.insert(name).second) return;
    if (auto compared = compare_counter(left, right, pair, name))
      comparison.counters.push_back(std::move(*compared));
  };
  for (const CounterTerm& term : counter_terms()) {
    add(term.name);
    if (term.name == counter::kLoadSectors) add(kLoadSectorsPerRequest);
    if (term.name == counter::kStoreSectors) add(kStoreSectorsPerRequest);
  }
  for (const auto& [name, value] : left.kernels[pair.left].counters) add(name);

  const SideNames sides = names ? *names : side_names(left, right);
  add_side_warnings(sides[0], left, left.kernels[pair.left], comparison.warnings);
  add_side_warnings(sides[1], right, right.kernels[pair.right], comparison.warnings);
  if (comparison.counters.empty()) {
    comparison.warnings.emplace_back(
        "The two have no counter in common. `ncu --set full --page raw` collects the counters that a "
        "prediction has.");
  }
  comparison.gaps = known_gaps(left, right, comparison);
  return comparison;
}

std::string gap_text(const Gap& gap) {
  constexpr size_t kMaxLabels = 3;
  std::vector<std::string> labels;
  for (size_t i = 0; i < std::min(gap.counters.size(), kMaxLabels); ++i)
    labels.emplace_back(term_of(gap.counters[i]).label);
  const size_t more = gap.counters.size() - labels.size();
  return fmt::format("{}{}: {}", joined(labels), more > 0 ? fmt::format(" and {} more", more) : "",
                     gap.message);
}

SideNames side_names(const Report& left, const Report& right) {
  if (left.origin == right.origin) return {"Left", "Right"};
  return {readable_name(left.origin), readable_name(right.origin)};
}

std::string Agreement::readable_mean() const {
  double sum = 0;
  for (const auto& [pair, compared] : launches) sum += 100 * std::abs(compared.change().share);
  const double mean = sum / static_cast<double>(launches.size());
  return is_rate(launches[0].second) ? fmt::format("{:.1f} points", mean) : readable_percent(mean);
}

std::vector<Agreement> agreements_of(const Report& left, const Report& right,
                                     const std::vector<LaunchPair>& pairs) {
  std::vector<Agreement> agreements;
  for (const char* name :
       {kDuration, counter::kLoadSectors, counter::kL1HitRate, counter::kL2Reads, counter::kL2HitRate,
        counter::kDramRead, counter::kWavefronts, counter::kStoreSectors, counter::kDramWritten,
        counter::kL2Writes, counter::kLoadRequests, counter::kStoreRequests}) {
    Agreement agreement{name};
    for (const LaunchPair pair : pairs) {
      const auto compared = compare_counter(left, right, pair, name);
      if (compared && (is_rate(*compared) || !compared->is_idle()))
        agreement.launches.emplace_back(pair, *compared);
    }
    if (!agreement.launches.empty()) agreements.push_back(std::move(agreement));
  }
  return agreements;
}

std::string why_unpaired(const Report& left, const Report& right) {
  return fmt::format("Launches are paired by name, but one report has {} and the other has {}.",
                     names_in(left), names_in(right));
}

std::vector<size_t> unpaired(size_t launches, const std::vector<KernelComparison>& kernels,
                             size_t LaunchPair::* side) {
  std::vector<bool> is_paired(launches);
  for (const KernelComparison& kernel : kernels) is_paired[kernel.launches.*side] = true;
  std::vector<size_t> rest;
  for (size_t i = 0; i < launches; ++i) {
    if (!is_paired[i]) rest.push_back(i);
  }
  return rest;
}

}  // namespace warpglass::report
