#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/sim/hazards/clocks.h"
#include "core/sim/hazards/survey.h"

namespace warpglass::sim::hazards {

/// Finds critical sections from behaviour. One starts when a thread claims a word with an atomic whose result
/// it tests, or finds its ticket there, and ends when the thread changes the word without looking.
class Sections {
 public:
  struct Section {
    uint32_t thread = 0;
    uint32_t acquired = 0;
    uint32_t released = 0;
  };

  /// True if the event ends a section.
  bool note(const events::SyncEvent& event, const Traits& traits, const Mark& mark);

  /// Those that have ended.
  const std::vector<Section>& all() const { return ended_; }

 private:
  struct Open {
    uint32_t acquired = 0;
    bool is_turn = false;
  };

  std::map<std::pair<uint32_t, events::Word>, Open> open_;  ///< By thread and word.
  std::map<uint32_t, uint64_t> tickets_;                    ///< Each thread's latest.
  std::vector<Section> ended_;
};

}  // namespace warpglass::sim::hazards
