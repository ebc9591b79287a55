#include <algorithm>
#include <limits>

#include "core/sim/instructions/arithmetic.h"

namespace warpglass::sim {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

template <typename T>
T high_product(T a, T b) {
  using Product = std::conditional_t<sizeof(T) < 8, uint64_t, UnsignedWide>;
  return static_cast<T>(static_cast<Product>(a) * static_cast<Product>(b) >> 8 * sizeof(T));
}

int32_t saturate(int64_t value) {
  return static_cast<int32_t>(std::clamp<int64_t>(value, INT32_MIN, INT32_MAX));
}

Operand carry_flag(Decoder& in) {
  auto& carry = in.out.current->carry;
  if (!carry) carry = in.out.new_register(32, false);
  return *carry;
}

/// The forms that read or write the carry flag. A subtraction is `a + ~b + carry`, so the flag is clear after
/// a borrow. The ISA reads the other way, but nvcc's 128-bit division follows sub.cc with addc and needs
/// this.
void emit_with_carry(Decoder& in, bool subtracts, Operand a, Operand b, bool reads, bool writes) {
  Emitter& out = in.out;
  const Operand carry = reads ? emit_copy(out, carry_flag(in)) : out.constant(subtracts ? 1 : 0);
  if (subtracts) b = emit_temporary(out, lanewise<uint64_t>(std::bit_not{}), 64, {b});
  const Operand sum = out.temporary(bits_of(in.type()));
  emit_add(out, sum, a, emit_add(out, b, carry));
  if (writes) {
    const LaneHandler carries = lanewise<uint64_t, uint64_t, uint32_t, uint32_t>(
        [](uint64_t x, uint64_t y, uint32_t c, uint32_t bits) {
          return static_cast<uint32_t>((Wide{low_bits(x, bits)} + low_bits(y, bits) + c) >> bits);
        });
    emit_lanewise(out, carries, carry_flag(in), {a, b, carry, out.constant(sum.bits)});
  }
  emit_move(out, in.result(), sum);
}

/// The addition that ends add, sub and mad in all their forms.
void emit_sum(Decoder& in, bool subtracts, Operand a, Operand b) {
  const bool reads_carry = in.instruction.opcode.ends_with('c');
  const bool writes_carry = in.take("cc");
  if (reads_carry || writes_carry) return emit_with_carry(in, subtracts, a, b, reads_carry, writes_carry);
  if (in.type() == Type::s32 && in.take("sat")) {
    const LaneHandler sum = lanewise<int32_t, int32_t>([](int64_t x, int64_t y) { return saturate(x + y); });
    const LaneHandler difference =
        lanewise<int32_t, int32_t>([](int64_t x, int64_t y) { return saturate(x - y); });
    emit_lanewise(in.out, subtracts ? difference : sum, in.result(), {a, b});
    return;
  }
  subtracts ? emit_subtract(in.out, in.result(), a, b) : emit_add(in.out, in.result(), a, b);
}

Operand widened(Decoder& in, Operand source, Type type) {
  const Operand wide = in.out.temporary(64);
  emit_extend(in.out, wide, source, type);
  return wide;
}

LaneHandler product_of_24_bits(Type type, bool high) {
  constexpr auto kSigned = [](uint64_t a, uint64_t b) { return sign_extend(a, 24) * sign_extend(b, 24); };
  constexpr auto kUnsigned = [](uint64_t a, uint64_t b) { return low_bits(a, 24) * low_bits(b, 24); };
  if (ptx::is_signed(type)) {
    return high ? lanewise<uint64_t, uint64_t>(
                      [](uint64_t a, uint64_t b) { return decltype(kSigned){}(a, b) >> 16; })
                : lanewise<uint64_t, uint64_t>(kSigned);
  }
  return high ? lanewise<uint64_t, uint64_t>(
                    [](uint64_t a, uint64_t b) { return decltype(kUnsigned){}(a, b) >> 16; })
              : lanewise<uint64_t, uint64_t>(kUnsigned);
}

void decode_product(Decoder& in) {
  enum Half : uint8_t { low, high, wide };
  Emitter& out = in.out;
  const Type type = in.type();
  const auto half = in.take_one_of({"lo", "hi", "wide"}).value_or(low);
  const bool adds = in.instruction.opcode.starts_with("mad");
  const bool has_24_bits = in.instruction.opcode.ends_with("24");
  Operand a = in.source(1, type);
  Operand b = in.source(2, type);
  if (half == wide) {
    a = widened(in, a, type);
    b = widened(in, b, type);
  }
  const Operand addend = adds ? in.source(3, type) : out.constant(0);
  if (half != high && !has_24_bits && !in.is("madc") && !in.instruction.has("cc")) {
    emit_multiply_add(out, in.result(), a, b, addend);
    return;
  }
  LaneHandler product = lanewise<uint64_t, uint64_t>(std::multiplies{});
  if (has_24_bits) {
    product = product_of_24_bits(type, half == high);
  } else if (half == high) {
    product = for_integer(
        in, type, []<typename T>(T) { return lanewise<T, T>([](T x, T y) { return high_product(x, y); }); });
  }
  emit_sum(in, false, emit_temporary(out, product, bits_of(type), {a, b}), addend);
}

// Division by zero gives all ones on the GPU, and overflow wraps; neither may trap here.
template <typename T>
T quotient(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? static_cast<T>(0 - static_cast<uint64_t>(a))
                                                        : a / b;
}

template <typename T>
T remainder(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  return std::is_signed_v<T> && b == static_cast<T>(-1) ? 0 : a % b;
}

LaneHandler plain_handler(const Decoder& in, Type type) {
  return for_integer(in, type, [&]<typename T>(T) {
    if (in.is("div")) return lanewise<T, T>([](T a, T b) { return quotient(a, b); });
    if (in.is("rem")) return lanewise<T, T>([](T a, T b) { return remainder(a, b); });
    if (in.is("min")) return lanewise_widest<T, T>([](T a, T b) { return std::min(a, b); });
    if (in.is("max") || in.is("abs")) return lanewise_widest<T, T>([](T a, T b) { return std::max(a, b); });
    return lanewise<T, T, uint64_t>([](T a, T b, uint64_t c) {
      return c + static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    });
  });
}

void decode_plain(Decoder& in) {
  const Type type = in.type();
  const LaneHandler handler = plain_handler(in, type);
  if (in.is("abs")) {
    const Operand source = in.source(1, type);
    const Operand negated = in.out.temporary(bits_of(type));
    emit_subtract(in.out, negated, in.out.constant(0), source);
    IrOp& op = emit_lanewise(in.out, handler, in.result(), {source, negated});
    op.type = type;
    op.affine = Affine::maximum;
  } else if (type == Type::s32 && in.take("relu")) {
    const Operand chosen = emit_temporary(in.out, handler, 32, in.sources(2, type));
    emit_lanewise(in.out, lanewise<int32_t>([](int32_t a) { return std::max(a, 0); }), in.result(), {chosen});
  } else {
    IrOp& op = emit_lanewise(in.out, handler, in.result(), in.sources(in.is("sad") ? 3 : 2, type));
    if (in.is("min") || in.is("max")) op.carries = Carries::any;
    op.type = type;
    op.affine = in.is("min")   ? Affine::minimum
                : in.is("max") ? Affine::maximum
                : in.is("div") ? Affine::quotient
                : in.is("rem") ? Affine::remainder
                               : Affine::none;
  }
}

/// dp4a and dp2a: `a` holds four bytes or two halves, and `b` holds bytes.
void decode_dot_product(Decoder& in) {
  enum Form : uint8_t { a_signed = 1, b_signed = 2, halves = 4, upper_bytes = 8 };
  uint32_t form = (ptx::is_signed(in.type(0)) ? a_signed : 0) | (ptx::is_signed(in.type(1)) ? b_signed : 0);
  if (in.is("dp2a")) form |= halves | (in.take_one_of({"lo", "hi"}) == 1U ? upper_bytes : 0);
  const LaneHandler handler = lanewise<uint32_t, uint32_t, uint32_t, uint32_t>(
      [](uint32_t a, uint32_t b, uint32_t sum, uint32_t how) {
        const unsigned a_bits = (how & halves) != 0 ? 16 : 8;
        b >>= (how & upper_bytes) != 0 ? 16 : 0;
        for (unsigned done = 0; done < 32; done += a_bits, a >>= a_bits, b >>= 8) {
          const uint64_t x = (how & a_signed) != 0 ? sign_extend(a, a_bits) : low_bits(a, a_bits);
          sum += x * ((how & b_signed) != 0 ? sign_extend(b, 8) : low_bits(b, 8));
        }
        return sum;
      });
  auto sources = in.sources(3, Type::b32);
  sources.push_back(in.out.constant(form));
  emit_lanewise(in.out, handler, in.result(), sources);
}

}  // namespace

std::optional<Pipe> decode_integer(Decoder& in) {
  if (!in.has_type() || !ptx::is_integer(in.type()) || in.type() == Type::b128) return std::nullopt;
  const Type type = in.type();
  if (in.is("add") || in.is("addc") || in.is("sub") || in.is("subc")) {
    const auto sources = in.sources(2, type);
    emit_sum(in, in.instruction.opcode.starts_with("sub"), sources[0], sources[1]);
  } else if (in.is("mul") || in.is("mad") || in.is("madc") || in.is("mul24") || in.is("mad24")) {
    decode_product(in);
  } else if (in.is("neg")) {
    emit_subtract(in.out, in.result(), in.out.constant(0), in.source(1, type));
  } else if (in.is("div") || in.is("rem") || in.is("min") || in.is("max") || in.is("abs") || in.is("sad")) {
    decode_plain(in);
  } else if (in.is("dp4a") || in.is("dp2a")) {
    decode_dot_product(in);
  } else {
    return std::nullopt;
  }
  return Pipe::integer;
}

}  // namespace warpglass::sim
