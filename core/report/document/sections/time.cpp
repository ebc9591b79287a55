#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"
#include "core/report/document/time_text.h"
#include "core/report/run_time.h"

namespace warpglass::report::document {
namespace {

Text share_bar(double share, Accent accent) { return share >= 0.005 ? bar(share, accent) : Text(); }

void add_utilisation(Document& document, const Kernel& kernel) {
  Table table("<><");
  const auto add = [&](const char* name, std::string_view definition, double pct, Bottleneck resource) {
    table.add({defined(name, definition), defined(rounded_percent(pct), definition),
               share_bar(pct / 100, kernel.bottleneck == resource ? Accent::orange : Accent::sky)});
  };
  for (const Resource& resource : kResources) {
    if (const auto pct = value_of(kernel.counters, resource.counter))
      add(resource.name, term_of(resource.counter).definition, *pct, resource.bottleneck);
  }
  if (const auto limit = limiting_resource(kernel); limit && limit->resource == Bottleneck::atomics)
    add("Atomics", "The share of the duration that the atomics alone would take.", limit->pct,
        limit->resource);
  if (!table.rows.empty()) append(document, Heading{"Utilisation, as a share of peak"}, std::move(table));
}

void add_stalls(Document& document, const Stalls& stalls) {
  constexpr size_t kMaxReasons = 4;
  constexpr double kMinShare = 0.02;
  Table table("<><");
  for (const auto& [reason, share] : stall_shares(stalls)) {
    if (table.rows.size() == kMaxReasons || share < kMinShare) break;
    table.add({defined(clipped(reason, 30), "The stall reason, as Nsight Compute names it."),
               rounded_percent(100 * share), faint(stall_meaning(reason))});
  }
  if (!table.rows.empty()) append(document, Heading{"Where warps spend their time"}, std::move(table));
}

}  // namespace

void add_headline(Document& document, const Context& context) {
  const std::string headline = time_headline(context.report, context.kernel);
  if (headline.empty()) return;
  const char* definition = context.report.origin == Origin::predicted
                               ? "The model's run time for this launch. ± is the estimated sampling error."
                               : "The run time on the GPU. ± is half the spread of repeated runs.";
  append(document, Notice{Accent::sky, defined(Span{headline, Style::large}, definition)});
}

void add_time(Document& document, const Context& context) {
  const Kernel& kernel = context.kernel;
  if (kernel.status != Status::completed) return;
  add_utilisation(document, kernel);
  if (kernel.stalls) add_stalls(document, *kernel.stalls);
}

}  // namespace warpglass::report::document
