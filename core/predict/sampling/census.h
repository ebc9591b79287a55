#pragma once

#include <algorithm>
#include <deque>
#include <memory>

#include "core/analysis/cells.h"
#include "core/analysis/request_sums.h"
#include "core/predict/sampling/stream.h"
#include "core/predict/sampling/subject.h"

namespace warpglass::sampling {

/// A class of blocks, and what they touch in global and local memory.
struct TracedClass {
  sim::BlockClass blocks;
  uint64_t steps = 0;  ///< Of each block.
  std::vector<Stream> streams;
  /// The sampled lines of the accesses that repeat too little to keep as streams, by ascending block.
  std::vector<LineTouch> touches;
};

/// Where a block is in its class.
inline Dim3 position_in(const TracedClass& traced, uint64_t block, const Dim3& grid) {
  return coordinates_of(block - traced.blocks.first, grid);
}

inline std::span<const LineTouch> touches_at(const TracedClass& traced, const Dim3& position) {
  return std::ranges::equal_range(traced.touches, index_of(position, traced.blocks.size), {},
                                  &LineTouch::block);
}

/// All that follows from a launch's addresses, for every block.
struct Census {
  sim::CensusOutcome result;
  analysis::Cells<analysis::RequestSums> requests;
  uint64_t request_count = 0;
  uint64_t line_accesses = 0;
  std::shared_ptr<analysis::SectorSet> footprint;
  analysis::LineSample sample;  ///< Of the classes' touches.
  std::deque<TracedClass> classes;
  double lines = 0;  ///< The line accesses of all blocks that the classes' streams and touches stand for.

  /// A run of consecutive blocks in one class.
  struct Row {
    uint64_t first = 0;
    uint64_t end = 0;
    size_t traced = 0;  ///< In `classes`.
    /// In a grid of many millions, a Schedule takes only the blocks before this, and each stands for
    /// `weight`.
    uint64_t scheduled_end = end;
    double weight = 1;
  };
  std::vector<Row> rows;  ///< Ascending. They cover the grid if the launch completes.

  bool has_completed() const { return result.outcome.status == sim::Outcome::Status::completed; }
  double steps() const { return static_cast<double>(result.tally.steps); }

  /// Searches only if the row that it is given is not the one.
  const Row* row_of(uint64_t block, const Row* likely) const;
};

Census take_census(const Subject& subject, const std::function<void(const sim::CensusTally&)>& on_progress);

/// A third of the sample, unless that would leave too little of L2.
std::optional<analysis::LineSample> thinned(analysis::LineSample sample, const events::Cache& l2);

/// How far a stream lies from its start in a block, which is at this position in its class.
int64_t shift_of(const Subject& subject, const Stream& stream, uint64_t block, const Dim3& position);

}  // namespace warpglass::sampling
