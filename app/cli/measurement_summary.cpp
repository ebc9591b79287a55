#include "app/cli/measurement_summary.h"

#include <fmt/core.h>

#include "app/cli/layout.h"
#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {

std::string measurement_summary(const report::Kernel& kernel) {
  if (!kernel.measurement) return "";
  const report::Measurement& measurement = *kernel.measurement;
  std::string text;
  if (const auto time = report::value_of(kernel.counters, report::kDuration)) {
    text += fmt::format("  {:.2f} µs", *time / 1000);
    if (measurement.repeats > 1) {
      text += fmt::format(", the median of {} repeats, which span {:.2f} µs and {:.2f} points of L2 hit rate",
                          measurement.repeats,
                          report::value_of(measurement.spread, report::kDuration).value_or(0) / 1000,
                          report::value_of(measurement.spread, report::counter::kL2HitRate).value_or(0));
    }
    text += '\n';
  }
  if (const auto& trace = measurement.trace) {
    text += fmt::format("  {} traced, with times in cycles of {:.0f} MHz\n",
                        report::counted(trace->requests, "request"), trace->clock_mhz);
  }
  if (!measurement.modelled.empty())
    text += wrapped("  Modelled, and not measured: ", joined(measurement.modelled), 4);
  return text.empty() ? "" : "\nMeasurement\n" + text;
}

}  // namespace warpglass::cli
