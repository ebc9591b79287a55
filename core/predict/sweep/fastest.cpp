#include "core/predict/sweep/fastest.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "core/report/compare/speedup.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::sweep {
namespace {

struct TimedPoint {
  const Point* point = nullptr;
  report::Reading duration;
};

bool may_change_the_work(const Results& results) {
  const auto sets_a_size = [](const std::string& key) {
    return key.find("arg.") != std::string::npos || key.starts_with("count.") || key.ends_with("threads");
  };
  return std::ranges::any_of(results.keys, sets_a_size) || blocks_change_the_threads(results);
}

std::string time_of(const TimedPoint& timed) {
  return report::readable_reading(report::CounterTerm::Unit::nanoseconds, timed.duration);
}

}  // namespace

std::optional<report::Reading> duration_of(const Point& point) {
  if (!point.is_completed() || point.kernels.empty()) return std::nullopt;
  report::Reading total;
  for (const KernelResult& kernel : point.kernels) {
    const double duration = report::value_of(kernel.counters, report::counter::kDuration).value_or(0);
    if (duration <= 0) return std::nullopt;
    report::add_duration(
        total, {duration, report::Basis::modelled, report::value_of(kernel.counters, kDurationError)});
  }
  return total;
}

std::string fastest_text(const Results& results) {
  std::vector<TimedPoint> timed;
  for (const Point& point : results.points) {
    if (const auto duration = duration_of(point)) timed.push_back({&point, *duration});
  }
  if (timed.size() < 2) return {};
  const auto value = [](const TimedPoint& one) { return one.duration.value; };
  const TimedPoint fastest = std::ranges::min(timed, {}, value);
  const auto is_slower = [&](const TimedPoint& one) {
    return report::Speedup{one.duration, fastest.duration}.is_real();
  };
  const size_t ties = timed.size() - 1 - static_cast<size_t>(std::ranges::count_if(timed, is_slower));
  if (ties == timed.size() - 1)
    return fmt::format("No point is clearly the fastest: all take about {}.", time_of(fastest));

  // The first point is usually the original, so it is the reference unless it is among the fastest.
  const auto slowness = [&](const TimedPoint& one) { return is_slower(one) ? value(one) : 0; };
  const TimedPoint other = is_slower(timed[0]) ? timed[0] : std::ranges::max(timed, {}, slowness);
  std::string text = fmt::format(
      "{} is the fastest{}, at about {}: {} {}.", settings_text(results.keys, fastest.point->values),
      results.points.size() < results.total_points ? " of these points" : "", time_of(fastest),
      report::Speedup{other.duration, fastest.duration}.relation(),
      settings_text(results.keys, other.point->values));
  if (ties > 0)
    text +=
        fmt::format(" {} {} about as fast.", report::counted(ties, "other point"), ties == 1 ? "is" : "are");
  if (may_change_the_work(results)) text += " The points may not do the same work.";
  return text;
}

bool blocks_change_the_threads(const Results& results) {
  const auto varies = [&](std::string_view name) {
    return std::ranges::any_of(results.keys, [&](const std::string& key) { return key.ends_with(name); });
  };
  if (!varies("block") || varies("grid") || varies("threads")) return false;
  std::set<Dim3> grids;
  std::set<Dim3> blocks;
  for (const Point& point : results.points) {
    if (point.kernels.empty()) continue;
    grids.insert(point.kernels[0].grid);
    blocks.insert(point.kernels[0].block);
  }
  return grids.size() == 1 &&
         std::ranges::any_of(blocks, [&](const Dim3& one) { return volume(one) != volume(*blocks.begin()); });
}

}  // namespace warpglass::sweep
