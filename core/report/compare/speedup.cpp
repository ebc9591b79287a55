#include "core/report/compare/speedup.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/document/readable.h"
#include "core/report/run_time.h"

namespace warpglass::report {
namespace {

std::string duration_text(const Reading& duration) {
  return readable_reading(CounterTerm::Unit::nanoseconds, duration);
}

std::string model_error_sentence(const Reading& predicted, const Reading& measured) {
  const double excess = predicted.value / measured.value - 1;
  return fmt::format("Predicted {}, measured {}: the prediction is {} {}.", duration_text(predicted),
                     duration_text(measured), rounded_percent(100 * std::abs(excess)),
                     excess > 0 ? "longer" : "shorter");
}

bool add_launch_duration(Reading& total, const Report& report, const Kernel& kernel) {
  const std::optional<Reading> duration = reading_of(report, kernel, kDuration);
  if (!duration || !duration_of(kernel)) return false;
  add_duration(total, *duration);
  return true;
}

}  // namespace

Verdict Speedup::verdict() const {
  if (is_model_error() || !is_real()) return Verdict::none;
  return factor() > 1 ? Verdict::better : Verdict::worse;
}

std::string Speedup::relation() const {
  if (!is_real()) return "about as fast as";
  return fmt::format("{}× {} than", readable_count(std::max(factor(), 1 / factor())),
                     factor() > 1 ? "faster" : "slower");
}

std::string Speedup::sentence(const SideNames& names) const {
  if (is_model_error())
    return after.basis == Basis::measured ? model_error_sentence(before, after)
                                          : model_error_sentence(after, before);
  return fmt::format("{} is {} {}: {} → {}{}.", names[1], relation(), names[0], duration_text(before),
                     duration_text(after), after.basis == Basis::measured ? ", measured" : ", predicted");
}

void add_duration(Reading& total, const Reading& duration) {
  total.value += duration.value;
  total.basis = std::max(total.basis, duration.basis);
  if (duration.error) total.error = total.error.value_or(0) + *duration.error;
}

std::optional<Reading> total_duration(const Report& report) {
  Reading total;
  for (const Kernel& kernel : report.kernels) {
    if (!add_launch_duration(total, report, kernel)) return std::nullopt;
  }
  return report.kernels.empty() ? std::nullopt : std::optional(total);
}

std::optional<Speedup> speedup_of(const Report& left, const Report& right,
                                  const std::vector<LaunchPair>& pairs) {
  Speedup total;
  for (const LaunchPair pair : pairs) {
    if (!add_launch_duration(total.before, left, left.kernels[pair.left]) ||
        !add_launch_duration(total.after, right, right.kernels[pair.right]))
      return std::nullopt;
  }
  return pairs.empty() ? std::nullopt : std::optional(total);
}

}  // namespace warpglass::report
