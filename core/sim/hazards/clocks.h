#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/sim/events/sync.h"
#include "core/sim/hazards/budget.h"
#include "core/sim/op.h"

namespace warpglass::sim::hazards {

/// One thread's access. Times count the events of all threads, and a thread is its warp times 32 plus its
/// lane.
struct Mark {
  uint32_t instruction = kNoOp;
  uint32_t time = 0;
  uint32_t thread = 0;

  bool is_set() const { return instruction != kNoOp; }
  uint32_t warp() const { return thread / kWarpSize; }
};

/// Lanes of one warp synchronise with each other, or through an object: a barrier, an mbarrier or a polled
/// word.
struct Sync {
  enum class Kind : uint8_t { meet, release, acquire, forget };

  Kind kind = Kind::meet;
  uint32_t warp = 0;
  LaneMask lanes = 0;
  events::Word object;
};

/// Vector clocks, which say whether an access happens before what a thread does now. Threads that have
/// synchronised alike share one clock, which has rows only for the warps that it knows of.
class Clocks {
 public:
  explicit Clocks(Budget& budget) : budget_(budget) {}

  void clear();
  void apply(const Sync& sync, uint32_t time);
  bool orders(const Mark& earlier, uint32_t thread) const;

 private:
  /// Each lane's accesses before its time are known.
  struct Row {
    uint32_t warp = 0;
    std::array<uint32_t, kWarpSize> times{};
  };
  using Rows = std::vector<Row>;  ///< By ascending warp.
  using Clock = std::shared_ptr<const Rows>;

  Clock joined(const Clock& first, const Clock& second);
  Clock published(const Sync& sync, uint32_t time, Clock onto);
  void acquire(const Sync& sync, const Clock& known);

  Budget& budget_;
  std::vector<std::array<Clock, kWarpSize>> warps_;
  boost::unordered_flat_map<events::Word, Clock> objects_;
};

}  // namespace warpglass::sim::hazards
