#include "core/sim/timing/epoch_length.h"

#include <algorithm>

namespace warpglass::sim {

// Atomics and volatile accesses wait for the epoch's end, so they need it soon.
EpochLength::EpochLength(const device::Device& device, const Program& program, uint64_t resident_blocks)
    : shortest_(std::max<events::Cycle>(1, device.l2.latency / 2)),
      next_(shortest_),
      resident_blocks_(static_cast<double>(resident_blocks)),
      max_delay_(device.dram.latency + device.l2.crossing_latency),
      may_grow_(std::ranges::none_of(program.ops, [](const Op& op) {
        return op.access.is_ordered && op.access.space != ptx::Space::shared;
      })) {}

void EpochLength::note(const Seen& seen) {
  constexpr double kMaxIdleShare = 0.1;
  constexpr double kCyclesRemembered = 4096;
  constexpr double kEpochsPerBlock = 24;  // a new block waits for the epoch's end
  constexpr double kMaxWork = 2e6;        // so does a request to cancel
  constexpr double kMaxStretch = 64;
  constexpr events::Cycle kMinStretch = 4;

  const auto length = static_cast<double>(seen.length);
  idle_share_ +=
      (seen.idle_cycles / seen.sms / length - idle_share_) * std::min(1.0, length / kCyclesRemembered);
  const double block_life = static_cast<double>(seen.end) * resident_blocks_ /
                            std::max(resident_blocks_, static_cast<double>(seen.blocks_ended));
  const double longest =
      std::min(block_life / kEpochsPerBlock, kMaxWork * length / static_cast<double>(seen.work + 1));
  const auto stretch =
      static_cast<events::Cycle>(std::min(kMaxStretch, longest / static_cast<double>(shortest_)));
  const bool hides_latency = idle_share_ < kMaxIdleShare && seen.average_delay / seen.sms < max_delay_;
  next_ = shortest_ * (may_grow_ && hides_latency && stretch >= kMinStretch ? stretch : 1);
}

}  // namespace warpglass::sim
