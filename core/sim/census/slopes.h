#pragma once

#include <utility>
#include <vector>

#include "core/sim/census/slope.h"
#include "core/sim/machine/context.h"

namespace warpglass::sim {

__extension__ using Int128 = __int128;

/// The slopes of a traced block's registers, and how far along each dimension they hold.
///
/// Whatever would make another block or iteration behave differently shortens a dimension. One that is
/// *pinned* has an extent of 1, so that only the traced block or iteration is described. A register may be
/// *unknown* along a dimension, which is then pinned only if its value comes to matter.
class Slopes {
 public:
  static constexpr uint64_t kUnbounded = ~uint64_t{0};

  /// The block is at the corner of a box of this size.
  void start_block(size_t warps, const Dim3& box);
  /// The size of the part of that box whose blocks behave alike. It favours x, and then y.
  Dim3 close_block();

  /// The calls below refer to the context's running lanes.
  void enter(const Context& context);

  DimensionMask open() const { return (block_open_ | warp_->open) & ~deferred_; }
  bool has_open_block() const { return block_open_ != 0; }

  bool varies(const Operand& operand) const {
    if (operand.is_constant || operand.bits <= 1) return false;
    const Register& held = warp_->registers[context_->slot_of(operand)];
    return (held.lanes & context_->active) != 0 && ((held.slope.dimensions() | held.unknown) & open()) != 0;
  }

  /// The slope of an operand's low `bits`, which is the same in every active lane.
  Slope of(const Operand& operand, unsigned bits = 64);
  void set(const Operand& operand, const Slope& slope, DimensionMask unknown = 0);
  void clear(const Operand& operand) {
    if (operand.bits != 0) warp_->registers[context_->slot_of(operand)].lanes &= ~context_->active;
  }

  void pin(DimensionMask dimensions) {
    if ((dimensions & open()) != 0) pin_open(dimensions & open());
  }
  /// Calls `follow`, and returns the dimensions that it would have pinned. What it found is unknown along
  /// them.
  DimensionMask deferring_pins(auto follow) {
    is_deferring_ = true;
    follow();
    is_deferring_ = false;
    return std::exchange(deferred_, 0);
  }
  /// Keeps a value with this slope from falling by more than `down` or rising by more than `up`.
  void limit(const Slope& slope, Int128 down, Int128 up);

  /// Returns the dimension of a new innermost loop.
  uint32_t open_loop();
  uint64_t loop_extent() const { return dimension(kGridDimensions + warp_->depth - 1).extent; }
  /// Gives the innermost loop this extent, which is at most `loop_extent`.
  void close_loop(uint64_t extent);

 private:
  /// The sum of each dimension's steps times its cost may not exceed the slack.
  struct Bound {
    Slope costs;
    uint64_t slack = 0;
  };

  struct Dimension {
    uint64_t extent = 1;
    std::vector<Bound> shared;  ///< With outer dimensions, which get the slack that this one leaves.
  };

  struct Register {
    Slope slope;
    LaneMask lanes = 0;  ///< The others have no slope.
    DimensionMask unknown = 0;
  };

  struct WarpSlopes {
    std::vector<Register> registers;
    std::array<Dimension, kMaxFoldedLoops> loops;
    uint32_t depth = 0;
    DimensionMask open = 0;
  };

  Dimension& dimension(uint32_t index) {
    return index < kGridDimensions ? grid_[index] : warp_->loops[index - kGridDimensions];
  }
  const Dimension& dimension(uint32_t index) const { return warp_->loops[index - kGridDimensions]; }

  void pin_open(DimensionMask dimensions);
  void add(Bound bound);
  void close(uint32_t index);

  std::array<Dimension, kGridDimensions> grid_;
  DimensionMask block_open_ = 0;
  bool is_deferring_ = false;
  DimensionMask deferred_ = 0;
  std::vector<WarpSlopes> warps_;
  WarpSlopes* warp_ = nullptr;
  const Context* context_ = nullptr;
};

}  // namespace warpglass::sim
