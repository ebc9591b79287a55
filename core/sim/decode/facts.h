#pragma once

#include <array>
#include <cstdint>

#include "core/sim/program.h"

namespace warpglass::sim {

/// Where a pointer points in a function's local frame, in the kernel's parameters or in shared memory.
struct Pointee {
  enum class Kind : uint8_t {
    none,
    frame_base,  ///< LLVM finds each of a frame's objects by adding a constant to this.
    exact,
    in_object,  ///< At an index that is not known.
    unknown,
  };
  static constexpr uint32_t kParameters = ~uint32_t{0};
  static constexpr uint32_t kShared = kParameters - 1;

  Kind kind = Kind::none;
  uint32_t frame = 0;   ///< In Program::functions, or one of the two above.
  uint32_t object = 0;  ///< The offset of the object that the pointer was made from.
  uint32_t offset = 0;

  bool operator==(const Pointee&) const = default;
  bool is_exact() const { return kind == Kind::frame_base || kind == Kind::exact; }

  Pointee plus(uint32_t bytes) const {
    if (!is_exact()) return *this;
    return {Kind::exact, frame, kind == Kind::frame_base ? offset + bytes : object, offset + bytes};
  }

  /// The pointee after arithmetic that the analysis does not follow.
  Pointee loosened() const {
    if (kind == Kind::frame_base) return {Kind::unknown};
    return kind == Kind::exact ? Pointee{Kind::in_object, frame, object} : *this;
  }

  Pointee& operator|=(const Pointee& other) {
    if (kind == Kind::none) return *this = other;
    if (other.kind == Kind::none || other == *this) return *this;
    return *this = loosened() == other.loosened() ? loosened() : Pointee{Kind::unknown};
  }
};

/// What a register may hold, at any point in the program. PTX from compilers writes most registers once.
struct Facts {
  BufferSet points_into = 0;
  Pointee pointee;
  /// The memories whose contents went into each 32 bits, since two fields of a struct can share a register.
  std::array<BufferSet, 2> halves{};
  bool is_polled = false;  ///< It comes from an atomic, a volatile load, a clock or an mbarrier.

  bool operator==(const Facts&) const = default;
  Facts& operator|=(const Facts& other) {
    points_into |= other.points_into;
    pointee |= other.pointee;
    halves = {halves[0] | other.halves[0], halves[1] | other.halves[1]};
    is_polled |= other.is_polled;
    return *this;
  }

  /// As |=, and says whether that added anything.
  bool add(const Facts& more) {
    const Facts before = *this;
    return (*this |= more) != before;
  }

  BufferSet loaded_from() const { return halves[0] | halves[1]; }
  Facts half(size_t which) const { return {points_into, pointee, {halves[which], halves[which]}, is_polled}; }
  Facts only_pointer() const { return {points_into, pointee}; }
  Facts without_pointer() const { return {0, {}, {loaded_from(), loaded_from()}, is_polled}; }
  Facts mixed() const { return {points_into, pointee.loosened(), {loaded_from(), loaded_from()}, is_polled}; }
};

}  // namespace warpglass::sim
