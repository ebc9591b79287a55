#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpglass::events {

/// What a warp can wait for at a known place in the source.
enum class Wait : uint8_t { long_scoreboard, short_scoreboard, barrier, sleeping };
inline constexpr size_t kWaits = static_cast<size_t>(Wait::sleeping) + 1;

/// How resident warps, and their SMs, spent their time.
template <typename Time>
struct TimeSpent {
  std::vector<std::array<Time, kWaits>> waiting;  ///< By source location.
  Time running = 0;                               ///< Issuing, or waiting for the result of arithmetic.
  Time queued = 0;                                ///< Ready, while the SM served other warps.
  Time in_math_queue = 0;

  Time sm_active = 0;     ///< With a resident block.
  Time sm_busy = 0;       ///< Issuing, or held up by the memory pipe.
  Time sm_backed_up = 0;  ///< With too many lines in flight.

  template <typename Other>
  void add(const TimeSpent<Other>& more, double factor = 1) {
    const auto add_to = [&](Time& time, Other other) { time += factor * static_cast<Time>(other); };
    if (waiting.size() < more.waiting.size()) waiting.resize(more.waiting.size());
    for (size_t location = 0; location < more.waiting.size(); ++location) {
      for (size_t wait = 0; wait < kWaits; ++wait)
        add_to(waiting[location][wait], more.waiting[location][wait]);
    }
    add_to(running, more.running);
    add_to(queued, more.queued);
    add_to(in_math_queue, more.in_math_queue);
    add_to(sm_active, more.sm_active);
    add_to(sm_busy, more.sm_busy);
    add_to(sm_backed_up, more.sm_backed_up);
  }
};

using CyclesSpent = TimeSpent<double>;

/// The cycles for which a block was resident.
struct BlockLife {
  uint64_t block = 0;
  uint32_t sm = 0;
  uint64_t start = 0;
  uint64_t end = 0;
};

}  // namespace warpglass::events
