#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "core/report/report.h"

// Reading a launch's Activity.
namespace warpglass::report {

inline constexpr size_t kMaxActivityColumns = 200;
inline constexpr size_t kMaxListedBlocks = 1 << 14;
inline constexpr size_t kMaxSms = 1024;

// Only an Activity has these counters. A hit rate is the ratio of two of them.
namespace counter {

inline constexpr auto kL1Sectors = "l1tex__t_sectors.sum";
inline constexpr auto kL1SectorHits = "l1tex__t_sectors_lookup_hit.sum";
inline constexpr auto kL2Sectors = "lts__t_sectors.sum";
inline constexpr auto kL2SectorHits = "lts__t_sectors_lookup_hit.sum";

}  // namespace counter

size_t columns_of(const Activity& activity);

/// A counter's value in each column; empty if it is not known.
std::span<const double> track_of(const Activity& activity, const std::string& counter);

/// Where the last column ends, which may be short of its width. The kernel must have an activity.
uint64_t activity_end(const Kernel& kernel);

}  // namespace warpglass::report
