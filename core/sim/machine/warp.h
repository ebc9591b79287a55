#pragma once

#include <array>
#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "core/base/dim3.h"
#include "core/base/tensor_map.h"
#include "core/sim/machine/definedness.h"
#include "core/sim/machine/exchanges.h"
#include "core/sim/machine/spin.h"
#include "core/sim/machine/tensor_memory.h"
#include "core/sim/op.h"
#include "core/sim/timing/completion.h"
#include "core/sim/timing/scoreboard.h"
#include "core/sim/timing/stall.h"
#include "core/sim/timing/tensor_work.h"
#include "core/sim/timing/ticks.h"

namespace warpglass::sim {

/// A call in progress.
struct Frame {
  const Op* return_to = nullptr;
  uint32_t function = 0;
  uint32_t first_slot = 0;
  uint32_t first_local_byte = 0;

  bool operator==(const Frame&) const = default;
};

/// Lanes of a warp that run together.
struct Group {
  enum class State : uint8_t { runnable, at_join, at_sync, at_barrier };

  const Op* pc = nullptr;
  LaneMask mask = 0;
  State state = State::runnable;
  uint32_t awaits = 0;  ///< The lanes of a .sync instruction, or a barrier's number.
  uint32_t spins = 0;
  const Op* loop = nullptr;  ///< The loop branch that it last took while watched.
  uint64_t loop_state = 0;   ///< The hash of its state at that branch.
  std::vector<Frame> calls;

  Frame frame() const { return calls.empty() ? Frame{} : calls.back(); }
};

/// Lanes that diverged at a branch, and where they are to meet.
struct Join {
  const Op* at = nullptr;
  uint32_t region = 0;  ///< In Program::regions.
  uint32_t call_depth = 0;
  LaneMask mask = 0;
  LaneMask arrived = 0;

  bool operator==(const Join&) const = default;
};

using AlignedLanes = std::vector<Lanes, boost::alignment::aligned_allocator<Lanes, 64>>;

struct Block;
class Cluster;

struct alignas(64) Warp {
  Stall stall = Stall::exited;
  uint8_t index = 0;   ///< In its block.
  uint8_t number = 0;  ///< In its SM.
  LaneMask live = 0;
  Block* block = nullptr;
  Tick free_at = 0;  ///< Its own time: see SmClock.

  std::vector<Group> groups;  ///< The last is the one that runs.
  std::vector<Join> joins;    ///< Inner ones come later.
  std::vector<Value> registers;
  AlignedLanes lanes;     ///< By slot, once any register is not compact.
  Scoreboard scoreboard;  ///< Its loads end the 256 bytes that are prefetched for a time slice.

  Tick deferred_at = 0;
  Spins spins;
  Exchanges exchanges;
  std::vector<std::byte> local;        ///< The lanes' stacks, interleaved by sector, as far as they are used.
  std::vector<uint32_t> alloca_bytes;  ///< In use by each lane; empty before the first.
  uint32_t barrier_threads = 0;        ///< The thread count of the barrier that it is at; 0 for the block.
  uint32_t barrier_votes = 0;          ///< The threads whose predicate held at the last bar.red.
  uint32_t barrier_voters = 0;         ///< The threads that took part in it.
  uint32_t awaited_mbarrier = 0;
  BulkCopies bulk;
  TensorWork tensor_work;
};

struct Barrier {
  uint64_t waiting = 0;  ///< A bit for each warp.
  uint32_t arrived_warps = 0;
  uint32_t expected_warps = 0;  ///< 0 for every warp that has not exited.
  uint32_t votes = 0;
  uint32_t voters = 0;
  uint8_t last_warp = 0;
  Tick last_arrival = 0;

  void note_arrival(uint8_t warp, Tick time) {
    if (time >= last_arrival) last_arrival = time, last_warp = warp;
  }
};

/// An mbarrier. It is kept beside shared memory, so that it works when the slice moves no data.
struct PhaseBarrier {
  uint64_t phase = 0;
  int64_t expected = 0;
  int64_t pending = 0;
  int64_t transactions = 0;
  Completion open;   ///< Of the current phase, so far.
  Completion ended;  ///< Of the last.
};

struct alignas(64) Block {
  static constexpr uint32_t kBarriers = 16;
  static constexpr uint32_t kAllBarriers =
      kBarriers + 8;  ///< With those at which wgmma joins each warpgroup.

  struct UndefinedRead {
    uint64_t memory = 0;  ///< A BufferSet.
    uint32_t source = 0;  ///< As in UndefinedBytes.
  };

  uint64_t index = 0;
  Dim3 coordinates{};
  uint8_t slot = 0;
  uint32_t live_warps = 0;
  uint32_t barriers_passed = 0;
  uint64_t steps = 0;
  Tick starts_at = 0;    ///< At the earliest.
  Tick ended_at = 0;     ///< When the last of the warps in its slot exited.
  uint64_t written = 0;  ///< As WarpWatch::written, for shared memory.
  std::span<Warp> warps;
  std::vector<std::byte> shared;
  std::array<Barrier, kAllBarriers> barriers{};
  std::map<uint32_t, PhaseBarrier> phase_barriers;  ///< By shared address.
  /// The tensor maps that it has built from nothing, by shared or global address. They too are kept beside
  /// memory.
  std::map<uint64_t, TensorMap> built_maps;
  std::vector<UndefinedRead> undefined_reads;
  std::vector<UndefinedBytes> undefined_shared;  ///< By line, as far as any byte has been undefined.
  std::shared_ptr<Cluster> cluster;              ///< Null unless the program `has_clusters`.
  uint8_t rank = 0;                              ///< In its cluster.
  TensorMemory tensor_memory;
};

}  // namespace warpglass::sim
