#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"

namespace warpglass::report::document {

void add_divergence(Document& document, const Context& context) {
  constexpr size_t kMaxRows = 16;
  const Kernel& kernel = context.kernel;
  const auto divergences = [](const Line& line) {
    return value_of(line.counters, counter::kDivergentBranches).value_or(0);
  };
  const auto reorders = [](const WhatIf& what_if) { return what_if.groups.has_value(); };
  const bool is_reordered = kernel.what_ifs && std::ranges::any_of(*kernel.what_ifs, reorders);
  const bool is_finding =
      kernel.findings && std::ranges::count(*kernel.findings, Rule::divergence, &Finding::rule) > 0;
  const auto lines = ranked(kernel.lines, divergences);
  // Most kernels diverge at a bounds check, which is not worth a terminal's space.
  if (!is_reordered && (lines.empty() || !(is_finding || context.is_page()))) return;

  append(document, Heading{"Divergent branches"});
  if (lines.empty()) return append(document, Text("No branch diverges."));
  Table table("<><<", {"Line", "Times diverged", "", "Source"});
  for (const Line* line : first_of(lines, kMaxRows)) {
    table.add({location_text(kernel, line->file, line->line), readable_count(divergences(*line)),
               context.is_page() ? bar(divergences(*line) / divergences(*lines[0]), Accent::purple) : Text(),
               code(source_text(*line))});
  }
  append(document, table.out_of(lines.size(), "line"));
}

}  // namespace warpglass::report::document
