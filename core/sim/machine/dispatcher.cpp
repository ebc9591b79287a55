#include "core/sim/machine/dispatcher.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/sim/machine/changes/changes.h"
#include "core/sim/machine/cluster.h"

namespace warpglass::sim {

Dispatcher::Dispatcher(const Grid& grid, std::deque<Sm>& sms)
    : grid_(grid),
      sms_(sms),
      sm_count_(sms.size()),
      blocks_(volume(grid.launch.grid)),
      group_size_(grid.launch.cluster_blocks()),
      ticks_per_block_(std::llround(grid.device.dispatch_cycles * static_cast<double>(to_ticks(1)))) {}

void Dispatcher::fill_group(const std::function<void(size_t sm)>& on_assigned) {
  const uint64_t index = block_dispatched_at(grid_.program, dispatched_ / group_size_);
  if (grid_.program.has_clusters) {
    Tick start = free_at_;
    for (uint32_t rank = 0; rank < group_size_; ++rank)
      start = std::max(start, sms_[next_sm_ + rank].slot_ready_at());
    std::vector<Peer> peers;
    for (uint32_t rank = 0; rank < group_size_; ++rank) {
      Sm& sm = sms_[next_sm_ + rank];
      peers.push_back({sm.assign(block_in_cluster(grid_.launch, index, rank), start), sm.units()});
    }
    Cluster::form(peers, grid_.launch);
  } else {
    sms_[next_sm_].assign(index, free_at_);
  }
  for (uint32_t rank = 0; rank < group_size_; ++rank) on_assigned(next_sm_ + rank);
  dispatched_ += group_size_;
  free_at_ += group_size_ * ticks_per_block_;
}

}  // namespace warpglass::sim
