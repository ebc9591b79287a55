#include "core/exec/machine/epoch_length.h"

namespace warpglass::exec {

// Atomics and volatile accesses wait for the epoch's end, so they need it soon.
EpochLength::EpochLength(const Grid& grid, uint64_t resident_blocks)
    : shortest_(std::max<trace::Cycle>(1, grid.device.l2.latency / 2)),
      next_(shortest_),
      resident_blocks_(static_cast<double>(resident_blocks)),
      most_delay_(grid.device.dram.latency + grid.device.l2.crossing_latency),
      may_grow_(std::ranges::none_of(grid.program.ops, [](const Op& op) {
        return op.access.is_ordered && op.access.space != ptx::Space::shared;
      })) {}

void EpochLength::note(const Seen& seen) {
  constexpr double kMostIdleShare = 0.1;
  constexpr double kCyclesRemembered = 4096;
  constexpr double kEpochsOfABlock = 24;  // a new block waits for the epoch's end
  constexpr double kMostWork = 2e6;       // cancelling does too
  constexpr double kMostStretch = 64;
  constexpr trace::Cycle kLeastStretch = 4;

  const auto length = static_cast<double>(seen.length);
  idle_share_ +=
      (seen.idle_cycles / seen.sms / length - idle_share_) * std::min(1.0, length / kCyclesRemembered);
  const double block_life = static_cast<double>(seen.end) * resident_blocks_ /
                            std::max(resident_blocks_, static_cast<double>(seen.blocks_ended));
  const double longest =
      std::min(block_life / kEpochsOfABlock, kMostWork * length / static_cast<double>(seen.work + 1));
  const auto stretch =
      static_cast<trace::Cycle>(std::min(kMostStretch, longest / static_cast<double>(shortest_)));
  const bool hides_latency = idle_share_ < kMostIdleShare && seen.usual_delay / seen.sms < most_delay_;
  next_ = shortest_ * (may_grow_ && hides_latency && stretch >= kLeastStretch ? stretch : 1);
}

}  // namespace warpglass::exec
