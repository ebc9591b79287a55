#include "core/report/run_time.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "core/report/derived.h"

namespace warpglass::report {
namespace {

double warp_cycles(const Stalls& stalls) {
  double sum = 0;
  for (const auto& [reason, cycles] : stalls) sum += static_cast<double>(cycles);
  return sum;
}

std::optional<double> share_of_cycles(const Kernel& kernel, double cycles) {
  const double all = kernel.stalls ? warp_cycles(*kernel.stalls) : 0;
  return all > 0 ? std::optional(std::min(1.0, cycles / all)) : std::nullopt;
}

}  // namespace

std::optional<double> duration_of(const Kernel& kernel) {
  const std::optional<double> duration = value_of(kernel.counters, counter::kDuration);
  return kernel.status == Status::completed && duration > 0.0 ? duration : std::nullopt;
}

std::optional<double> time_share(const Kernel& kernel, const Line& line) {
  return line.stalls ? share_of_cycles(kernel, warp_cycles(*line.stalls)) : std::nullopt;
}

std::optional<double> time_share(const Kernel& kernel, const CallSite& call) {
  return call.stalls ? share_of_cycles(kernel, warp_cycles(*call.stalls)) : std::nullopt;
}

std::optional<double> time_share(const Kernel& kernel, const CalledLine& line) {
  return line.warp_cycles > 0 ? share_of_cycles(kernel, static_cast<double>(line.warp_cycles)) : std::nullopt;
}

size_t costliest_launch(const Report& report) {
  const auto cost = [](const Kernel& launch) {
    return std::tuple(launch.status != Status::completed, duration_of(launch).value_or(0),
                      cost_bytes(launch.counters));
  };
  return std::ranges::max_element(report.kernels, {}, cost) - report.kernels.begin();
}

std::optional<double> time_of(const Kernel& kernel, const Line& line) {
  const std::optional<double> share = time_share(kernel, line);
  const std::optional<double> duration = duration_of(kernel);
  return share && duration ? std::optional(*share * *duration) : std::nullopt;
}

bool has_time_by_line(const Kernel& kernel) {
  return std::ranges::any_of(kernel.lines, [&](const Line& line) { return time_of(kernel, line) > 0.0; });
}

std::vector<std::pair<std::string_view, double>> stall_shares(const Stalls& stalls) {
  const double all = warp_cycles(stalls);
  std::vector<std::pair<std::string_view, double>> shares;
  for (const auto& [reason, cycles] : stalls) {
    if (cycles > 0) shares.emplace_back(reason, static_cast<double>(cycles) / all);
  }
  std::ranges::stable_sort(shares, std::greater(), &std::pair<std::string_view, double>::second);
  return shares;
}

std::optional<Utilisation> limiting_resource(const Kernel& kernel) {
  const std::optional<double> duration = duration_of(kernel);
  if (!duration) return std::nullopt;
  // Nsight Compute has no throughput for atomics.
  if (kernel.bottleneck == Bottleneck::atomics && kernel.timing)
    return Utilisation{Bottleneck::atomics,
                       std::min(100.0, 100 * kernel.timing->busy_ns.atomics / *duration)};
  std::optional<Utilisation> busiest;
  for (const Resource& resource : kResources) {
    const std::optional<double> pct = value_of(kernel.counters, resource.counter);
    if (!pct) continue;
    if (kernel.bottleneck == resource.bottleneck) return Utilisation{resource.bottleneck, *pct};
    if (!busiest || *pct > busiest->pct) busiest = Utilisation{resource.bottleneck, *pct};
  }
  return busiest;
}

bool is_at_roofline(const Kernel& kernel) {
  constexpr double kMinPct = 80;
  const std::optional<Utilisation> limit = limiting_resource(kernel);
  return limit && limit->pct >= kMinPct && kernel.bottleneck != Bottleneck::latency &&
         limit->resource != Bottleneck::atomics;
}

}  // namespace warpglass::report
