#include "views/selection/absence.h"

#include <fmt/core.h>

#include "core/report/compare/basis.h"
#include "core/report/document/readable.h"

namespace warpglass::views {

std::string why_absent(const Subject& subject, std::string_view part) {
  const report::Origin origin = subject.report.origin;
  const char* reason = "They come from a trace of addresses.";
  if (origin == report::Origin::imported) {
    reason =
        "Nsight Compute's counters are totals with no addresses. Predict the kernel, or measure it with a "
        "trace.";
  } else if (origin == report::Origin::measured) {
    reason = "A GPU's counters are totals with no addresses. Measure with a trace to get them.";
  } else if (report::is_sampled(subject.kernel())) {
    reason = "It was sampled; an exact prediction has them.";
  }
  return fmt::format("This {} report holds no {}. {}", origin, part, reason);
}

std::string why_not_replayed(const Subject& subject) {
  if (subject.has_detail() && subject.detail->in_range && subject.against != nullptr)
    return "A time range does not filter a comparison.";
  if (subject.detail != nullptr)
    return subject.has_detail() && !subject.detail->absence.empty() ? subject.detail->absence
                                                                    : "Replaying the launch…";
  if (subject.report.origin != report::Origin::predicted)
    return "A measurement cannot be replayed; predict the launch to see this.";
  return subject.report.program ? "Open this launch on its own to see this."
                                : "This needs the source: open the launch file, and not its report.";
}

std::string logged_part(const report::Kernel& kernel) {
  if (!kernel.measurement || !kernel.measurement->trace) return {};
  const double logged = kernel.measurement->trace->logged_fraction;
  return logged < 1 ? fmt::format("first {} of the launch", report::readable_percent(100 * logged)) : "";
}

}  // namespace warpglass::views
