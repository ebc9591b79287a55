#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/activity/amounts.h"
#include "core/analysis/arrays/line_counts.h"
#include "core/analysis/busiest_line.h"
#include "core/analysis/reuse/device_history.h"
#include "core/analysis/sums.h"

namespace warpglass::analysis {

/// Adds L2's accesses to their sums, in short passes over a few at a time.
class L2Counter {
 public:
  /// All must outlive it.
  L2Counter(const events::LaunchInfo& launch, DeviceHistory& history, LineCounts& along_buffers);

  /// Returns their traffic.
  Amounts add(std::span<const events::L2Access> accesses, LevelSums& sums);

  /// Since the last call.
  BusiestLine::Count take_busiest_line() { return busiest_.take(); }

 private:
  static constexpr size_t kOnwardFields = sizeof(events::Onward) / sizeof(uint16_t);
  using OnwardSums [[gnu::vector_size(kOnwardFields * sizeof(uint32_t))]] = uint32_t;

  /// The accesses of one instruction to one memory, which are added to their cell together.
  struct alignas(32) AccessClass {
    OnwardSums onward{};
    uint32_t instruction = UINT32_MAX;
    uint32_t buffer = 0;
    events::Space space = events::Space::global;
    events::Operation operation = events::Operation::load;
    uint32_t sectors = 0;
    uint32_t first_touched = 0;
    uint32_t inherited = 0;
    CacheSums* cell = nullptr;
    uint64_t* accesses_by_group = nullptr;
    LineCounts::Strip* along_buffer = nullptr;
  };

  [[gnu::noinline]] void open(AccessClass& counted, const events::Requester& who, LevelSums& sums);
  void close(AccessClass& counted);
  void close_all();
  void add_touched(std::span<const events::L2Access> accesses, const DeviceTouches& touches, LevelSums& sums);

  const events::LaunchInfo& launch_;
  DeviceHistory& history_;
  LineCounts& along_buffers_;
  std::vector<AccessClass> classes_;  ///< Direct-mapped.
  std::vector<AccessClass*> opened_;
  Amounts traffic_;
  BusiestLine busiest_;
};

}  // namespace warpglass::analysis
