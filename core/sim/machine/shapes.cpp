#include "core/sim/machine/shapes.h"

#include "core/sim/events/widest.h"

namespace warpglass::sim {

const events::Shape& Shapes::measured(events::Shape& shape, Layout layout) {
  shape.mask = layout.mask;
  shape.width = layout.width;
  if (layout.is_shared) {
    events::measure_wavefronts(shape, layout.banking);
  } else {
    events::measure_sectors(shape);
  }
  return shape;
}

const events::Shape& Shapes::measure_pattern(events::Shape& shape, const Pattern* pattern, Layout layout) {
  events::with_widest_instructions([&shape, &offsets = (pattern != nullptr ? *pattern : kOwnLanes).offsets,
                                    base = int64_t{layout.in_line}] {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) shape.offsets[lane] = base + offsets[lane];
  });
  return measured(shape, layout);
}

void Shapes::remember(Known& known, const Pattern* pattern, Layout layout) {
  known = {pattern, layout.packed(), &measure_pattern(remembered_.take(), pattern, layout)};
}

const events::Shape& Shapes::of_offsets(const events::LaneOffsets& offsets, Layout layout) {
  events::Shape& shape = temporary_.take();
  shape.offsets = offsets;
  return measured(shape, layout);
}

bool Shapes::recycle() {
  temporary_.used = 0;
  if (remembered_.used <= known_.size()) return false;
  known_ = {};
  remembered_.used = 0;
  return true;
}

}  // namespace warpglass::sim
