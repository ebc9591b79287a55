#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/sim/events/shape.h"
#include "core/sim/events/sync.h"

namespace warpglass::events {

using Cycle = uint64_t;

/// A 128-byte line of the device's memory, in which buffers lie one after another.
using LineId = uint32_t;

enum class Space : uint8_t { global, shared, local };
enum class Operation : uint8_t { load, store, atomic, reduction };

enum class Lookup : uint8_t {
  present,   ///< The line was in the cache, though perhaps not each sector.
  absent,    ///< The line was not in the cache.
  bypassed,  ///< The instruction bypasses this cache.
};

/// What one request did to one line of one cache.
struct LineAccess {
  LineId line = 0;
  uint32_t set = 0;
  SectorMask sectors = 0;
  SectorMask missed = 0;
  Lookup lookup = Lookup::absent;
  bool is_transient = false;  ///< It bypasses the cache, or asks to be evicted first.
};

/// Who made a request, and when.
struct Requester {
  Cycle time = 0;
  uint32_t instruction = 0;  ///< In LaunchInfo::memory_instructions.
  uint32_t buffer = 0;       ///< In LaunchInfo::buffers; 0 outside global memory.
  uint8_t slot = 0;          ///< The block's slot in its SM.
  uint8_t warp = 0;          ///< In its block.
  Space space = Space::global;
  Operation operation = Operation::load;
  uint8_t turns = 0;      ///< For an atomic: the updates of one address, which come one after another.
  uint16_t barriers = 0;  ///< The low bits of the number that its block has passed.
};

/// One warp's access to one buffer, or to shared or local memory.
struct Request : Requester {
  const Shape* shape = nullptr;
  int64_t origin = 0;          ///< The base of the shape's offsets, in bytes from the buffer's start.
  bool continues = false;      ///< It continues the previous request, for example in another buffer.
  uint8_t remote_sectors = 0;  ///< Not 0 if it goes to the shared memory of another block of the cluster.
  /// Lets an observer count similar requests together: those from one worker with the same nonzero value have
  /// the same instruction, buffer and shape. 0 promises nothing.
  uint32_t class_id = 0;

  /// Through the memory pipe. The link between SMs takes one sector at a time.
  uint32_t remote_passes() const { return std::max<uint32_t>(shape->passes(), remote_sectors); }
};

/// An SM's requests over a short time, in order. It is valid only during the call that passes it.
struct SmBatch {
  uint32_t sm = 0;
  std::span<const uint64_t> blocks;  ///< The linear index of the block in each slot.
  std::span<const Request> requests;
  std::span<const LineAccess> lines;  ///< Shape::line_count entries per request, in order.
};

/// The traffic that an L2 access caused beyond its SM's partition.
struct Onward {
  uint16_t dram_bytes_read = 0;
  uint16_t dram_bytes_written = 0;
  uint16_t check_bytes_read = 0;  ///< Among those read.
  uint16_t missed_nearby = 0;     ///< Sectors that the SM's own partition lacked: Nsight Compute's misses.
  uint16_t crossed = 0;           ///< Sectors passed to the other partition.
  uint16_t crossed_missed = 0;    ///< Those of them that missed there.
  uint16_t partly_written = 0;    ///< Sectors, which L2 has to read before it writes them.
  uint16_t merged = 0;            ///< Sectors that came with another read, and so never reached a slice.
};

/// Its sectors are `missed` if they had to come from DRAM.
struct L2Access : Requester, LineAccess {
  uint32_t block = 0;  ///< The low bits of its index.
  uint16_t sm = 0;
  Onward onward;
};

class FetchList;

class Observer {
 public:
  virtual ~Observer() = default;

  /// Called from several threads at once, but never twice at once for one worker or for one SM.
  virtual void observe_sm(unsigned worker, const SmBatch& batch) = 0;

  // These two follow the same rules, and only let it prefetch.
  /// The SM's next batch is going to have these lines.
  virtual void expect_lines(uint32_t /*sm*/, std::span<const LineAccess> /*lines*/) const {}
  /// Adds the memory that it reads for any batch of the SM.
  virtual void list_state(uint32_t /*sm*/, FetchList& /*list*/) const {}

  /// Called by one thread at a time, in order of time and SM, while SMs are being observed.
  virtual void observe_l2(std::span<const L2Access> accesses) = 0;

  /// Called while nothing else runs. The events of one word come in the order in which they took effect.
  virtual void observe_sync(std::span<const SyncEvent> events) = 0;
  /// Called by one thread at a time, while SMs and L2 are being observed, in an order that depends only on
  /// the launch.
  virtual void observe_updates(std::span<const Update> /*updates*/) {}
};

}  // namespace warpglass::events
