#include <algorithm>
#include <bit>

#include "core/sim/instructions/arithmetic.h"

namespace warpglass::sim {
namespace {

using U32 = uint32_t;
using U64 = uint64_t;

/// The lowest `count` bits set, for any count.
constexpr U64 ones(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

void decode_logic(Decoder& in) {
  const Type type = in.type();
  const Operand a = in.source(1, type);
  const Operand all = in.source({.kind = ptx::Operand::Kind::integer, .value = -1}, type);
  const Operand b = in.is("not") ? all : in.source(2, type);
  const Logic logic = in.is("and")  ? Logic::conjunction
                      : in.is("or") ? Logic::disjunction
                                    : Logic::difference;
  if (type == Type::pred) return emit_predicate_logic(in.out, logic, in.result(type), a, b);
  const LaneHandler handler = logic == Logic::conjunction   ? lanewise_widest<U64, U64>(std::bit_and{})
                              : logic == Logic::disjunction ? lanewise_widest<U64, U64>(std::bit_or{})
                                                            : lanewise_widest<U64, U64>(std::bit_xor{});
  IrOp& op = emit_lanewise(in.out, handler, in.result(), {a, b});
  op.carries = Carries::any;
  op.affine = in.is("and") ? Affine::bit_and : in.is("or") ? Affine::bit_or : Affine::bit_xor;
}

// A shift to the left is a multiplication, which keeps a compact register compact.
void decode_shift_left(Decoder& in) {
  const Operand amount = in.source(2, Type::u32);
  constexpr auto kPower = [](U32 by) { return ones(by) + 1; };
  const Operand factor = in.operand(2).kind == ptx::Operand::Kind::integer
                             ? in.out.constant(kPower(static_cast<U32>(in.operand(2).value)))
                             : emit_temporary(in.out, lanewise<U32>(kPower), 64, {amount});
  emit_multiply_add(in.out, in.result(), in.source(1, in.type()), factor, in.out.constant(0));
}

template <typename T>
T shift_right(T value, U32 by) {
  constexpr U32 kBits = 8 * sizeof(T);
  const T shifted = value >> std::min(by, kBits - 1);
  return std::is_signed_v<T> || by < kBits ? shifted : 0;
}

template <typename T>
U64 extract_field(T value, U32 position, U32 length) {
  constexpr U32 kBits = 8 * sizeof(T);
  length &= 0xFF;
  if (length == 0) return 0;
  const auto shifted = static_cast<U64>(shift_right(value, position & 0xFF));
  const U32 kept = std::min(length, kBits);
  return std::is_signed_v<T> ? sign_extend(shifted, kept) : low_bits(shifted, kept);
}

U64 insert_field(U64 field, U64 into, U32 position, U32 length) {
  position &= 0xFF;
  if (position >= 64) return into;
  const U64 mask = ones(length & 0xFF) << position;
  return (into & ~mask) | (field << position & mask);
}

template <typename T>
U32 find_top_bit(T value, bool as_shift) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto magnitude = static_cast<Unsigned>(std::cmp_less(value, 0) ? ~value : value);
  if (magnitude == 0) return ~U32{0};
  return as_shift ? std::countl_zero(magnitude) : std::bit_width(magnitude) - 1;
}

U64 reverse_bits(U64 value, U32 bits) {
  U64 reversed = 0;
  for (U32 bit = 0; bit < bits; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

U32 find_nth_set(U32 mask, U32 base, int32_t offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~U32{0};
  int64_t left = offset > 0 ? offset : -int64_t{offset};
  for (U32 bit = base; bit < 32; bit += offset > 0 ? 1 : -1) {
    if ((mask >> bit & 1) != 0 && --left == 0) return bit;
  }
  return ~U32{0};
}

U32 look_up_table(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for_each_bit(table & 0xFF, [&](U32 row) {
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  });
  return result;
}

U32 permute_bytes(U32 low, U32 high, U32 selector, U32 mode) {
  // Each named mode is four selectors, chosen by the lowest two bits.
  static constexpr std::array<std::array<uint16_t, 4>, 6> kNamed{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                  {0x5670, 0x6701, 0x7012, 0x0123},
                                                                  {0x0000, 0x1111, 0x2222, 0x3333},
                                                                  {0x3210, 0x3211, 0x3222, 0x3333},
                                                                  {0x0000, 0x1110, 0x2210, 0x3210},
                                                                  {0x1010, 0x3232, 0x1010, 0x3232}}};
  if (mode < kNamed.size()) selector = kNamed[mode][selector & 3];
  const U64 bytes = U64{high} << 32 | low;
  U32 result = 0;
  for (U32 position = 0; position < 4; ++position, selector >>= 4) {
    const auto byte = static_cast<uint8_t>(bytes >> 8 * (selector & 7));
    result |= ((selector & 8) == 0 ? byte : byte >= 0x80 ? 0xFFU : 0U) << 8 * position;
  }
  return result;
}

/// A handler, the number of operands that it reads, and an optional constant to pass after them.
struct BitsChoice {
  LaneHandler handler = nullptr;
  size_t sources = 0;
  std::optional<U64> setting;
};

bool clamps(Decoder& in) { return in.take_one_of({"wrap", "clamp"}) == 1U; }

BitsChoice choose_for_any_width(Decoder& in, Type type) {
  const U32 bits = bits_of(type);
  if (in.is("shr")) {
    return {for_integer(in, type,
                        []<typename T>(T) {
                          return lanewise_widest<T, U32>([](T a, U32 by) { return shift_right(a, by); });
                        }),
            2};
  }
  if (in.is("bfe")) {
    return {for_integer(in, type,
                        []<typename T>(T) {
                          return lanewise<T, U32, U32>(
                              [](T a, U32 at, U32 length) { return extract_field(a, at, length); });
                        }),
            3};
  }
  if (in.is("bfind")) {
    return {
        for_integer(in, type,
                    []<typename T>(T) {
                      return lanewise<T, bool>([](T a, bool as_shift) { return find_top_bit(a, as_shift); });
                    }),
        1, in.take("shiftamt")};
  }
  if (in.is("bfi")) {
    return {lanewise<U64, U64, U32, U32>(
                [](U64 a, U64 b, U32 at, U32 length) { return insert_field(a, b, at, length); }),
            4};
  }
  if (in.is("cnot"))
    return {lanewise<U64, U32>([](U64 a, U32 width) { return low_bits(a, width) == 0; }), 1, bits};
  if (in.is("popc"))
    return {lanewise<U64, U32>([](U64 a, U32 width) { return std::popcount(low_bits(a, width)); }), 1, bits};
  if (in.is("clz"))
    return {lanewise<U64, U32>([](U64 a, U32 width) { return width - std::bit_width(low_bits(a, width)); }),
            1, bits};
  if (in.is("brev"))
    return {lanewise<U64, U32>([](U64 a, U32 width) { return reverse_bits(a, width); }), 1, bits};
  return {};
}

BitsChoice choose_for_32_bits(Decoder& in, Type type) {
  if (in.is("lop3")) {
    return {lanewise<U32, U32, U32, U32>(
                [](U32 a, U32 b, U32 c, U32 table) { return look_up_table(a, b, c, table); }),
            4};
  }
  if (in.is("fns")) {
    return {lanewise<U32, U32, int32_t>(
                [](U32 mask, U32 base, int32_t n) { return find_nth_set(mask, base, n); }),
            3};
  }
  if (in.is("prmt")) {
    return {lanewise<U32, U32, U32, U32>(
                [](U32 a, U32 b, U32 c, U32 mode) { return permute_bytes(a, b, c, mode); }),
            3, in.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}).value_or(~U32{0})};
  }
  if (in.is("shf")) {
    const LaneHandler left = lanewise<U32, U32, U32, bool>([](U32 low, U64 high, U32 by, bool clamp) {
      return (high << 32 | low) << (clamp ? std::min(by, 32U) : by % 32) >> 32;
    });
    const LaneHandler right = lanewise<U32, U32, U32, bool>([](U32 low, U64 high, U32 by, bool clamp) {
      return (high << 32 | low) >> (clamp ? std::min(by, 32U) : by % 32);
    });
    return {in.take_one_of({"l", "r"}) == 0U ? left : right, 3, clamps(in)};
  }
  if (in.is("bmsk")) {
    return {lanewise<U32, U32, bool>([](U32 at, U32 length, bool clamp) {
              return clamp ? ones(length) << std::min(at, 32U) : ones(length % 32) << at % 32;
            }),
            2, clamps(in)};
  }
  if (in.is("szext")) {
    return {for_integer(in, type,
                        []<typename T>(T) {
                          return lanewise<T, U32, bool>([](T a, U32 length, bool clamp) {
                            return extract_field(a, 0, clamp ? std::min(length, 32U) : length % 32);
                          });
                        }),
            2, clamps(in)};
  }
  return {};
}

}  // namespace

std::optional<Pipe> decode_bits(Decoder& in) {
  if (!in.has_type() || (!ptx::is_integer(in.type()) && in.type() != Type::pred)) return std::nullopt;
  if (in.is("and") || in.is("or") || in.is("xor") || in.is("not")) {
    decode_logic(in);
    return Pipe::integer;
  }
  if (in.is("shl")) {
    decode_shift_left(in);
    return Pipe::integer;
  }
  const Type type = in.type();
  BitsChoice choice = choose_for_any_width(in, type);
  if (choice.handler == nullptr) choice = choose_for_32_bits(in, type);
  if (choice.handler == nullptr) return std::nullopt;
  auto sources = in.sources(choice.sources, type);
  if (choice.setting) sources.push_back(in.out.constant(*choice.setting));
  IrOp& op = emit_lanewise(in.out, choice.handler, in.result(), sources);
  if (in.is("bfi") || in.is("lop3")) op.carries = Carries::any;
  if (in.is("shr")) op.affine = Affine::shift_right;
  op.type = type;
  return Pipe::integer;
}

}  // namespace warpglass::sim
