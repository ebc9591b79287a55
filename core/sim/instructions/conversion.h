#pragma once

#include "core/sim/instructions/arithmetic.h"
#include "core/sim/instructions/float_formats.h"

namespace warpglass::sim {

/// Everything that cvt can do to one scalar.
struct Conversion {
  Type from = Type::f32;
  Type to = Type::f32;
  Rounding rounding = Rounding::nearest_even;
  bool to_integral = false;  ///< .rni and its like, between floats.
  bool flushes = false;      ///< .ftz
  bool saturates = false;    ///< .sat: to the integer type's range, or to [0, 1].
  bool stays_finite = false;
  bool rectifies = false;  ///< .relu

  bool operator==(const Conversion&) const = default;
};

void emit_conversion(Emitter& out, Operand result, Operand source, const Conversion& conversion);

/// Into a new temporary; the source itself if nothing would change.
Operand emit_conversion(Emitter& out, Operand source, const Conversion& conversion);

/// The pipe that adds, multiplies and compares values of that type.
inline Pipe arithmetic_pipe(Type type) {
  if (!is_floating(type)) return Pipe::integer;
  return type == Type::f64 ? Pipe::fp64 : Pipe::fp32;
}

/// Element 0 or 1 of a packed pair; a scalar is its own element 0.
Operand emit_element(Emitter& out, Operand packed, Type type, uint32_t index);

}  // namespace warpglass::sim
