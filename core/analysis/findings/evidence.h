#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/analysis/findings/findings.h"

// What the rules read, and what they write. Waste is in bytes of needless traffic, so that different kinds
// can be ranked together: 32 per sector, 128 per wavefront, and 32 per warp's worth of idle lanes, since an
// SM issues four instructions in the time that it moves a line.
namespace warpglass::analysis {

/// Shares of the kernel's traffic below which a rule stays silent.
inline constexpr double kMinShare = 0.02;
inline constexpr double kMinCacheShare = 0.10;

inline double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// The loads, the stores or the atomics that one source line makes to one buffer or shared array.
struct LineRequests {
  uint32_t location = 0;
  std::string memory;
  CellKey key;
  events::Operation operation = events::Operation::load;
  RequestSums sums;

  /// "Loads from 'a' take 32 sectors per request, against an ideal of 4".
  std::string cost_text() const;
  /// "neighbouring lanes are 128 bytes apart", where the worst request shows one stride.
  std::string stride_text() const;
};

struct CacheLevel {
  const char* name;
  const Cells<CacheSums>& cells;
  const events::Cache& geometry;
  uint64_t sectors = 0;  ///< All that were requested of it.
};

struct Evidence {
  Evidence(const Totals& counted, const report::Kernel& tabulated, const WhatIfFacts* known);

  const Totals& totals;
  const report::Kernel& kernel;
  const WhatIfFacts* facts;
  uint64_t traffic_bytes = 0;
  std::vector<LineRequests> requests;  ///< Less those that the user cannot change, such as a lock's.
  CacheLevel l1;
  CacheLevel l2;
};

/// A what-if, and what it is predicted to gain.
struct Remedy {
  std::string what_if;
  report::Gain gain;
  std::string advice;  ///< A sentence to add to the finding's.
};

/// A finding before those of one rule and line are merged.
struct Candidate {
  uint32_t location = 0;
  std::string memory;
  uint64_t wasted_bytes = 0;
  std::string message;
  std::string advice;
  std::optional<std::string> what_if;
  std::optional<report::Gain> gain;

  void add(const std::optional<Remedy>& remedy);
};
using Candidates = std::vector<Candidate>;

/// A global access of one line to one buffer, and the bytes per row of that buffer.
struct RowAccess {
  const report::Access* access = nullptr;
  uint64_t row_bytes = 0;
};

/// Those whose rows are known, from the buffer's shape or from the stride between lanes.
std::vector<RowAccess> row_accesses(const Evidence& evidence, const Candidate& found);

}  // namespace warpglass::analysis
