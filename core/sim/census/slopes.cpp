#include "core/sim/census/slopes.h"

#include <algorithm>

namespace warpglass::sim {

void Slopes::start_block(size_t warps, const Dim3& box) {
  block_open_ = 0;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    Dimension& along = grid_[dimension_of_axis(axis)];
    along.extent = box[axis];
    along.shared.clear();
    block_open_ |= box[axis] > 1 ? 1U << dimension_of_axis(axis) : 0;
  }
  warps_.resize(warps);
  for (WarpSlopes& warp : warps_) {
    for (Register& held : warp.registers) held.lanes = 0;
    warp.depth = warp.open = 0;
  }
  warp_ = warps_.data();
}

Dim3 Slopes::close_block() {
  Dim3 box;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    box[axis] = grid_[dimension_of_axis(axis)].extent;
    close(dimension_of_axis(axis));
  }
  return box;
}

void Slopes::enter(const Context& context) {
  context_ = &context;
  warp_ = &warps_[context.warp->index];
  if (warp_->registers.size() < context.warp->registers.size())
    warp_->registers.resize(context.warp->registers.size());
}

Slope Slopes::of(const Operand& operand, unsigned bits) {
  Slope slope;
  if (!varies(operand)) return slope;
  const Register& held = warp_->registers[context_->slot_of(operand)];
  pin(held.unknown);
  if ((context_->active & ~held.lanes) != 0) pin(held.slope.dimensions());
  for_each_bit<DimensionMask>(held.slope.dimensions() & open(), [&](uint32_t index) {
    slope.set(index, sign_extend(held.slope[index], bits));
  });
  return slope;
}

void Slopes::set(const Operand& operand, const Slope& slope, DimensionMask unknown) {
  if (slope.is_zero() && unknown == 0) return clear(operand);
  Register& held = warp_->registers[context_->slot_of(operand)];
  const LaneMask others = context_->may_overwrite(operand) ? 0 : held.lanes & ~context_->active;
  if (others != 0) unknown |= held.unknown | held.slope.minus(slope).dimensions();
  held = {slope, others | context_->active, unknown};
}

void Slopes::pin_open(DimensionMask dimensions) {
  if (is_deferring_) {
    deferred_ |= dimensions;
    return;
  }
  for_each_bit(dimensions, [&](uint32_t index) { dimension(index).extent = 1; });
  block_open_ &= ~dimensions;
  warp_->open &= ~dimensions;
}

void Slopes::limit(const Slope& slope, Int128 down, Int128 up) {
  const auto slack = [](Int128 room) {
    return static_cast<uint64_t>(std::min<Int128>(room, kUnbounded - 2));
  };
  Bound falling{.slack = slack(down)};
  Bound rising{.slack = slack(up)};
  for_each_bit<DimensionMask>(slope.dimensions() & open(), [&](uint32_t index) {
    const auto growth = static_cast<uint64_t>(slope[index]);
    slope[index] > 0 ? rising.costs.set(index, slope[index])
                     : falling.costs.set(index, static_cast<int64_t>(0 - growth));
  });
  add(falling);
  add(rising);
}

void Slopes::add(Bound bound) {
  constexpr size_t kMaxBounds = 64;
  for_each_bit(bound.costs.dimensions(), [&](uint32_t index) {
    if (static_cast<uint64_t>(bound.costs[index]) > bound.slack) pin(1U << index);
    if ((open() >> index & 1) == 0) bound.costs.set(index, 0);
  });
  if (bound.costs.is_zero()) return;
  const uint32_t index = std::bit_width(bound.costs.dimensions()) - 1;
  Dimension& innermost = dimension(index);
  innermost.extent = std::min(innermost.extent, bound.slack / static_cast<uint64_t>(bound.costs[index]) + 1);
  const DimensionMask outer = bound.costs.dimensions() ^ 1U << index;
  if (outer == 0) return;
  const auto same = std::ranges::find(innermost.shared, bound.costs, &Bound::costs);
  if (same != innermost.shared.end()) {
    same->slack = std::min(same->slack, bound.slack);
  } else if (innermost.shared.size() < kMaxBounds) {
    innermost.shared.push_back(bound);
  } else {
    pin(outer);
  }
}

void Slopes::close(uint32_t index) {
  Dimension& closed = dimension(index);
  const uint64_t steps = closed.extent - 1;
  pin(1U << index);
  for (Bound bound : closed.shared) {
    bound.slack -= steps * bound.costs[index];
    add(bound);
  }
  closed.shared.clear();
}

uint32_t Slopes::open_loop() {
  const uint32_t index = kGridDimensions + warp_->depth++;
  dimension(index).extent = kUnbounded;
  dimension(index).shared.clear();
  warp_->open |= 1U << index;
  return index;
}

void Slopes::close_loop(uint64_t extent) {
  const uint32_t index = kGridDimensions + --warp_->depth;
  dimension(index).extent = extent;
  close(index);
  for (Register& held : warp_->registers) {
    held.slope.set(index, 0);
    held.unknown &= ~(1U << index);
  }
}

}  // namespace warpglass::sim
