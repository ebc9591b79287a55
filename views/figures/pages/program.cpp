#include "views/figures/pages/program.h"

#include <fmt/core.h>

#include "core/report/document/call_text.h"
#include "core/report/document/readable.h"
#include "core/report/document/summary.h"

namespace warpglass::views {

std::string ending_text(const report::Program& program) {
  return report::readable_name(report::document::ending_of(program));
}

uint64_t launch_number(const report::Report& report, size_t kernel) {
  return report.kernels[kernel].launch_number.value_or(kernel + 1);
}

std::string launch_label(const report::Report& report, size_t kernel) {
  constexpr size_t kWidth = 32;
  return fmt::format("Launch {}: {}", launch_number(report, kernel),
                     report::short_kernel_name(report.kernels[kernel].name, kWidth));
}

}  // namespace warpglass::views
