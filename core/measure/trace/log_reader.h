#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/measure/protocol.h"
#include "core/measure/trace/sync_order.h"
#include "core/measure/trace/trace_plan.h"
#include "core/sim/events/shape.h"
#include "core/sim/events/time_spent.h"

namespace warpglass::measure {

/// One warp's access to one buffer, or to shared or local memory, as a log has it.
struct LoggedAccess {
  const TracePoint* point = nullptr;
  uint64_t time = 0;  ///< In cycles from the log's first record.
  uint32_t instruction = 0;
  uint32_t reload_instruction = 0;  ///< As in sim::Access.
  uint32_t sm = 0;
  uint32_t slot = 0;
  uint32_t warp = 0;
  std::span<const uint64_t> blocks;  ///< In each of the SM's slots.
  ptx::Space space = ptx::Space::global;
  uint32_t buffer = 0;
  bool continues = false;  ///< It continues the previous global access.
  events::LaneMask mask = 0;
  int64_t origin = 0;  ///< Of the offsets, from the buffer's start: the line boundary at or before it.
  events::LaneOffsets offsets{};
};

/// Decodes one launch's log, piece by piece. It throws a Failure for what no traced kernel writes.
class LogReader {
 public:
  struct Layout {
    std::vector<uint64_t> buffer_bytes;
    uint32_t threads_per_block = 0;
    uint32_t sm_count = 0;
    uint32_t blocks_per_sm = 0;
    uint32_t clock_khz = 0;
  };

  /// The plan must outlive it. Atomics that no thread waits on go to `on_atomic`. A block lives from its
  /// first record to its last.
  LogReader(const TracePlan& plan, size_t launch, const Logged& logged, Layout layout,
            std::function<void(const LoggedAccess&)> on_access,
            std::function<void(const events::SyncEvent&)> on_atomic,
            std::function<void(const events::BlockLife&)> on_block);

  void read(std::string_view bytes);
  /// Passes on the blocks that still have their slots.
  void finish();

  SyncOrder& waited_on() { return waited_on_; }
  uint64_t time() const { return time_; }
  uint64_t tick_ns() const { return tick_ns_; }
  uint64_t requests() const { return requests_; }
  uint64_t words_read() const { return words_read_; }
  /// Requests with a lane in none of the buffers.
  uint64_t strays() const { return strays_; }

 private:
  struct BlockSlot {
    uint32_t threads_left = 0;  ///< 0 if it is free.
    events::BlockLife life;
    uint64_t last_seen = 0;                        ///< In words of the log, from 1.
    std::array<uint64_t, 32> lanes_at_barriers{};  ///< By warp.
  };
  struct Sm {
    std::vector<uint64_t> blocks;
    std::vector<BlockSlot> block_slots;
  };
  struct Spot {
    ptx::Space space = ptx::Space::generic;  ///< Here, generic means no memory.
    uint32_t buffer = 0;
    uint64_t offset = 0;
  };

  /// The words that the record takes; 0 if they have not all come yet.
  size_t read_record(std::span<const uint64_t> words);
  uint32_t slot_of(uint32_t sm_index, uint64_t block);
  Spot spot_of(uint64_t address) const;
  void read_lanes(LoggedAccess access, std::span<const uint64_t> words, uint32_t barriers);

  const TracePlan& plan_;
  const TracedLaunch& launch_;
  Layout layout_;
  std::vector<uint64_t> addresses_;
  std::map<uint64_t, uint32_t> buffers_;  ///< By address.
  uint64_t capacity_;
  std::function<void(const LoggedAccess&)> on_access_;
  std::function<void(const events::SyncEvent&)> on_atomic_;
  std::function<void(const events::BlockLife&)> on_block_;
  std::vector<Sm> sms_;
  SyncOrder waited_on_;
  std::vector<uint64_t> unread_;
  uint64_t words_read_ = 0;
  uint64_t first_ns_ = 0;
  uint64_t latest_ns_ = 0;
  uint64_t tick_ns_ = 0;
  uint64_t time_ = 0;
  uint64_t requests_ = 0;
  uint64_t strays_ = 0;
};

}  // namespace warpglass::measure
