#include "views/figures/sets_verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "views/selection/relations.h"

namespace warpglass::views {
namespace {

using SetsVerdict = report::Evenness::Verdict;

struct ConflictMisses {
  double pct_of_misses = 0;
  bool matter = false;
};

ConflictMisses conflict_misses(const report::Kernel& kernel, CacheLevel level) {
  constexpr double kMinPctOfMisses = 10;
  constexpr double kMinShareOfAccesses = 0.01;
  const std::vector<uint64_t>& accesses = at_level(*kernel.sets, level).accesses;
  if (!kernel.misses || accesses.empty()) return {};
  const report::MissCauses& causes = at_level(*kernel.misses, level);
  const auto conflicts = static_cast<double>(causes.conflict);
  const double pct = 100 * conflicts / std::max(1.0, report::total_of(causes, report::kMissCauses));
  double all = 0;
  for (const uint64_t count : accesses) all += static_cast<double>(count);
  return {pct, pct >= kMinPctOfMisses && conflicts >= kMinShareOfAccesses * all};
}

/// The set with the most conflict misses, or else the most accesses.
ChosenSets worst_set(const report::Sets& sets, CacheLevel level) {
  const std::vector<uint64_t>& counts =
      sets.conflicts && !sets.conflicts->empty() ? *sets.conflicts : sets.accesses;
  const auto set = static_cast<uint32_t>(std::ranges::max_element(counts) - counts.begin());
  return {level, set / sets.sets_per_group, sets.sets_per_group > 1 ? std::optional(set) : std::nullopt};
}

/// The fewest sets that have nine tenths of the conflict misses.
size_t sets_with_most_conflicts(const report::Sets& sets) {
  std::vector<uint64_t> counts = sets.conflicts.value_or(std::vector<uint64_t>{});
  std::ranges::sort(counts, std::greater{});
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  if (counts.empty()) return 0;
  return std::ranges::lower_bound(counts, counts.back() - counts.back() / 10) - counts.begin() + 1;
}

Remark leading_to_worst_set(const report::Kernel& kernel, CacheLevel level, Remark remark) {
  remark.pick.sets = worst_set(at_level(*kernel.sets, level), level);
  remark.text += fmt::format(" Click for the addresses in {}.", sets_label(kernel, *remark.pick.sets));
  return remark;
}

}  // namespace

std::string evenness_title(const report::Kernel& kernel, CacheLevel level, const report::Evenness& evenness) {
  const report::Sets& sets = at_level(*kernel.sets, level);
  const std::string all = report::counted(sets.accesses.size(), "set");
  if (evenness.verdict() == SetsVerdict::even) {
    // Chance explains any crowding of a few lines, but it is no less costly for that.
    const size_t colliding = conflict_misses(kernel, level).matter ? sets_with_most_conflicts(sets) : 0;
    if (colliding == 0 || 4 * colliding > sets.accesses.size())
      return fmt::format("{} use is even over its {}", name_of(level), all);
    return fmt::format("{} use is uneven: lines collide in {} of {}", name_of(level),
                       report::with_commas(colliding), all);
  }
  const auto crowded = static_cast<uint64_t>(std::max(1.0, std::round(evenness.crowded_sets())));
  return fmt::format("{} use is {}: {} of {}{} take{} {} of the accesses", name_of(level),
                     evenness.verdict() == SetsVerdict::hot_set ? "even but for a few lines" : "uneven",
                     report::with_commas(crowded), all,
                     evenness.verdict() == SetsVerdict::uneven_in_time ? " at a time" : "",
                     crowded == 1 ? "s" : "", report::rounded_percent(100 * evenness.crowded_share()));
}

std::vector<Remark> verdict_remarks(const report::Kernel& kernel, CacheLevel level,
                                    const report::Evenness& evenness) {
  const auto share_text = [](const ConflictMisses& misses) {
    return misses.pct_of_misses == 0 ? std::string("No miss is a conflict miss.")
                                     : fmt::format("{} of the misses are conflict misses.",
                                                   report::rounded_percent(misses.pct_of_misses));
  };
  const auto conflicts_in = [&](CacheLevel cache) {
    return leading_to_worst_set(kernel, cache,
                                {fmt::format("Conflicts in {}", name_of(cache)),
                                 share_text(conflict_misses(kernel, cache)), colour::kVermilion});
  };
  const ConflictMisses own = conflict_misses(kernel, level);
  std::vector<Remark> remarks;
  if (own.matter) {
    remarks.push_back(conflicts_in(level));
  } else if (evenness.verdict() == SetsVerdict::even) {
    remarks.push_back(
        {fmt::format("Healthy {}", name_of(level)),
         "Accesses spread as evenly as chance allows, in total and over time. " + share_text(own),
         colour::kGreen});
  } else {
    remarks.push_back(
        leading_to_worst_set(kernel, level, {"Crowded sets", share_text(own), colour::kOrange}));
  }
  const CacheLevel other = level == CacheLevel::l1 ? CacheLevel::l2 : CacheLevel::l1;
  if (conflict_misses(kernel, other).matter) remarks.push_back(conflicts_in(other));
  return remarks;
}

}  // namespace warpglass::views
