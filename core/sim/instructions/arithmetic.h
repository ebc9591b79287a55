#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "core/sim/decode/decoder.h"
#include "core/sim/events/widest.h"
#include "core/sim/machine/context.h"
#include "core/sim/machine/each_lane.h"

// Shared by the arithmetic families: lane handlers made from a formula for one lane, and the few operations
// that keep registers compact.
namespace warpglass::sim {

template <typename T>
T from_bits(uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename Formula, typename... Sources, size_t... Index>
uint64_t apply_to_lane(const LaneArguments& call, uint32_t lane, std::index_sequence<Index...> /*sources*/) {
  return to_bits(Formula{}(from_bits<Sources>(call.sources[Index][lane])...));
}

/// Makes a handler that passes each lane's sources, as these types, to a lambda without captures.
template <typename... Sources, typename Formula>
LaneHandler lanewise(Formula /*formula*/) {
  return [](const LaneArguments& call) {
    const LaneArguments own = call;  // which no result can overwrite
    for (uint32_t lane = 0; lane < own.count; ++lane)
      own.result[lane] = apply_to_lane<Formula, Sources...>(own, lane, std::index_sequence_for<Sources...>{});
  };
}

/// A formula from floats to a float also runs on the meaningless upper half of each lane, which is quicker
/// than picking out the lower halves.
template <typename Formula, size_t... Index>
void apply_to_halves(const LaneArguments& call, std::index_sequence<Index...> /*sources*/) {
  using Word [[gnu::may_alias]] = float;
  for_each_lane<2 * kWarpSize>([own = call](uint32_t half) {
    reinterpret_cast<Word*>(own.result)[half] =
        Formula{}(reinterpret_cast<const Word*>(own.sources[Index])[half]...);
  });
}

/// As `lanewise`, but also compiled for AVX2. For the simple formulas that dominate kernels.
template <typename... Sources, typename Formula>
LaneHandler lanewise_widest(Formula /*formula*/) {
  return [](const LaneArguments& call) {
    using Indices = std::index_sequence_for<Sources...>;
    if (call.count == 1) {
      *call.result = apply_to_lane<Formula, Sources...>(call, 0, Indices{});
      return;
    }
    events::with_widest_instructions([&call] {
      if constexpr ((std::is_same_v<std::invoke_result_t<Formula, Sources...>, float> && ... &&
                     std::is_same_v<Sources, float>)) {
        apply_to_halves<Formula>(call, Indices{});
      } else {
        for_each_lane([own = call](uint32_t lane) {
          own.result[lane] = apply_to_lane<Formula, Sources...>(own, lane, Indices{});
        });
      }
    });
  };
}

/// Calls `choose` with a zero of the C++ type for a PTX integer type of 16 bits or more.
template <typename Choose>
auto for_integer(const Decoder& in, Type type, Choose choose) {
  const uint8_t bits = bits_of(type);
  if (!ptx::is_integer(type) || bits < 16 || type == Type::b128) in.refuse("its type is not supported");
  if (ptx::is_signed(type)) {
    return bits == 16 ? choose(int16_t{}) : bits == 32 ? choose(int32_t{}) : choose(int64_t{});
  }
  return bits == 16 ? choose(uint16_t{}) : bits == 32 ? choose(uint32_t{}) : choose(uint64_t{});
}

/// Runs the op's lane handler: once if every source is uniform, and otherwise for all lanes.
const Op* run_lanewise(Context& context, const Op& op);

/// A compact value whose base is extended from an integer type, and whose lanes all lie in that type's
/// range; kOwnLanes if some lane wraps round.
inline Value as_exact(Value value, Type type) {
  const unsigned bits = type == Type::s32 || type == Type::u32 ? 32 : bits_of(type);
  if (!value.is_compact() || bits == 64) return value;
  const bool is_signed = ptx::is_signed(type);
  const int64_t base =
      is_signed ? sign_extend(value.base, bits) : static_cast<int64_t>(low_bits(value.base, bits));
  if (!value.is_uniform()) {
    const int64_t minimum = is_signed ? -(int64_t{1} << (bits - 1)) : 0;
    const bool fits = base + value.pattern->lowest >= minimum &&
                      base + value.pattern->highest - minimum < int64_t{1} << bits;
    if (!fits) return {0, &kOwnLanes};
  }
  return {static_cast<uint64_t>(base), value.pattern};
}

/// The result is assumed not to be a pointer, and to be worth keeping compact.
IrOp& emit_lanewise(Emitter& out, LaneHandler handler, Operand result, std::vector<Operand> sources);

/// As emit_lanewise, into a new temporary.
Operand emit_temporary(Emitter& out, LaneHandler handler, uint8_t bits, std::vector<Operand> sources);

void emit_move(Emitter& out, Operand result, Operand source);
/// Replaces the op with a copy of `source` to its one result, which counts as no instruction.
void turn_into_move(IrOp& op, Operand source);
Operand emit_copy(Emitter& out, Operand source);

/// `a * b + c` in the result's width.
IrOp& emit_multiply_add(Emitter& out, Operand result, Operand a, Operand b, Operand c);
void emit_add(Emitter& out, Operand result, Operand a, Operand b);
Operand emit_add(Emitter& out, Operand a, Operand b);
void emit_subtract(Emitter& out, Operand result, Operand a, Operand b);

/// Extends an integer of that type, by its sign or with zeros, to 64 bits.
void emit_extend(Emitter& out, Operand result, Operand source, Type type);
Operand emit_shift_down(Emitter& out, Operand source, uint64_t bits);

/// Lays the parts, each `bits` wide, side by side from the lowest bit.
void emit_pack(Emitter& out, Operand result, std::span<const Operand> parts, uint8_t bits);

void emit_predicate_logic(Emitter& out, Logic logic, Operand result, Operand a, Operand b);

}  // namespace warpglass::sim
