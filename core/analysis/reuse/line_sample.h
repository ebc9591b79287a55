#pragma once

#include <cstdint>

#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// Every so many lines of memory. Renumbered consecutively, they behave in a cache that is smaller by the
/// same factor as all lines do in the whole cache.
struct LineSample {
  uint32_t period = 1;

  bool has(uint64_t line) const { return line % period == 0; }
  /// The first of them from this line on.
  uint64_t next(uint64_t line) const { return (line + period - 1) / period * period; }
  events::LineId number_of(events::LineId line) const { return line / period; }
  events::LineId line_of(events::LineId number) const { return number * period; }
};

}  // namespace warpglass::analysis
