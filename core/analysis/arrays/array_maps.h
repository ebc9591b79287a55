#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/analysis/arrays/first_block.h"
#include "core/analysis/arrays/line_counts.h"
#include "core/analysis/reuse/sector_set.h"
#include "core/analysis/totals.h"
#include "core/report/report.h"

namespace warpglass::analysis {

/// Gathers the coarse maps of arrays that a report keeps. Its calls follow the rules of an events::Observer.
class ArrayMaps {
 public:
  /// The launch must outlive it.
  ArrayMaps(const events::LaunchInfo& launch, unsigned workers)
      : launch_(launch), l1_(workers), l2_(launch), first_block_(launch) {}

  /// For that worker to add L1's accesses to.
  LineCounts& l1_counts(unsigned worker);
  LineCounts& l2_counts() { return l2_; }
  void add(const events::SmBatch& batch) { first_block_.add(batch); }

  /// For a launch that was observed only in part: the maps then show the footprint in place of their counts,
  /// in the shapes that a run of block 0 alone found.
  void stand_for_whole(std::shared_ptr<const SectorSet> footprint, const ArrayMaps& of_first_block) {
    footprint_ = std::move(footprint);
    first_block_ = of_first_block.first_block_;
  }

  /// For the kernel's buffers with the most traffic, and its shared arrays.
  std::vector<report::ArrayMap> finish(const Totals& totals, const report::Kernel& kernel) const;

 private:
  report::ArrayMap map_buffer(uint32_t buffer, report::ArrayMap map, const LineCounts& l1) const;
  report::ArrayMap map_shared(report::ArrayMap map) const;

  const events::LaunchInfo& launch_;
  std::vector<std::optional<LineCounts>> l1_;  ///< For each worker.
  LineCounts l2_;
  FirstBlock first_block_;
  std::shared_ptr<const SectorSet> footprint_;
};

}  // namespace warpglass::analysis
