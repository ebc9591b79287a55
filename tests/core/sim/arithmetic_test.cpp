// Instructions against the host's arithmetic, on seeded random operands and on the edges of their ranges.

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using U32 = uint32_t;
using U64 = uint64_t;
using S32 = int32_t;
using S64 = int64_t;
__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;
using Formula = U64 (*)(U64 a, U64 b, U64 c);
using Draw = U64 (*)(std::mt19937_64&);

U64 any_bits(std::mt19937_64& random) {
  constexpr std::array<U64, 10> kEdges{0,          1,          31,         32,           64,
                                       0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, U64{1} << 63, ~U64{0}};
  return random() % 3 == 0 ? kEdges[random() % kEdges.size()] : random() >> random() % 64;
}

float f32(U64 bits) { return std::bit_cast<float>(static_cast<U32>(bits)); }
double f64(U64 bits) { return std::bit_cast<double>(bits); }
U64 bits(float value) { return std::bit_cast<U32>(value); }
U64 bits(double value) { return std::bit_cast<U64>(value); }

double any_real(std::mt19937_64& random) {
  return std::ldexp(static_cast<double>(static_cast<S64>(random() | 1)),
                    static_cast<int>(random() % 50) - 80);
}
U64 any_f32(std::mt19937_64& random) { return bits(static_cast<float>(any_real(random))); }
U64 any_f64(std::mt19937_64& random) { return bits(any_real(random)); }

/// Operands are in %d1 to %d3, with their low parts in %r and %h. The result goes to the 0 of one of them.
std::string around(const std::string& instruction) {
  std::string body = "mov.b64 %d0, 0; mov.b32 %r0, 0; mov.b16 %h0, 0; setp.ne.u32 %p0, 0, 0;\n";
  for (const std::string n : {"1", "2", "3"}) {
    body.append("cvt.u32.u64 %r")
        .append(n)
        .append(", %d")
        .append(n)
        .append("; cvt.u16.u64 %h")
        .append(n)
        .append(", %d")
        .append(n)
        .append(";\n");
  }
  return body + instruction + R"(;
    cvt.u64.u32 %d4, %r0; cvt.u64.u16 %d5, %h0; selp.u64 %d6, 1, 0, %p0;
    or.b64 %d0, %d0, %d4; or.b64 %d0, %d0, %d5; or.b64 %d0, %d0, %d6; st.global.u64 [%own], %d0;)";
}

const std::string kLoadOperands =
    "mad.wide.u32 %d7, %id, 24, %in; ld.global.u64 %d1, [%d7]; ld.global.u64 %d2, [%d7+8]; ld.global.u64 "
    "%d3, [%d7+16];";
const device::Settings kSmallDevice{{"l2.sets", "16"}, {"l2.ways", "4"}, {"sm_count", "1"}};

void expect_on_loaded(const std::string& instruction, Formula formula, Draw draw) {
  std::mt19937_64 random(6);
  const auto in = table(3 * 512, [&](U32) { return draw(random); });
  const auto out =
      run({.body = kLoadOperands + around(instruction), .threads = 512, .in = in, .settings = kSmallDevice})
          .out;
  for (size_t i = 0; i < 512; ++i) {
    ASSERT_EQ(out.at(i), formula(in[3 * i], in[3 * i + 1], in[3 * i + 2]))
        << instruction << std::hex << " of " << in[3 * i] << ", " << in[3 * i + 1] << ", " << in[3 * i + 2];
  }
}

/// Each warp loads uniform bases and steps, which puts its operands on the executor's compact path.
void expect_on_compact(const std::string& instruction, Formula formula) {
  std::mt19937_64 random(7);
  const auto in =
      table(6 * 64, [&](U32 i) { return i % 2 == 0 ? any_bits(random) : random() % 2 * (random() % 9 - 4); });
  std::string body =
      "shr.u32 %r4, %id, 5; mad.wide.u32 %d7, %r4, 48, %in; mov.u32 %r4, %laneid; cvt.u64.u32 %d8, %r4;";
  for (const std::string n : {"1", "2", "3"}) {
    body.append("ld.global.v2.u64 {%d9, %d10}, [%d7]; add.u64 %d7, %d7, 16; mad.lo.u64 %d")
        .append(n)
        .append(", %d8, %d10, %d9;");
  }
  const auto out = run({.body = body + around(instruction),
                        .blocks = 2,
                        .threads = 1024,
                        .in = in,
                        .settings = kSmallDevice})
                       .out;
  for (size_t i = 0; i < 2048; ++i) {
    const auto operand = [&](size_t n) {
      return in[i / 32 * 6 + 2 * n] + i % 32 * in[i / 32 * 6 + 2 * n + 1];
    };
    ASSERT_EQ(out.at(i), formula(operand(0), operand(1), operand(2)))
        << instruction << std::hex << " of " << operand(0) << ", " << operand(1);
  }
}

void expect_integer(const std::string& instruction, Formula formula) {
  expect_on_loaded(instruction, formula, any_bits);
  expect_on_compact(instruction, formula);
}

U64 result_of(const std::string& instruction, U64 a, U64 b = 0, U64 c = 0) {
  return run({.body = kLoadOperands + around(instruction),
              .threads = 1,
              .in = {a, b, c},
              .settings = kSmallDevice})
      .out.at(0);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORMULA(expression) \
  []([[maybe_unused]] U64 a, [[maybe_unused]] U64 b, [[maybe_unused]] U64 c) -> U64 { return expression; }
// NOLINTEND(bugprone-macro-parentheses)

TEST(Integers, PackedOnesAreWorkedElementByElement) {
  EXPECT_EQ(result_of("vadd4.u32.u32.u32.sat %r0, %r1, %r2, %r3", 0x80FF0510, 0x7F020A08), 0xFFFF0F18U);
  EXPECT_EQ(result_of("vabsdiff4.u32.u32.u32.add %r0, %r1, %r2, %r3", 0x80FF0510, 0x7F020A08, 3), 270U);
  EXPECT_EQ(result_of("vavrg2.s32.s32.s32 %r0, %r1, %r2, %r3", 0xFFFD0003, 0), 0xFFFE0002U);
  EXPECT_EQ(result_of("vset4.s32.s32.le %r0, %r1, %r2, %r3", 0x80050510, 0x7F050A08), 0x01010100U);
  EXPECT_EQ(result_of("add.u16x2 %r0, %r1, %r2", 0x0001FFFF, 0x00010002), 0x00020001U);
  EXPECT_EQ(result_of("min.relu.s16x2 %r0, %r1, %r2", 0xFFFF0009, 0x00010002), 2U);
  EXPECT_EQ(result_of("cvt.pack.sat.u8.s32.b32 %r0, %r1, %r2, %r3", 300, 0xFFFFFFFF, 0x1234), 0x1234FF00U);
  EXPECT_EQ(result_of("cvt.pack.sat.s16.s32 %r0, %r1, %r2", 70000, 0xFFFFFFFF), 0x7FFFFFFFU);
}

TEST(Integers, ASubtractionLeavesTheCarrySetUnlessItBorrows) {
  expect_integer("sub.cc.u32 %r5, %r1, %r2; addc.u32 %r0, 0, 0", FORMULA(U32(a) >= U32(b)));
}

TEST(Floats, AnExtremeOfMagnitudesTakesTheProductOfTheSigns) {
  EXPECT_EQ(result_of("min.xorsign.abs.f32 %r0, %r1, %r2", bits(-7.0F), bits(3.0F)), bits(-3.0F));
  EXPECT_EQ(result_of("max.xorsign.abs.f32 %r0, %r1, %r2", bits(-7.0F), bits(-3.0F)), bits(7.0F));
}

TEST(Integers, AddAndMultiplyWrap) {
  expect_integer("add.s32 %r0, %r1, %r2", FORMULA(U32(a + b)));
  expect_integer("sub.u64 %d0, %d1, %d2", FORMULA(a - b));
  expect_integer("neg.s16 %h0, %h1", FORMULA(uint16_t(0 - a)));
  expect_integer("mad.lo.s32 %r0, %r1, %r2, %r3", FORMULA(U32(a * b + c)));
  expect_integer("mul.lo.u64 %d0, %d1, %d2", FORMULA(a * b));
  expect_integer("mul.wide.s32 %d0, %r1, %r2", FORMULA(S64{S32(a)} * S32(b)));
  expect_integer("mad.wide.u32 %d0, %r1, %r2, %d3", FORMULA(U64{U32(a)} * U32(b) + c));
  expect_integer("mul.wide.s16 %r0, %h1, %h2", FORMULA(U32(int16_t(a) * int16_t(b))));
  expect_integer("mul.hi.s32 %r0, %r1, %r2", FORMULA(U32(S64{S32(a)} * S32(b) >> 32)));
  expect_integer("mad.hi.u64 %d0, %d1, %d2, %d3", FORMULA(U64(U128{a} * b >> 64) + c));
  expect_integer("mul.hi.s64 %d0, %d1, %d2", FORMULA(U64(S128{S64(a)} * S64(b) >> 64)));
  expect_integer("mul24.lo.u32 %r0, %r1, %r2", FORMULA(U32((a & 0xFFFFFF) * (b & 0xFFFFFF))));
  expect_integer("add.sat.s32 %r0, %r1, %r2",
                 FORMULA(U32(std::clamp<S64>(S64{S32(a)} + S32(b), INT32_MIN, INT32_MAX))));
}

TEST(Integers, CarriesChain) {
  expect_integer("add.cc.u64 %d4, %d1, %d2; addc.u64 %d0, %d3, 5",
                 FORMULA(U64(((U128{c} << 64 | a) + (U128{5} << 64 | b)) >> 64)));
  expect_integer("sub.cc.u32 %r4, %r1, %r2; subc.u32 %r0, %r3, 5",
                 FORMULA(U32(c - 5 - (U32(a) < U32(b) ? 1 : 0))));
  expect_integer("mad.lo.cc.u32 %r4, %r1, %r2, %r3; madc.hi.u32 %r0, %r1, %r2, 0",
                 FORMULA((U64{U32(a)} * U32(b) + U32(c)) >> 32));
}

TEST(Integers, DivideAndCompare) {
  expect_integer("div.s32 %r0, %r1, %r2", FORMULA(S32(b) == 0 ? ~0U : U32(S64{S32(a)} / S32(b))));
  expect_integer("rem.u64 %d0, %d1, %d2", FORMULA(b == 0 ? ~U64{0} : a % b));
  expect_integer("min.s32 %r0, %r1, %r2", FORMULA(U32(std::min(S32(a), S32(b)))));
  expect_integer("max.u16 %h0, %h1, %h2", FORMULA(std::max(uint16_t(a), uint16_t(b))));
  expect_integer("abs.s32 %r0, %r1", FORMULA(U32(std::abs(S64{S32(a)}))));
  expect_integer("sad.s32 %r0, %r1, %r2, %r3", FORMULA(U32(c + std::abs(S64{S32(a)} - S32(b)))));
  expect_integer("setp.lt.s32 %p0, %r1, %r2", FORMULA(S32(a) < S32(b)));
  expect_integer("setp.hs.u32 %p0, %r1, %r2", FORMULA(U32(a) >= U32(b)));
  expect_integer("setp.le.s64 %p0, %d1, %d2", FORMULA(S64(a) <= S64(b)));
  expect_integer("setp.gt.u64 %p0, %d1, %d2", FORMULA(a > b));
  expect_integer("setp.ne.b16 %p0, %h1, %h2", FORMULA(uint16_t(a) != uint16_t(b)));
  expect_integer("setp.eq.u64 %p1, %d3, 0; setp.lt.or.u32 %p2|%p0, %r1, %r2, !%p1",
                 FORMULA(U32(a) >= U32(b) || c != 0));
  expect_integer("set.eq.u32.s32 %r0, %r1, %r2", FORMULA(U32(a) == U32(b) ? ~0U : 0));
  expect_integer("slct.b64.s32 %d0, %d1, %d2, %r3", FORMULA(S32(c) >= 0 ? a : b));
}

TEST(Bits, ShiftAndCount) {
  expect_integer("shl.b32 %r0, %r1, %r2", FORMULA(U32(b) > 31 ? 0 : U32(a << U32(b))));
  expect_integer("shl.b64 %d0, %d1, 33", FORMULA(a << 33));
  expect_integer("shr.s32 %r0, %r1, %r2", FORMULA(U32(S32(a) >> std::min(U32(b), 31U))));
  expect_integer("shr.u64 %d0, %d1, %r2", FORMULA(U32(b) > 63 ? 0 : a >> U32(b)));
  expect_integer("shf.l.wrap.b32 %r0, %r1, %r1, %r2", FORMULA(std::rotl(U32(a), int(b % 32))));
  expect_integer("not.b32 %r4, %r1; and.b32 %r4, %r4, %r2; xor.b32 %r0, %r4, %r3",
                 FORMULA(U32((~a & b) ^ c)));
  expect_integer("lop3.b32 %r0, %r1, %r2, %r3, 0xCA", FORMULA(U32((a & b) | (~a & c))));
  expect_integer("popc.b64 %r0, %d1", FORMULA(std::popcount(a)));
  expect_integer("clz.b32 %r0, %r1", FORMULA(std::countl_zero(U32(a))));
  expect_integer("bfind.u64 %r0, %d1", FORMULA(U32(std::bit_width(a) - 1)));
  expect_integer("brev.b32 %r4, %r1; clz.b32 %r0, %r4", FORMULA(std::countr_zero(U32(a))));
  expect_integer("bfe.s32 %r0, %r1, 8, 12", FORMULA(U32(S32(a << 12) >> 20)));
  expect_integer("bfi.b64 %d0, %d1, %d2, 32, 32", FORMULA(a << 32 | U32(b)));
  expect_integer("prmt.b32 %r0, %r1, %r2, 0x0123", FORMULA(__builtin_bswap32(U32(a))));
  expect_integer("mov.b64 {%r4, %r5}, %d1; mov.b64 %d0, {%r5, %r4}", FORMULA(std::rotl(a, 32)));
  EXPECT_EQ(result_of("dp4a.s32.u32 %r0, %r1, %r2, %r3", 0xFF020100, 0x80030507, 1000), 1000U + 5 + 6 - 128);
  EXPECT_EQ(result_of("fns.b32 %r0, %r1, 1, 2", 0b110101), 4U);
}

TEST(Conversions, BetweenIntegersExtendByTheSourcesSign) {
  expect_integer("cvt.s64.s32 %d0, %r1", FORMULA(S64{S32(a)}));
  expect_integer("cvt.u64.u32 %d0, %r1", FORMULA(U32(a)));
  expect_integer("cvt.s32.s8 %r0, %r1", FORMULA(U32(int8_t(a))));
  expect_integer("cvt.u8.s32 %r0, %r1", FORMULA(uint8_t(a)));
  expect_integer("cvt.sat.u8.s32 %r0, %r1", FORMULA(std::clamp(S32(a), 0, 255)));
}

/// The formula's result under one of the host's rounding modes.
template <int Mode>
U64 rounded(U64 a, U64 b, U64 c, Formula formula) {
  volatile Formula opaque = formula;
  std::fesetround(Mode);
  const U64 result = opaque(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

TEST(Conversions, ToAndFromFloatsRoundAsAsked) {
  expect_integer("cvt.rn.f32.s64 %r0, %d1", FORMULA(bits(float(S64(a)))));
  expect_integer("cvt.rn.f64.u64 %d0, %d1", FORMULA(bits(double(a))));
  expect_integer("cvt.rm.f32.s32 %r0, %r1",
                 [](U64 x, U64, U64) { return rounded<FE_DOWNWARD>(x, 0, 0, FORMULA(bits(float(S32(a))))); });
  expect_on_loaded(
      "cvt.rz.f32.f64 %r0, %d1",
      [](U64 x, U64, U64) { return rounded<FE_TOWARDZERO>(x, 0, 0, FORMULA(bits(float(f64(a))))); }, any_f64);
  expect_on_loaded("cvt.rzi.s32.f32 %r0, %r1",
                   FORMULA(U32(S32(std::clamp<double>(f32(a), INT32_MIN, INT32_MAX)))), any_f32);
  expect_on_loaded("cvt.rmi.f32.f32 %r0, %r1", FORMULA(bits(std::floor(f32(a)))), any_f32);
  expect_on_loaded("cvt.rni.s64.f64 %d0, %d1", FORMULA(std::llrint(f64(a))), any_f64);
  expect_on_loaded("cvt.sat.f32.f32 %r0, %r1", FORMULA(bits(std::clamp(f32(a), 0.F, 1.F))), any_f32);
  expect_on_loaded("cvt.rn.bf16.f32 %h0, %r1", FORMULA((a + 0x7FFF + (a >> 16 & 1)) >> 16), any_f32);
  expect_on_loaded("cvt.rna.tf32.f32 %r0, %r1", FORMULA((a + 0x1000) & ~0x1FFFU), any_f32);
  EXPECT_EQ(result_of("cvt.rzi.s32.f32 %r0, %r1", bits(NAN)), 0U);
}

TEST(Floats, MatchTheHost) {
  expect_on_loaded("add.f32 %r0, %r1, %r2", FORMULA(bits(f32(a) + f32(b))), any_f32);
  expect_on_loaded("fma.rn.f32 %r0, %r1, %r2, %r3", FORMULA(bits(std::fma(f32(a), f32(b), f32(c)))), any_f32);
  expect_on_loaded("div.rn.f64 %d0, %d1, %d2", FORMULA(bits(f64(a) / f64(b))), any_f64);
  expect_on_loaded(
      "mul.rp.f64 %d0, %d1, %d2",
      [](U64 x, U64 y, U64) { return rounded<FE_UPWARD>(x, y, 0, FORMULA(bits(f64(a) * f64(b)))); }, any_f64);
  expect_on_loaded("abs.f32 %r4, %r1; sqrt.rn.f32 %r0, %r4", FORMULA(bits(std::sqrt(std::abs(f32(a))))),
                   any_f32);
  expect_on_loaded("copysign.f32 %r0, %r1, %r2", FORMULA(bits(std::copysign(f32(b), f32(a)))), any_f32);
  expect_on_loaded("setp.ltu.f32 %p0, %r1, %r2", FORMULA(!(f32(a) >= f32(b))), any_bits);
  expect_on_loaded("testp.finite.f64 %p0, %d1", FORMULA(std::isfinite(f64(a))), any_bits);
  EXPECT_EQ(result_of("max.f32 %r0, %r1, %r2", bits(NAN), bits(2.F)), bits(2.F));
  EXPECT_EQ(result_of("min.f32 %r0, %r1, %r2", bits(0.F), bits(-0.F)), bits(-0.F));
  EXPECT_EQ(result_of("mul.ftz.f32 %r0, %r1, 0f3F000000", 0x00800000), 0U);
  EXPECT_EQ(result_of("ex2.approx.ftz.f32 %r0, %r1", bits(3.F)), bits(8.F));
}

TEST(Halves, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  using ptx::Type;
  for (const auto& [type, finite] :
       {std::pair{Type::f16, 0x7C00U}, {Type::bf16, 0x7F80U}, {Type::e5m2, 0x7CU}, {Type::e4m3, 0x7FU}}) {
    for (U64 code = 0; code + 1 < finite; ++code) {
      const double value = sim::decode_float(code, type);
      const double between = (value + sim::decode_float(code + 1, type)) / 2;
      ASSERT_EQ(sim::encode_float(value, type), code);
      ASSERT_EQ(sim::encode_float(between, type), code + code % 2);
      ASSERT_EQ(sim::encode_float(between, type, sim::Rounding::toward_zero), code);
    }
  }
  EXPECT_EQ(sim::decode_float(0x7BFF, Type::f16), 65504);
  EXPECT_EQ(sim::decode_float(1, Type::f16), 0x1p-24);
  EXPECT_EQ(sim::encode_float(65520, Type::f16), 0x7C00U);
  EXPECT_EQ(
      sim::decode_float(sim::encode_float(1e9, Type::e4m3, sim::Rounding::nearest_even, true), Type::e4m3),
      448);
}

TEST(Halves, PairsWorkElementByElement) {
  constexpr U64 kOneAndTwo = 0x40003C00;
  EXPECT_EQ(result_of("fma.rn.f16x2 %r0, %r1, %r1, %r1", kOneAndTwo), 0x46004000U);
  EXPECT_EQ(result_of("cvt.rn.f16x2.f32 %r0, %r1, %r2", bits(2.F), bits(1.F)), kOneAndTwo);
  EXPECT_EQ(result_of("set.gt.u32.f16x2 %r0, %r1, %r2", kOneAndTwo, 0x3C003C00), 0xFFFF0000U);
  EXPECT_EQ(result_of("add.bf16 %h0, %h1, %h1", 0x3F80), 0x4000U);
}

#undef FORMULA

}  // namespace
}  // namespace warpglass::testing
