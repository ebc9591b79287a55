// Instructions against the host's arithmetic, on seeded random operands and on the edges of their ranges.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "core/sim/instructions/float_formats.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

using U32 = uint32_t;
using U64 = uint64_t;
using S32 = int32_t;
using S64 = int64_t;
using Formula = U64 (*)(U64 a, U64 b, U64 c);
using Draw = U64 (*)(std::mt19937_64&);

inline U64 any_bits(std::mt19937_64& random) {
  constexpr std::array<U64, 10> kEdges{0,          1,          31,         32,           64,
                                       0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, U64{1} << 63, ~U64{0}};
  return random() % 3 == 0 ? kEdges[random() % kEdges.size()] : random() >> random() % 64;
}

inline float f32(U64 bits) { return std::bit_cast<float>(static_cast<U32>(bits)); }
inline double f64(U64 bits) { return std::bit_cast<double>(bits); }
inline U64 bits(float value) { return std::bit_cast<U32>(value); }
inline U64 bits(double value) { return std::bit_cast<U64>(value); }

inline double any_real(std::mt19937_64& random) {
  return std::ldexp(static_cast<double>(static_cast<S64>(random() | 1)),
                    static_cast<int>(random() % 50) - 80);
}
inline U64 any_f32(std::mt19937_64& random) { return bits(static_cast<float>(any_real(random))); }
inline U64 any_f64(std::mt19937_64& random) { return bits(any_real(random)); }

/// Operands are in %d1 to %d3, with their low parts in %r and %h. The result goes to the 0 of one of them.
inline std::string around(const std::string& instruction) {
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

inline const std::string kLoadOperands =
    "mad.wide.u32 %d7, %id, 24, %in; ld.global.u64 %d1, [%d7]; ld.global.u64 %d2, [%d7+8]; ld.global.u64 "
    "%d3, [%d7+16];";
inline const device::Settings kSmallDevice{{"l2.sets", "16"}, {"l2.ways", "4"}, {"sm_count", "1"}};

inline void expect_on_loaded(const std::string& instruction, Formula formula, Draw draw) {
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
inline void expect_on_compact(const std::string& instruction, Formula formula) {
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

inline void expect_integer(const std::string& instruction, Formula formula) {
  expect_on_loaded(instruction, formula, any_bits);
  expect_on_compact(instruction, formula);
}

inline U64 result_of(const std::string& instruction, U64 a, U64 b = 0, U64 c = 0) {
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

/// The formula's result under one of the host's rounding modes.
template <int Mode>
U64 rounded(U64 a, U64 b, U64 c, Formula formula) {
  volatile Formula opaque = formula;
  std::fesetround(Mode);
  const U64 result = opaque(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

}  // namespace warpglass::testing
