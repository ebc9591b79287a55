#include "core/sim/timing/epoch_length.h"

#include <algorithm>

namespace warpglass::sim {
namespace {

constexpr events::Cycle kUntimedStretch = 16;

}  // namespace

EpochLength::EpochLength(const device::Device& device, uint64_t resident_blocks, Pace pace)
    : pace_(pace),
      shortest_(std::max<events::Cycle>(1, device.l2.latency / 2)),
      next_(shortest_ * (pace == Pace::untimed ? kUntimedStretch : 1)),
      resident_blocks_(static_cast<double>(resident_blocks)),
      max_delay_(device.dram.latency + device.l2.crossing_latency) {}

events::Cycle EpochLength::run_ahead(events::Cycle now, uint64_t times) const {
  constexpr uint64_t kParts = 128;  // of the launch, so that plots of activity keep their resolution
  constexpr events::Cycle kMaxCycles = 4096;  // transfers and reductions pile up meanwhile
  if (pace_ != Pace::running_ahead || next_ != shortest_) return 0;
  return std::min(kMaxCycles,
                  std::min(now, kMaxCycles * kParts) * std::min(times, kMaxCycles * kParts) / kParts);
}

void EpochLength::note(const Seen& seen) {
  constexpr double kMaxIdleShare = 0.08;
  constexpr double kCyclesRemembered = 4096;
  // New blocks and ordered accesses wait for the epoch's end, so they have to be far rarer than that.
  constexpr double kEpochsPerWait = 24;
  constexpr double kMaxWork = 2e6;  // a request to cancel waits too
  constexpr double kMaxStretch = 64;
  constexpr events::Cycle kMinStretch = 4;

  const auto length = static_cast<double>(seen.length);
  // A launch is taken to have been idle before its start.
  if (sm_cycles_ == 0) sm_cycles_ = seen.sm_cycles * kCyclesRemembered / static_cast<double>(seen.end);
  const double kept = std::max(0.0, 1 - length / kCyclesRemembered);
  sm_cycles_ = kept * sm_cycles_ + seen.sm_cycles;
  busy_cycles_ = kept * busy_cycles_ + seen.busy_cycles;
  delay_cycles_ = kept * delay_cycles_ + seen.delay_cycles;
  since_ordered_ = seen.has_ordered ? 0 : since_ordered_ + length;
  const double block_life = static_cast<double>(seen.end) * resident_blocks_ /
                            std::max(resident_blocks_, static_cast<double>(seen.blocks_ended));
  const double longest = std::min(std::min(block_life, since_ordered_) / kEpochsPerWait,
                                  kMaxWork * length / static_cast<double>(seen.work + 1));
  const auto stretch =
      static_cast<events::Cycle>(std::min(kMaxStretch, longest / static_cast<double>(shortest_)));
  const bool hides_latency =
      busy_cycles_ > (1 - kMaxIdleShare) * sm_cycles_ && delay_cycles_ < max_delay_ * sm_cycles_;
  next_ = shortest_ * (hides_latency && stretch >= kMinStretch ? stretch : 1);
}

}  // namespace warpglass::sim
