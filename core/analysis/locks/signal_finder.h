#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/locks/by_slot.h"
#include "core/report/locks.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// Finds the waits at hand-made barriers and for flags: a thread spins on a word until another's write ends
/// it.
class SignalFinder {
 public:
  SignalFinder(const events::LaunchInfo& launch, uint64_t max_spans)
      : launch_(launch), spans_left_(max_spans) {}

  void observe(const events::SyncEvent& event);

  /// With `waiting_since`, the launch hung, and those that have polled since then wait until `end`.
  std::vector<report::Signal> finish(events::Cycle end, std::optional<events::Cycle> waiting_since,
                                     const std::function<bool(events::Word)>& is_part_of_lock);

  /// After `finish`: the times of the writes that ended those waits.
  const std::set<events::Cycle>& releases() const { return releases_; }

 private:
  struct Write {
    uint64_t thread = 0;
    events::Cycle time = 0;
    uint32_t instruction = 0;
  };

  /// One thread's consecutive polls of one word by one instruction.
  struct Run {
    uint64_t thread = 0;
    events::Word word;
    uint32_t instruction = 0;
    uint64_t polls = 0;
    uint64_t value = 0;
    events::Cycle began = 0;
    events::Cycle latest = 0;
    std::optional<Write> ended_by;  ///< If the latest poll found a new value.
    bool has_repeated = false;      ///< A retry loop never finds the same value twice.
    bool has_arrived = false;       ///< It counted itself in just before.
  };

  struct Group {
    events::Word first_word;
    report::Signal signal;
    std::set<events::Cycle> releases;
  };

  void extend(Run& run, const events::SyncEvent& event) const;
  void close(const Run& run);

  const events::LaunchInfo& launch_;
  uint64_t spans_left_;
  BySlot<Run> runs_;
  boost::unordered_flat_map<events::Word, Write> writes_;     ///< The latest, of each word that was polled.
  std::map<std::pair<uint32_t, std::string>, Group> groups_;  ///< By the poll's site and memory.
  std::set<events::Cycle> releases_;
};

}  // namespace warpglass::analysis
