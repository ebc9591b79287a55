#include "app/cli/comparison_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/layout.h"
#include "core/base/text.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

using SideNames = std::array<std::string, 2>;

std::string differences_of(const report::KernelComparison& kernel, const SideNames& sides) {
  constexpr size_t kMaxCounters = 40;
  Table table("<><><>");
  table.add({"", sides[0], "", sides[1], "", "Difference"});
  const auto basis = [](const report::Reading& reading) {
    return fmt::format("{}{}", report::name_of(reading.basis), reading.is_unreliable ? "?" : "");
  };
  // Two profiles share hundreds of counters that have no label, and their names need a table of their own.
  Table others("<>>>");
  size_t hidden = 0;
  for (const report::ComparedCounter& compared : kernel.counters) {
    const report::CounterTerm term = compared.term();
    const std::string left = report::readable_reading(term.unit, compared.left);
    const std::string right = report::readable_reading(term.unit, compared.right);
    const bool has_label = term.label != term.name;
    if (has_label && !compared.is_idle()) {
      table.add({clipped(term.label, 30), left, basis(compared.left), right, basis(compared.right),
                 compared.readable_difference()});
    } else if (!has_label && compared.differs() && table.rows() + others.rows() < kMaxCounters) {
      others.add({clipped(term.name, 58), left, right, compared.readable_difference()});
    } else {
      hidden += compared.is_idle() ? 0 : 1;
    }
  }
  if (kernel.counters.empty()) return "";
  return fmt::format("\n{}{}{}{}", table.text(), others.rows() > 0 ? "\n" : "", others.text(),
                     left_out(hidden, "counter"));
}

std::string pair_summary(const report::Report& left, const report::Report& right,
                         const report::KernelComparison& kernel, const SideNames& sides) {
  const size_t width = std::max(sides[0].size(), sides[1].size()) + 2;
  const auto heading = [&](const std::string& side, const report::Report& report, size_t launch) {
    const std::string number = report.kernels.size() > 1 ? fmt::format("launch {}: ", launch + 1) : "";
    return wrapped(fmt::format("{:{}}", side, width),
                   number + report::caption_of(report, report.kernels[launch]), width);
  };
  std::string text =
      heading(sides[0], left, kernel.launches.left) + heading(sides[1], right, kernel.launches.right);
  if (!kernel.mismatches.empty() || !kernel.warnings.empty()) text += "\nWarnings\n";
  for (const report::Mismatch& mismatch : kernel.mismatches) text += wrapped("  - ", mismatch.message, 4);
  for (const std::string& warning : kernel.warnings) text += wrapped("  - ", warning, 4);
  text += differences_of(kernel, sides);
  if (!kernel.gaps.empty()) text += "\nWhy they may differ\n";
  for (const report::Gap& gap : kernel.gaps) text += wrapped("  - ", report::gap_text(gap), 4);
  return text;
}

std::string agreement_summary(const report::Report& left, const report::Report& right,
                              const std::vector<report::KernelComparison>& kernels) {
  std::vector<report::LaunchPair> pairs(kernels.size());
  std::ranges::transform(kernels, pairs.begin(), &report::KernelComparison::launches);
  Table table("<><");
  for (const report::Agreement& agreement : report::agreements_of(left, right, pairs)) {
    table.add({std::string(report::term_of(agreement.name).label), agreement.readable_mean(),
               fmt::format("over {}", report::counted(agreement.launches.size(), "launch"))});
  }
  return table.rows() > 0 ? fmt::format("\nMean absolute difference\n{}", table.text()) : "";
}

std::string unpaired_summary(const std::string& side, const report::Report& report,
                             const std::vector<size_t>& launches) {
  constexpr size_t kMaxNamed = 5;
  if (launches.empty()) return "";
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(launches.size(), kMaxNamed); ++i)
    names.push_back(fmt::format("{} ({})", launches[i] + 1, clipped(report.kernels[launches[i]].name, 40)));
  return wrapped(
      "\n",
      fmt::format("{} has {} with no partner: {}{}", side, report::counted(launches.size(), "launch"),
                  joined(names), launches.size() > kMaxNamed ? ", …" : "."),
      2);
}

}  // namespace

std::string comparison_summary(const report::Report& left, const report::Report& right,
                               const std::vector<report::KernelComparison>& kernels) {
  constexpr size_t kMaxPairs = 20;
  const SideNames sides = report::side_names(left, right);
  const size_t shown = std::min(kernels.size(), kMaxPairs);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    if (i > 0) text += fmt::format("\n{:─<{}}\n", "", kPageWidth);
    text += pair_summary(left, right, kernels[i], sides);
  }
  text += left_out(kernels.size() - shown, "pair");
  if (kernels.size() > 1) text += agreement_summary(left, right, kernels);
  text += unpaired_summary(sides[0], left,
                           report::unpaired(left.kernels.size(), kernels, &report::LaunchPair::left));
  return text + unpaired_summary(sides[1], right,
                                 report::unpaired(right.kernels.size(), kernels, &report::LaunchPair::right));
}

}  // namespace warpglass::cli
