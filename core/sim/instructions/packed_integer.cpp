#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/sim/instructions/arithmetic.h"

// Arithmetic on the bytes or halves of a 32-bit register: the SIMD video instructions in their default
// order of elements, the 16x2 types, and cvt.pack.
namespace warpglass::sim {
namespace {

struct alignas(8) Packed {
  enum Operation : uint8_t { add, sub, avrg, absdiff, min, max, set };

  uint8_t operation = add;
  uint8_t outcomes = 0;  ///< For `set`: whether it holds for less, equal and greater, from the lowest bit.
  uint8_t bits = 8;
  std::array<bool, 3> is_signed{};  ///< The result, then the two sources.
  bool saturates = false;
  bool accumulates = false;  ///< The elements are added to the third source.
};

int64_t saturated(int64_t value, unsigned bits, bool is_signed) {
  const int64_t minimum = is_signed ? -(int64_t{1} << (bits - 1)) : 0;
  return std::clamp(value, minimum, minimum + (int64_t{1} << bits) - 1);
}

int64_t combine(int64_t a, int64_t b, const Packed& how) {
  switch (how.operation) {
    case Packed::add: return a + b;
    case Packed::sub: return a - b;
    case Packed::avrg: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case Packed::absdiff: return std::abs(a - b);
    case Packed::min: return std::min(a, b);
    case Packed::max: return std::max(a, b);
    default: return how.outcomes >> (a < b ? 0 : a == b ? 1 : 2) & 1;
  }
}

uint64_t combine_elements(uint32_t a, uint32_t b, uint32_t c, const Packed& how) {
  uint64_t result = how.accumulates ? c : 0;
  for (unsigned at = 0; at < 32; at += how.bits) {
    const auto element = [&](uint32_t from, bool is_signed) {
      return is_signed ? sign_extend(from >> at, how.bits)
                       : static_cast<int64_t>(low_bits(from >> at, how.bits));
    };
    int64_t value = combine(element(a, how.is_signed[1]), element(b, how.is_signed[2]), how);
    if (how.saturates) value = saturated(value, how.bits, how.is_signed[0]);
    result += how.accumulates ? value : low_bits(value, how.bits) << at;
  }
  return result;
}

void emit_packed(Emitter& out, Operand result, std::vector<Operand> sources, const Packed& how) {
  const LaneHandler handler = lanewise<uint32_t, uint32_t, uint32_t, uint64_t>(
      [](uint32_t a, uint32_t b, uint32_t c, uint64_t packed) {
        return combine_elements(a, b, c, std::bit_cast<Packed>(packed));
      });
  sources.resize(3, out.constant(0));
  sources.push_back(out.constant(std::bit_cast<uint64_t>(how)));
  emit_lanewise(out, handler, result, std::move(sources));
}

bool decode_video(Decoder& in) {
  constexpr std::array<std::string_view, 7> kNames{"vadd", "vsub", "vavrg", "vabsdiff",
                                                   "vmin", "vmax", "vset"};
  const std::string_view opcode = in.instruction.opcode;
  const auto* name = std::ranges::find(kNames, opcode.substr(0, opcode.size() - 1));
  if (name == kNames.end() || (!opcode.ends_with('2') && !opcode.ends_with('4'))) return false;
  Packed how{.operation = static_cast<uint8_t>(name - kNames.begin()),
             .bits = static_cast<uint8_t>(opcode.ends_with('2') ? 16 : 8),
             .saturates = in.take("sat"),
             .accumulates = in.take("add")};
  const size_t first_typed = how.operation == Packed::set ? 1 : 0;
  for (size_t i = first_typed; i < 3; ++i) how.is_signed[i] = ptx::is_signed(in.type(i - first_typed));
  if (how.operation == Packed::set) {
    const auto comparison = in.take_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
    if (!comparison) in.refuse("it names no comparison");
    how.outcomes = *comparison + 1;
  }
  emit_packed(in.out, in.result(), in.sources(3, Type::b32), how);
  return true;
}

bool decode_pair(Decoder& in) {
  if (!in.has_type() || (in.type() != Type::u16x2 && in.type() != Type::s16x2)) return false;
  if (!in.is("add") && !in.is("min") && !in.is("max")) return false;
  const bool is_signed = in.type() == Type::s16x2;
  // .relu is saturation to the unsigned range.
  const bool rectifies = is_signed && !in.is("add") && in.take("relu");
  emit_packed(in.out, in.result(), in.sources(2, Type::b32),
              {.operation = in.is("add")   ? Packed::add
                            : in.is("min") ? Packed::min
                                           : Packed::max,
               .bits = 16,
               .is_signed = {false, is_signed, is_signed},
               .saturates = rectifies});
  return true;
}

bool decode_saturating_pack(Decoder& in) {
  if (!in.is("cvt") || !in.take("pack")) return false;
  const uint8_t bits = bits_of(in.type());
  if (!in.take("sat") || !ptx::is_integer(in.type()) || bits > 16) in.refuse("its types are not supported");
  const LaneHandler handler =
      lanewise<int32_t, int32_t, uint64_t, Type>([](int32_t high, int32_t low, uint64_t rest, Type type) {
        const unsigned width = bits_of(type);
        const auto narrow = [&](int32_t value) {
          return low_bits(saturated(value, width, ptx::is_signed(type)), width);
        };
        return (rest << width | narrow(high)) << width | narrow(low);
      });
  auto sources = in.sources(bits == 16 ? 2 : 3, Type::b32);
  sources.resize(3, in.out.constant(0));
  sources.push_back(in.out.constant(static_cast<uint64_t>(in.type())));
  emit_lanewise(in.out, handler, in.result(), sources);
  return true;
}

}  // namespace

std::optional<Pipe> decode_packed_integer(Decoder& in) {
  if (decode_video(in) || decode_pair(in) || decode_saturating_pack(in)) return Pipe::integer;
  return std::nullopt;
}

}  // namespace warpglass::sim
