#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <vector>

#include "core/sim/hazards/survey.h"
#include "core/sim/hazards/suspects.h"

namespace warpglass::sim::hazards {

/// A load, neither volatile nor atomic, on whose value a loop waits.
struct WeakPoll {
  Hazard::Kind kind{};
  bool is_in_loop = false;  ///< Else it comes just before: the compiler peeled or hoisted it.
};

/// By memory instruction.
using WeakPolls = std::map<uint32_t, WeakPoll>;

/// Such a loop carries nothing from one iteration to the next that could end it, and does not write what it
/// reads.
WeakPolls find_weak_polls(const Program& program, const Survey& survey);

/// Pairs the weak polls that run with the writes that they wait for.
class PollChecker {
 public:
  PollChecker(const WeakPolls& polls, const Survey& survey, uint64_t threads_per_block);

  bool has_polls() const { return !polls_.empty(); }
  bool is_poll(uint32_t instruction) const { return polls_.contains(instruction); }
  bool may_signal(const Traits& traits) const {
    return traits.action != Action::reads && (traits.reaches & polled_) != 0;
  }

  void note_poll(uint32_t instruction, const Party& party);
  void note_write(const Party& party);
  void finish(Suspects& suspects) const;

 private:
  /// The first party, and the first of another thread or, better, of another block.
  struct Two {
    std::vector<Party> parties;
    bool has_spun = false;
  };

  void add(Two& two, const Party& party) const;
  void judge(const WeakPoll& poll, const Two& pollers, Suspects& suspects) const;

  const WeakPolls& polls_;
  uint64_t threads_per_block_;
  BufferSet polled_ = 0;
  std::map<std::pair<uint32_t, events::Word>, Two> pollers_;  ///< By instruction and word.
  boost::unordered_flat_map<events::Word, Two> writers_;
};

}  // namespace warpglass::sim::hazards
