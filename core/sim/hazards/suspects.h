#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "core/sim/hazards/cell.h"
#include "core/sim/hazards/survey.h"

namespace warpglass::sim::hazards {

/// A bit for each byte of a block's shared memory.
using ByteSet = std::vector<uint64_t>;

/// Every sighting of one hazard between two sites.
struct Suspect {
  Hazard hazard;                    ///< The clearest sighting.
  Values values = Values::unknown;  ///< `same` only if they were in every sighting.
  uint64_t sightings = 0;
  Source source = Source::no_load;  ///< Of what either party stores.
  ByteSet unwritten;                ///< What an uninitialised read has read.

  bool is_between_stores() const;
};

class Suspects {
 public:
  using Key = std::tuple<Hazard::Kind, uint32_t, Action, uint32_t, Action>;

  struct Sighting {
    Values values = Values::different;
    bool is_within_warp = false;
  };

  /// A hazard of one party passes it twice.
  Suspect& add(Hazard::Kind kind, const Party& first, const Party& second, Sighting sighting);

  std::map<Key, Suspect>& all() { return all_; }

 private:
  std::map<Key, Suspect> all_;
};

}  // namespace warpglass::sim::hazards
