#pragma once

#include <vector>

#include "core/analysis/activity/amounts.h"
#include "core/analysis/totals.h"
#include "core/report/activity_tracks.h"

namespace warpglass::analysis {

/// A launch's blocks, traffic and stalls against time. Its length is not known until it ends, so columns
/// double in width as it goes on.
class ActivityTally {
 public:
  ActivityTally(uint32_t sm_count, uint64_t blocks);

  /// As if they came evenly between two cycles.
  void add(const Amounts& amounts, double start, double end);
  void add(const events::BlockLife& life);
  void clear(Track track);

  bool has_blocks() const { return !blocks_.empty() || !block_cycles_.empty(); }

  /// Whether a column has ended since the last reading.
  bool wants_reading(events::Cycle now) const { return now / width_ > read_at_ / width_; }
  /// Takes running totals, and adds what they have gained since the last reading.
  void read(events::Cycle now, const Amounts& so_far);

  /// The same course on a clock on which its `end` comes at `new_end`.
  ActivityTally stretched(double end, double new_end) const;

  /// Each track is fitted to the total of the kernel, which must have its counters, stalls and timing.
  report::Activity finish(const Totals& totals, events::Cycle cycles, const report::Kernel& kernel);

 private:
  /// About an epoch, within which the model knows no order.
  static constexpr uint64_t kMinWidth = 128;

  bool lists_blocks() const { return grid_blocks_ <= report::kMaxListedBlocks; }
  void reach(double end);
  /// Calls `visit` with each column between two cycles, and the cycles that they share.
  void for_each_column(double start, double end, auto visit);
  void add_block_cycles(uint32_t sm, double blocks, double start, double end);
  void end_at(events::Cycle cycles);
  void finish_blocks(events::Cycle cycles, const std::vector<double>& lengths, report::Activity& activity);

  uint32_t sm_count_;
  uint64_t grid_blocks_;
  uint64_t width_ = kMinWidth;
  std::vector<Amounts> columns_;
  std::vector<report::BlockSpan> blocks_;
  std::vector<double> block_cycles_;  ///< Where blocks are not listed: for each SM, column after column.
  events::Cycle read_at_ = 0;
  Amounts read_;
};

}  // namespace warpglass::analysis
