#pragma once

#include <cstdint>
#include <vector>

#include "core/address/algebra.h"
#include "core/address/body.h"
#include "core/address/symbols.h"

namespace warpglass::address {

struct LoopAddress {
  uint32_t loop = kNone;  ///< The innermost loop around the access.
  uint32_t line = 0;
  Polynomial address;
};

/// Makes counters count the source's iterations: in a loop unrolled four times k goes up by 4 per iteration,
/// and in the loop for the remainder it carries on from there.
void undo_unrolling(const Body& body, Algebra& algebra, Symbols& symbols,
                    std::vector<LoopAddress>& addresses);

}  // namespace warpglass::address
