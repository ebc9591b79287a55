#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/analysis/activity/amounts.h"
#include "core/analysis/arrays/line_counts.h"
#include "core/analysis/reuse/sm_history.h"
#include "core/analysis/sharing/overlap.h"
#include "core/analysis/sums.h"

namespace warpglass::analysis {

/// The analysis state of one SM, whichever thread observes it.
struct SmState {
  SmHistory history;
  std::vector<Overlap::Footprint*> footprints;  ///< Of the block in each slot, if it has one.
};

/// One thread's sums over SMs' requests and L1 accesses. Most of a prediction's analysis is spent here.
class SmCounter {
 public:
  /// `warps` is told what the warps of block 0 touch. All must outlive it.
  SmCounter(const events::LaunchInfo& launch, Overlap& warps, LineCounts& along_buffers);

  void add(SmState& sm, const events::SmBatch& batch);

  /// Adds L1's sectors and misses so far.
  void add_traffic_to(Amounts& amounts) const;

  /// To be called once.
  void hand_over(Sums& sums);

 private:
  /// The requests with one class_id. They are only counted here, and added to their cells when another class
  /// takes the slot.
  struct alignas(64) RequestClass {
    uint32_t id = 0;
    uint32_t line_count = 0;
    uint64_t count = 0;
    int64_t first_origin = 0;
    int64_t last_origin = 0;
    uint64_t worse_below = 0;
    uint64_t not_by_warp = 0;  ///< Sectors, as in SmTouch.
    uint64_t not_by_block = 0;
    uint64_t by_anyone = 0;
    CacheSums* l1 = nullptr;
    uint64_t* accesses_by_group = nullptr;
    LineCounts::Strip* along_buffer = nullptr;
    RequestSums* requests = nullptr;
    events::Operation operation = events::Operation::load;
    bool continues = false;
    events::ShapeMetrics shape;
  };

  [[gnu::noinline]] void open(RequestClass& counted, const events::Request& request);
  static void close(RequestClass& counted);

  [[gnu::noinline]] void add_footprints(Overlap::Footprint& footprint, const events::Request& request,
                                        uint64_t block, events::LineId line, uint64_t not_by_block,
                                        uint64_t not_by_warp);
  template <typename CountSet>
  const events::LineAccess* add_requests(SmState& sm, const events::SmBatch& batch, CountSet count_set);

  const events::LaunchInfo& launch_;
  Overlap& warps_;
  LineCounts& along_buffers_;
  Cells<RequestSums> requests_;
  LevelSums l1_;
  static constexpr uint32_t kFewSets = 64;
  std::array<SetTally::Count, kFewSets> batch_counts_;  ///< Per set, for an L1 with few sets.
  static constexpr uint32_t kClassSlots = 2048;
  std::vector<RequestClass> classes_{kClassSlots};
  std::vector<const RequestClass*> opened_;
};

}  // namespace warpglass::analysis
