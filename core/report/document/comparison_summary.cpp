#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/report/compare/speedup.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {
namespace {

void add_differences(Document& document, const KernelComparison& kernel, const SideNames& sides) {
  constexpr size_t kMaxCounters = 40;
  Table labelled("<><><>", {"Counter", sides[0], "", sides[1], "", "Difference"});
  // Two profiles share hundreds of counters that have no label. Their long names get a table of their own.
  Table others("<>>>");
  Omitted omitted{.noun = "counter"};
  for (const ComparedCounter& compared : kernel.counters) {
    const CounterTerm term = compared.term();
    const std::string left = readable_reading(term.unit, compared.left);
    const std::string right = readable_reading(term.unit, compared.right);
    const bool has_label = term.label != term.name;
    if (has_label && !compared.is_idle()) {
      labelled.add({clipped(term.label, 30), left, basis_label(compared.left), right,
                    basis_label(compared.right), compared.readable_difference()});
    } else if (!has_label && compared.differs() && labelled.rows.size() + others.rows.size() < kMaxCounters) {
      others.add({clipped(term.name, 58), left, right, compared.readable_difference()});
    } else if (!compared.is_idle()) {
      ++omitted.count;
    }
  }
  for (const Table* table : {&labelled, &others}) {
    if (!table->rows.empty()) append(document, Heading{}, *table);
  }
  append(document, std::move(omitted));
}

void add_pair(Document& document, const Report& left, const Report& right, const KernelComparison& kernel,
              const SideNames& sides) {
  const auto caption = [](const Report& report, size_t launch) {
    return (report.kernels.size() > 1 ? fmt::format("launch {}: ", launch + 1) : "") +
           caption_of(report, report.kernels[launch]);
  };
  if (const auto speedup = speedup_of(left, right, {kernel.launches}))
    append(document, Title{speedup->sentence(sides)}, Heading{});
  Table captions("<<");
  captions.add({sides[0], caption(left, kernel.launches.left)});
  captions.add({sides[1], caption(right, kernel.launches.right)});
  append(document, std::move(captions));

  Table warnings("<<");
  for (const Mismatch& mismatch : kernel.mismatches) warnings.add({"-", mismatch.message});
  for (const std::string& warning : kernel.warnings) warnings.add({"-", warning});
  if (!warnings.rows.empty()) append(document, Heading{"Warnings"}, warnings);
  add_differences(document, kernel, sides);

  Table gaps("<<");
  for (const Gap& gap : kernel.gaps) gaps.add({"-", gap_text(gap)});
  if (!gaps.rows.empty()) append(document, Heading{"Why they may differ"}, gaps);
}

void add_agreements(Document& document, const Report& left, const Report& right,
                    const std::vector<LaunchPair>& pairs) {
  Table table("<><");
  for (const Agreement& agreement : agreements_of(left, right, pairs)) {
    table.add({std::string(term_of(agreement.name).label), agreement.readable_mean(),
               "over " + counted(agreement.launches.size(), "launch")});
  }
  if (!table.rows.empty()) append(document, Heading{"Mean absolute difference"}, table);
}

void add_unpaired(Document& document, const std::string& side, const Report& report,
                  const std::vector<size_t>& launches) {
  constexpr size_t kMaxNamed = 5;
  if (launches.empty()) return;
  std::vector<std::string> names;
  for (const size_t launch : first_of(launches, kMaxNamed))
    names.push_back(fmt::format("{} ({})", launch + 1, clipped(report.kernels[launch].name, 40)));
  append(document,
         Notice{.title = fmt::format("{} has {}: {}{}", side, counted(launches.size(), "unpaired launch"),
                                     joined(names), launches.size() > kMaxNamed ? ", …" : ".")});
}

}  // namespace

Document comparison_summary(const Report& left, const Report& right,
                            const std::vector<KernelComparison>& kernels) {
  constexpr size_t kMaxPairs = 20;
  const SideNames sides = side_names(left, right);
  std::vector<LaunchPair> pairs(kernels.size());
  std::ranges::transform(kernels, pairs.begin(), &KernelComparison::launches);
  Document document;
  if (const auto speedup = speedup_of(left, right, pairs); speedup && pairs.size() > 1)
    append(document, Title{speedup->sentence(sides), fmt::format("That is the sum over {} of launches.",
                                                                 counted(pairs.size(), "pair"))});
  for (const KernelComparison& kernel : first_of(kernels, kMaxPairs)) {
    if (!document.empty()) append(document, Divider{});
    add_pair(document, left, right, kernel, sides);
  }
  append(document, Omitted{kernels.size() - std::min(kernels.size(), kMaxPairs), "pair"});
  if (kernels.size() > 1) add_agreements(document, left, right, pairs);
  add_unpaired(document, sides[0], left, unpaired(left.kernels.size(), kernels, &LaunchPair::left));
  add_unpaired(document, sides[1], right, unpaired(right.kernels.size(), kernels, &LaunchPair::right));
  return document;
}

}  // namespace warpglass::report::document
