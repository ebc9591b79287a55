#pragma once

#include <cstring>

#include "core/sim/instructions/arithmetic.h"
#include "core/sim/machine/requests.h"

// What the families that access memory share.
namespace warpglass::sim {

/// Takes the state space, the ordering and the cache operators.
Access take_access(Decoder& in);

/// An op whose first source is its address, and whose others are data. It gets a site of its own.
Op& emit_access(Emitter& out, Handler run, Access access, std::vector<Operand> results,
                std::vector<Operand> sources, events::Form form = events::Form::plain);

/// The registers divide the access's width evenly.
Op& emit_load(Emitter& out, Access access, Operand address, std::vector<Operand> results,
              events::Form form = events::Form::plain);
Op& emit_store(Emitter& out, Access access, Operand address, std::vector<Operand> values,
               events::Form form = events::Form::plain);

/// The bytes of `count` values of the instruction's type, which have to make a width that exists.
uint8_t checked_width(Decoder& in, size_t count);

inline uint64_t read_bytes(const std::byte* from, uint32_t count) {
  uint64_t value = 0;
  count == 4   ? std::memcpy(&value, from, 4)
  : count == 8 ? std::memcpy(&value, from, 8)
               : std::memcpy(&value, from, count);
  return value;
}

inline void write_bytes(std::byte* to, uint64_t value, uint32_t count) {
  count == 4   ? std::memcpy(to, &value, 4)
  : count == 8 ? std::memcpy(to, &value, 8)
               : std::memcpy(to, &value, count);
}

}  // namespace warpglass::sim
