#include "core/exec/machine/shapes.h"

namespace warpglass::exec {

const trace::Shape& Shapes::measured(trace::Shape& shape, Layout layout) {
  shape.mask = layout.mask;
  shape.width = layout.width;
  if (layout.is_shared) {
    trace::measure_wavefronts(shape, layout.banking);
  } else {
    trace::measure_sectors(shape);
  }
  return shape;
}

void Shapes::remember(Known& known, const Pattern* pattern, Layout layout) {
  trace::Shape& shape = remembered_.take();
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    shape.offsets[lane] = layout.in_line + (pattern != nullptr ? pattern->offsets[lane] : 0);
  }
  known = {pattern, layout.packed(), &measured(shape, layout)};
}

const trace::Shape& Shapes::of_offsets(const trace::LaneOffsets& offsets, Layout layout) {
  trace::Shape& shape = passing_.take();
  shape.offsets = offsets;
  return measured(shape, layout);
}

bool Shapes::recycle() {
  passing_.used = 0;
  if (remembered_.used <= known_.size()) return false;
  known_ = {};
  remembered_.used = 0;
  return true;
}

}  // namespace warpglass::exec
