#include "core/sim/hazards/suspects.h"

#include <algorithm>
#include <utility>

namespace warpglass::sim::hazards {

bool Suspect::is_between_stores() const {
  const auto stores = [](const Party& party) {
    return party.action == Action::writes || party.action == Action::copies;
  };
  const bool lacks_fence = hazard.kind == Hazard::Kind::unfenced_release;
  return !lacks_fence && std::ranges::all_of(hazard.parties, stores);
}

Suspect& Suspects::add(Hazard::Kind kind, const Party& first, const Party& second, Sighting sighting) {
  const auto [low, high] =
      std::minmax({std::pair(first.site, first.action), std::pair(second.site, second.action)});
  Suspect& suspect = all_[{kind, low.first, low.second, high.first, high.second}];
  const auto clarity = [](Values values, bool is_within_warp) { return std::pair(values, !is_within_warp); };
  if (suspect.sightings++ == 0 || clarity(sighting.values, sighting.is_within_warp) >
                                      clarity(suspect.values, suspect.hazard.is_within_warp)) {
    suspect.hazard = {kind, &first == &second ? std::vector{first} : std::vector{first, second},
                      sighting.is_within_warp};
    suspect.values = sighting.values;
  }
  return suspect;
}

}  // namespace warpglass::sim::hazards
