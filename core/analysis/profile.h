#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/analysis/activity/activity_tally.h"
#include "core/analysis/arrays/array_maps.h"
#include "core/analysis/findings/findings.h"
#include "core/analysis/l2_counter.h"
#include "core/analysis/locks/hot_addresses.h"
#include "core/analysis/locks/lock_finder.h"
#include "core/analysis/reuse/device_history.h"
#include "core/analysis/sharing/overlap.h"
#include "core/analysis/sm_counter.h"
#include "core/analysis/sums.h"
#include "core/analysis/totals.h"
#include "core/report/replay/query.h"

namespace warpglass::analysis {

/// Runs every analysis of one launch. Each line access is looked up once in its history, and the analyses
/// then add it to their sums, so memory use does not grow with the length of the trace.
class Profile final : public events::Observer {
 public:
  /// The launch must outlive it.
  Profile(const events::LaunchInfo& launch, unsigned workers, DeviceHistory& history,
          uint64_t max_lock_spans);

  void observe_sm(unsigned worker, const events::SmBatch& batch) override;
  void expect_lines(uint32_t sm, std::span<const events::LineAccess> lines) const override;
  void list_state(uint32_t sm, events::FetchList& list) const override;
  void observe_l2(std::span<const events::L2Access> accesses) override;
  void observe_sync(std::span<const events::SyncEvent> events) override;
  void observe_updates(std::span<const events::Update> updates) override { hot_addresses_.observe(updates); }

  /// Says that only this share of the launch was observed, and that the sums for `finish` stand for all of
  /// it. `inherited` replaces DeviceHistory::sectors_inherited.
  void stand_for_whole(double share, std::vector<uint64_t> inherited) {
    observed_share_ = share;
    inherited_ = std::move(inherited);
  }

  /// Leaves the events of other times out of the sums, though not out of the histories. All events must then
  /// come from one worker.
  void count_only(report::Cycles range) { counted_.emplace(range, launch_, warps_, arrays_.l1_counts(0)); }

  /// `finish` then asks whether the kernel, as reported so far, is worth its maps and heatmaps.
  void add_details_if(std::function<bool(const report::Kernel&)> test) { wants_details_ = std::move(test); }

  ArrayMaps& arrays() { return arrays_; }
  const LockFinder& locks() const { return locks_; }

  /// It hears of L2's traffic from the events. The kernel gets an activity if the caller adds its blocks.
  ActivityTally& activity() { return activity_; }
  /// Gives the activity a reading of L1's traffic, and of the time spent since the launch began. No event may
  /// be observed during the call.
  void read_activity(events::Cycle now, const events::CyclesSpent& spent);

  /// Returns the sums since the last call, and keeps the histories. No event may be observed during the call.
  Sums take_sums();

  /// Writes the analyses' parts of the kernel's report. `waiting_since` is for a launch that hung.
  void finish(Sums& sums, std::span<const events::Issued> issued, events::Cycle cycles,
              std::optional<events::Cycle> waiting_since, const DescribeInstruction& describe,
              report::Kernel& kernel, const WhatIfFacts* facts = nullptr);

 private:
  /// A range of time, and the sums that the rest goes to.
  struct Counted {
    Counted(report::Cycles cycles, const events::LaunchInfo& launch, Overlap& warps,
            LineCounts& along_buffers)
        : range(cycles), other_requests(launch, warps, along_buffers), other_l2(launch, launch.l2) {}

    report::Cycles range;
    SmCounter other_requests;
    LevelSums other_l2;
  };

  SmState& state_for(const events::SmBatch& batch);
  void add_pairs(report::Sharing& sharing);

  const events::LaunchInfo& launch_;
  std::vector<std::unique_ptr<SmCounter>> workers_;  ///< Made when first needed.
  std::vector<std::unique_ptr<SmState>> sms_;
  Overlap blocks_;
  Overlap warps_;  ///< Of block 0.
  DeviceHistory& device_;
  LevelSums l2_;
  LockFinder locks_;
  HotAddresses hot_addresses_;
  ArrayMaps arrays_;
  L2Counter l2_counter_;
  ActivityTally activity_;
  Amounts l1_taken_;  ///< With the sums.
  std::optional<Counted> counted_;
  std::function<bool(const report::Kernel&)> wants_details_;
  double observed_share_ = 1;
  std::vector<uint64_t> inherited_;
};

/// A kernel with only the parts that follow from sums: counters, histograms, lines and buffers.
report::Kernel outline_of(const events::LaunchInfo& launch, const Sums& sums);

}  // namespace warpglass::analysis
