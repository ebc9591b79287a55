#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/report/report.h"

// What follows from a report's durations, stalls and utilisation.
namespace warpglass::report {

/// In nanoseconds. A launch that did not complete has none, whatever its counters hold.
std::optional<double> duration_of(const Kernel& kernel);

/// The line's part of the kernel's warp cycles, from 0 to 1.
std::optional<double> time_share(const Kernel& kernel, const Line& line);
std::optional<double> time_share(const Kernel& kernel, const CallSite& call);
std::optional<double> time_share(const Kernel& kernel, const CalledLine& line);

/// That share of the duration, in nanoseconds.
std::optional<double> time_of(const Kernel& kernel, const Line& line);

/// In Report::kernels: one that did not complete, or else the slowest, or else the one with the most traffic.
size_t costliest_launch(const Report& report);

bool has_time_by_line(const Kernel& kernel);

/// Each reason with its share of the warp cycles, from 0 to 1, the largest first. It refers to `stalls`.
std::vector<std::pair<std::string_view, double>> stall_shares(const Stalls& stalls);

/// A part of the GPU whose throughput has a peak.
struct Resource {
  Bottleneck bottleneck;
  const char* name;
  const char* counter;
};

inline constexpr std::array<Resource, 4> kResources = {{
    {Bottleneck::compute, "Compute", counter::kSmThroughput},
    {Bottleneck::l1, "L1 and shared memory", counter::kL1Throughput},
    {Bottleneck::l2, "L2", counter::kL2Throughput},
    {Bottleneck::dram, "DRAM", counter::kDramThroughput},
}};

struct Utilisation {
  Bottleneck resource{};
  double pct = 0;  ///< Of its peak.
};

/// The resource that bounds a prediction. For a measurement or a latency-bound launch, the busiest one.
std::optional<Utilisation> limiting_resource(const Kernel& kernel);

/// Whether it runs so near a peak that only less work can make it much faster.
bool is_at_roofline(const Kernel& kernel);

}  // namespace warpglass::report
