#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>

#include "core/report/report.h"
#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// Coalescing and bank conflicts: all that follows from requests' addresses alone.
struct RequestSums {
  /// The request furthest from its ideal; of several, the first of the lowest warp.
  struct Worst {
    int32_t excess = -1;
    uint64_t block = 0;
    uint32_t warp = 0;
    events::Cycle time = 0;
    uint32_t width = 0;
    std::array<int64_t, events::kLanes> offsets{};  ///< -1 for lanes that took no part.

    auto rank() const { return std::tuple(-excess, block, warp, time); }
  };

  uint64_t requests = 0;
  uint64_t continued = 0;  ///< Further parts of requests that are counted already.
  uint64_t actual = 0;     ///< Sectors, or wavefronts.
  uint64_t ideal = 0;
  uint64_t used_bytes = 0;
  uint64_t lanes = 0;
  uint64_t excess_by_alignment = 0;  ///< Of requests whose lanes leave no gaps.
  int64_t start = INT64_MAX;         ///< The first byte touched.
  int64_t end = 0;                   ///< Past the last byte touched.
  Worst worst;

  /// With those that began in another buffer.
  uint64_t requests_reaching(events::Space space) const {
    return requests + (space == events::Space::global ? continued : 0);
  }

  /// Takes the request as the example if it is the worst so far. Returns the place, as `location_of_warp`
  /// gives it, below which another of the same shape could be worse.
  [[gnu::noinline]] uint64_t consider(const events::Request& request, uint64_t block);
  static uint64_t location_of_warp(uint64_t block, uint32_t warp) { return block * events::kLanes + warp; }

  /// Adds `count` requests of one shape, whose origins range from `first_origin` to `last_origin`.
  void add(const events::Figures& shape, uint64_t count, bool continues, int64_t first_origin,
           int64_t last_origin);

  RequestSums& operator+=(const RequestSums& more);
  void scale(double factor);

  /// Meaningful over global loads, of which there must be some.
  report::Coalescing coalescing() const;

 private:
  std::array<uint64_t, events::kLanes> strip_{};
};

}  // namespace warpglass::analysis
