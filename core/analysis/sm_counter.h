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
  bool has_footprints = false;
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
  /// For each sector of a line, three counts: the same warp touched it last, the same block did, nobody has.
  using SectorCounts [[gnu::vector_size(32)]] = int16_t;
  using Names [[gnu::vector_size(32)]] = uint64_t;

  /// The requests with one class_id. They are only counted here, and added to their cells when another class
  /// takes the slot, or before `by_toucher` overflows.
  struct alignas(64) RequestClass {
    SectorCounts by_toucher{};
    uint32_t id = 0;
    uint16_t line_count = 0;
    uint16_t count = 0;
    int64_t first_origin = 0;
    int64_t last_origin = 0;
    uint64_t worse_below = 0;
    CacheSums* l1 = nullptr;
    uint64_t* accesses_by_group = nullptr;
    LineCounts::Strip* along_buffer = nullptr;
    RequestSums* requests = nullptr;
    events::Operation operation = events::Operation::load;
    bool continues = false;
    events::ShapeMetrics shape;
  };

  /// A place in a batch, with its arrays, which a loop can keep in registers.
  struct Cursor {
    const events::LineAccess* lines;
    const WarpName* own;
    const uint64_t* of_sectors;
    const uint16_t* counts;
    size_t line;
  };

  [[gnu::noinline]] void open(RequestClass& counted, const events::Request& request);
  static void close(RequestClass& counted);

  RequestClass& add_request(const events::Request& request, const events::SmBatch& batch,
                            uint64_t first_warp);
  void choose_counts(size_t lines);
  uint32_t add_lines(RequestClass& counted, Cursor& at, auto count_set) const;
  template <typename CountSet>
  size_t add_requests(const events::SmBatch& batch, size_t line, CountSet count_set);
  void add_footprints(const SmState& sm, const events::SmBatch& batch);

  const events::LaunchInfo& launch_;
  Overlap& warps_;
  LineCounts& along_buffers_;
  Cells<RequestSums> requests_;
  LevelSums l1_;
  static constexpr uint32_t kFewSets = 64;
  std::array<SetTally::Count, kFewSets> batch_counts_;  ///< Per set, for an L1 with few sets.
  static constexpr uint32_t kClassSlots = 2048;
  std::vector<RequestClass> classes_{kClassSlots};
  std::vector<RequestClass*> opened_;
  SmTouches touches_;
  std::vector<uint16_t> counts_;  ///< For each of those, its place in CacheSums::distances.
  Names compared_{};              ///< The bits of names that decide each of the SectorCounts.
};

}  // namespace warpglass::analysis
