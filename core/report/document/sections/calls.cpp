#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/metrics.h"
#include "core/report/document/readable.h"
#include "core/report/document/sections/sections.h"
#include "core/report/run_time.h"

namespace warpglass::report::document {

void add_calls(Document& document, const Context& context) {
  constexpr size_t kMaxRows = 6;
  constexpr double kMinShare = 0.01;
  const Kernel& kernel = context.kernel;
  if (!kernel.call_sites) return;
  const auto calls = ranked(*kernel.call_sites, [&](const CallSite& call) {
    const double share = time_share(kernel, call).value_or(0);
    return std::pair(share < kMinShare ? 0 : share, cost_bytes(call.counters));
  });
  if (calls.empty()) return;
  Table table("<>>><",
              {"Call", defined("Time", "The share of the warps' cycles, on this line and inside its calls."),
               defined("Cost", kCostDefinition),
               defined("Excess", "The part of the cost above the ideal sectors and wavefronts."), "Source"});
  for (const CallSite* call : first_of(calls, kMaxRows)) {
    const std::optional<double> share = time_share(kernel, *call);
    table.add({location_text(kernel, call->file, call->line), share ? rounded_percent(100 * *share) : "",
               readable_bytes(cost_bytes(call->counters)), readable_bytes(excess_bytes(call->counters)),
               code(trimmed(call->text))});
  }
  append(document, Heading{"Top calls, with all that they call"}, table.out_of(calls.size(), "call"));
}

}  // namespace warpglass::report::document
