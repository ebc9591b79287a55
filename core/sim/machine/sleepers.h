#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/sim/events/skipped_polls.h"
#include "core/sim/machine/context.h"
#include "core/sim/machine/poll_queue.h"
#include "core/sim/machine/wait_lists.h"

namespace warpglass::sim {

/// Warps whose polls can only fail, and which are therefore not simulated. A PollQueue stands in for their
/// requests, and each wakes for the first poll that might succeed. Where that poll would take a lock, only
/// the earliest wakes, so a release costs the same however long the queue is. Used only between epochs.
class Sleepers {
 public:
  explicit Sleepers(const Grid& grid) : grid_(grid), lists_(grid.memory) {}

  /// Call it after a poll has run in the global order. Puts the warp to sleep and returns true, or else
  /// delays it by the sleepers' requests.
  bool takes(Context& context, const Op& poll);

  /// Wakes those whose conditions Grid::sync_events have met, and adds their skipped polls to those events.
  void wake_on_changes(events::Cycle epoch_length);

  /// Wakes all that were passed over for a warp which should have taken their word by `now`, and has not.
  void end_turns(events::Cycle now);

  /// The SMs in which warps have woken since the last call.
  std::vector<uint32_t>& woken_sms() { return woken_sms_; }

  /// Reports the polls of all that still sleep, up to `time`, and gives the launch's totals. The skipped
  /// instructions are added to the worker's counts.
  events::SkippedPolls finish(events::Cycle time, Worker& worker);

 private:
  /// The lanes of one request that go to one line.
  struct Load {
    events::Word line;
    uint32_t turns = 0;  ///< 0 for a load.
    uint32_t instruction = 0;
    PollQueue* queue = nullptr;
    double service = 0;  ///< Per request of its warp, which makes one at a time.
  };
  using Loads = boost::container::small_vector<Load, 2>;

  struct Sleeper {
    SmUnits* sm = nullptr;
    Warp* warp = nullptr;                            ///< Null while it is awake.
    boost::container::small_vector<Spin*, 1> spins;  ///< The one that fell asleep is the first.
    Loads loads;
    PollQueue* queue = nullptr;  ///< Of the line that slows it most.
    double period = 0;           ///< Of an iteration of each spin, on an idle GPU.
    double requests = 0;
    double chances = 0;   ///< The polls in a period that wait for the same as the first.
    double progress = 0;  ///< These two are that queue's at its last poll.
    double stampedes = 0;
  };

  /// One warp has been woken to take a word, and the others that wait for it have been passed over.
  struct Turn {
    events::Cycle offered_at = 0;
    events::Cycle deadline = 0;
    PollQueue* queue = nullptr;
    double period = 0;
    double claim_cycles = 0;  ///< Of the atomics that the others would issue on seeing it free.
  };

  static Loads loads_of(std::span<const events::SyncEvent> polls);
  bool is_met(const Spin& spin) const;
  void add_spin(Sleeper& sleeper, Spin& spin) const;
  void resume(const Sleeper& sleeper) const;
  static void charge_sleep(const Program& program, const Sleeper& sleeper, double time);
  double service_of(const Load& load) const;
  void delay(Context& context, const Op& poll);
  void admit(Context& context, const Op& poll, LaneMask lanes);
  static double polls_since(const Sleeper& sleeper, double time);
  static double next_poll(const Sleeper& sleeper, double time);
  void offer(events::Word word, events::Cycle time, events::Cycle epoch_length);
  void wake_all(events::Word word, events::Cycle time, bool with_claimants);
  std::pair<uint32_t, double> earliest(std::span<const WaitLists::Entry> entries, double time);
  void wake(uint32_t number, events::Cycle changed_at, double time);
  void count_path(const Iteration& iteration, uint64_t times);
  void count_skipped(const Sleeper& sleeper, events::Cycle until);
  uint64_t count_claims(const Sleeper& sleeper, events::Cycle until);
  void report(const events::SyncEvent& poll, uint64_t times, events::Cycle time);

  const Grid& grid_;
  WaitLists lists_;
  std::vector<Sleeper> sleepers_;  ///< By the warp's slot in the device.
  std::map<events::Word, PollQueue> queues_;
  std::map<events::Word, Turn> turns_;
  std::vector<uint32_t> woken_sms_;
  std::vector<Worker::BlockCount> skipped_blocks_;
  std::vector<int64_t> other_requests_;  ///< By memory instruction: what those blocks do not account for.
  uint64_t draws_ = 0;
};

}  // namespace warpglass::sim
