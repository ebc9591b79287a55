#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/analysis/findings/findings.h"
#include "core/analysis/findings/saving.h"

// What the rules read, and what they write. Waste is in bytes of needless traffic, which ranks the findings
// of a launch that has no duration: 32 per sector, 128 per wavefront, and 32 per warp's worth of idle lanes,
// since an SM issues four instructions in the time that it moves a line.
namespace warpglass::analysis {

/// Shares of the kernel's traffic below which a rule stays silent, where there is no time to judge by.
inline constexpr double kMinShare = 0.02;
inline constexpr double kMinCacheShare = 0.10;

inline double ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

/// What decides which of the calls that reach a line is to blame.
enum class Blame { scatter, misalignment, traffic, idle_lanes, time };

/// The loads, the stores or the atomics that one source line makes to one buffer or shared array.
struct LineRequests {
  uint32_t location = 0;
  std::string memory;
  CellKey key;
  events::Operation operation = events::Operation::load;
  RequestSums sums;
  uint32_t instructions = 0;  ///< Those that make them, which unrolling multiplies.
  std::map<uint32_t, RequestSums> by_site;

  /// In sectors or wavefronts; 0 for a blame that is not about requests.
  uint64_t waste_of(const RequestSums& part, Blame blame) const;
  /// The requests of one call, so that a helper's good calls do not hide its bad one.
  const RequestSums& worst_call(Blame blame) const;

  /// "Loads from 'a' take 32 sectors per request, against an ideal of 4".
  std::string cost_text(const RequestSums& call) const;
};

/// "neighbouring lanes are 128 bytes apart", where the worst request shows one stride.
std::string stride_text(const RequestSums& sums);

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
  bool has_time = false;  ///< A trace has none, nor has a launch that did not complete.

  /// Where there is time, the saving decides later. Otherwise, whether the waste is this share of the
  /// traffic.
  bool may_matter(uint64_t wasted_bytes, double min_share) const {
    return has_time || ratio(wasted_bytes, traffic_bytes) >= min_share;
  }

  /// Null if the kernel's table leaves it out.
  const report::Line* line_at(uint32_t location) const;
  /// The location of a line of the kernel's table, or of a lock.
  std::optional<uint32_t> location_of(const std::string& file, uint32_t line) const;
  /// What requests take of the SMs' memory pipes, with so many lines or wavefronts in all.
  double l1_ns(uint64_t count, uint64_t passes) const;
  double l1_ns(const RequestSums& sums) const { return l1_ns(sums.requests, sums.passes); }
  /// The same if they had the ideal sectors or wavefronts.
  double ideal_l1_ns(const LineRequests& line) const;
  /// Of the line's time in L1 and shared memory.
  double share_of_line(uint32_t location, double nanoseconds) const;
  /// Of the kernel's machine instructions.
  double share_of_instructions(double instructions) const;
  /// The mean over the launch's warps.
  double per_warp(uint64_t count) const;
  /// What was executed on the line, if warps waited at a barrier there; otherwise null.
  const events::Issued* barrier_at(const report::Line& line) const;

  /// For sectors that the requests would no longer ask for. The levels below lose only what they moved beyond
  /// the buffer's ideal, since L1 may have served the rest.
  Relief without_excess(const LineRequests& line, uint64_t sectors) const;
  /// For sectors that would hit in this level, and not miss.
  Relief as_hits(const CacheLevel& level, const CellKey& key, uint64_t sectors) const;
};

/// A what-if, and what it is predicted to gain.
struct Remedy {
  std::string what_if;
  report::Gain gain;
  std::string advice;  ///< A sentence to add to the finding's.
};

/// A finding before those with one cause are merged.
struct Candidate {
  uint32_t location = 0;
  std::string memory;
  uint64_t wasted_bytes = 0;
  std::string message;
  std::string advice;
  std::optional<std::string> what_if;
  std::optional<report::Gain> gain;
  std::vector<Relief> reliefs;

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
