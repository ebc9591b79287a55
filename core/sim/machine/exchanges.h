#pragma once

#include <algorithm>
#include <vector>

#include "core/sim/value.h"

namespace warpglass::sim {

/// Carries values between lanes of a warp that execute one shuffle or vote at different instructions. Each
/// group gets a copy, since one may be far ahead by the time that another reads.
class Exchanges {
 public:
  struct Exchange {
    LaneMask readers = 0;
    LaneMask lanes = 0;  ///< All that take part.
    Lanes values{};
  };

  void offer(uint32_t lane, uint64_t value) {
    offered_.resize(kWarpSize);
    offered_[lane] = value;
  }

  void complete(LaneMask readers, LaneMask others) {
    std::ranges::copy(offered_, completed_.emplace_back(Exchange{readers, readers | others}).values.begin());
  }

  const Exchange* find(LaneMask readers) const {
    const auto found = std::ranges::find(completed_, readers, &Exchange::readers);
    return found != completed_.end() ? &*found : nullptr;
  }

  void forget(LaneMask readers) {
    std::erase_if(completed_, [&](const Exchange& one) { return (one.readers & readers) != 0; });
  }

 private:
  std::vector<uint64_t> offered_;
  std::vector<Exchange> completed_;
};

}  // namespace warpglass::sim
