#pragma once

#include "core/sim/machine/requests.h"

namespace warpglass::sim {

/// As `issue`, with the pieces where Program::changes lays them out. A vector that the new layout tears apart
/// becomes several requests.
void issue_relaid(Context& context, Access access, const Pieces& pieces);

}  // namespace warpglass::sim
