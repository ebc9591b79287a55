#pragma once

#include "core/sim/machine/requests.h"

namespace warpglass::sim {

/// As `issue`, with the pieces moved as Program::changes says. A vector that the new layout splits becomes
/// several requests.
void issue_relaid(Context& context, Access access, const Pieces& pieces);

}  // namespace warpglass::sim
