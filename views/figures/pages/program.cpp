#include "views/figures/pages/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "views/figures/pages/html.h"
#include "views/figures/parts.h"

namespace warpglass::views {

std::string ending_text(const report::Program& program) {
  if (program.interrupted) return "Stopped before its end";
  if (!program.exit_status) return "Its end was not seen";
  if (program.signal) return fmt::format("{} (status {})", *program.signal, *program.exit_status);
  return fmt::format("Exited with status {}", *program.exit_status);
}

uint64_t launch_number(const report::Report& report, size_t kernel) {
  return report.kernels[kernel].launch_number.value_or(kernel + 1);
}

std::string launch_label(const report::Report& report, size_t kernel) {
  return fmt::format("Launch {}: {}", launch_number(report, kernel), shortened(report.kernels[kernel].name));
}

std::string program_part(const report::Report& report) {
  constexpr size_t kMaxKernels = 40;
  if (!report.program || !report.summaries) return {};
  using namespace report::counter;
  const report::Program& program = *report.program;
  const auto cell = [](std::optional<double> value, std::string (*readable)(double)) {
    return value ? readable(*value) : "";
  };
  html::Grid grid("<>>>>>>>", {"Kernel", "Launches", "Analysed", "Cost", "Beyond the ideal", "L1 hits",
                               "L2 hits", "DRAM"});
  for (size_t i = 0; i < std::min(report.summaries->size(), kMaxKernels); ++i) {
    const auto& [name, launches, analysed, counters] = (*report.summaries)[i];
    const bool is_known = !counters.empty();
    grid.add({html::escaped(shortened(name, 40)), report::with_commas(launches),
              report::with_commas(analysed),
              is_known ? report::readable_bytes(report::cost_bytes(counters)) : "",
              is_known ? report::readable_bytes(report::excess_bytes(counters)) : "",
              cell(report::value_of(counters, kL1HitRate), report::readable_percent),
              cell(report::value_of(counters, kL2HitRate), report::readable_percent),
              cell(report::sum_of(counters, {kDramRead, kDramWritten}), report::readable_bytes)});
  }
  std::string markup = html::heading("The whole program") + "<p style='margin:2px'>" +
                       html::escaped(ending_text(program)) + ".</p>" +
                       grid.markup(report.summaries->size(), "kernel");
  for (const std::string& refusal : program.unsupported)
    markup += html::card(colour::kVermilion, "<b>Refused</b> &nbsp; " + html::escaped(refusal));
  return markup;
}

}  // namespace warpglass::views
