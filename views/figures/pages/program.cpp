#include "views/figures/pages/program.h"

#include <fmt/core.h>

#include "core/report/document/readable.h"
#include "core/report/document/summary.h"
#include "views/figures/parts.h"

namespace warpglass::views {

std::string ending_text(const report::Program& program) {
  return report::readable_name(report::document::ending_of(program));
}

uint64_t launch_number(const report::Report& report, size_t kernel) {
  return report.kernels[kernel].launch_number.value_or(kernel + 1);
}

std::string launch_label(const report::Report& report, size_t kernel) {
  return fmt::format("Launch {}: {}", launch_number(report, kernel), shortened(report.kernels[kernel].name));
}

}  // namespace warpglass::views
