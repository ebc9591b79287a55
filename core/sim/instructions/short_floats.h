#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace warpglass::sim {

/// The common cases of decode_float and encode_float for a 16-bit format, with no branches, so that a warp's
/// conversions become vector code.
template <unsigned FractionBits>
struct ShortFloat {
  static double decode(uint64_t bits) {
    const uint64_t magnitude = bits & kNan;
    const auto finite =
        std::bit_cast<uint64_t>(std::bit_cast<double>(magnitude << kDropped) * power(kRebias));
    const uint64_t size = choose(magnitude == kInfinity, kDoubleInfinity, finite);
    return std::bit_cast<double>(
        choose(is_less(kInfinity, magnitude), kDoubleNan, size | (bits >> 15 << 63)));
  }

  /// To the nearest, with ties to even.
  static uint64_t encode(double value) {
    const auto bits = std::bit_cast<uint64_t>(value);
    const uint64_t size = bits << 1 >> 1;
    // Adding a number whose last bit is worth the smallest subnormal leaves the rounding to the host.
    constexpr double kAligner = power(1 - kBias + kDropped);
    const uint64_t subnormal =
        std::bit_cast<uint64_t>(std::bit_cast<double>(size) + kAligner) - std::bit_cast<uint64_t>(kAligner);
    const uint64_t below_half = (uint64_t{1} << (kDropped - 1)) - 1;
    const uint64_t normal =
        (size - (uint64_t{kRebias} << 52) + below_half + (size >> kDropped & 1)) >> kDropped;
    const uint64_t magnitude = choose(is_less(size, std::bit_cast<uint64_t>(power(1 - kBias))), subnormal,
                                      choose(is_less(normal, kInfinity), normal, kInfinity));
    return choose(is_less(kDoubleInfinity, size), kNan, magnitude | (bits >> 63 << 15));
  }

 private:
  static constexpr int kBias = (1 << (14 - FractionBits)) - 1;
  static constexpr int kRebias = 1023 - kBias;
  static constexpr int kDropped = 52 - FractionBits;
  static constexpr uint64_t kNan = 0x7FFF;
  static constexpr uint64_t kInfinity = kNan >> FractionBits << FractionBits;
  static constexpr auto kDoubleInfinity = std::bit_cast<uint64_t>(std::numeric_limits<double>::infinity());
  static constexpr auto kDoubleNan = std::bit_cast<uint64_t>(std::numeric_limits<double>::quiet_NaN());

  static constexpr double power(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
  }
  /// AVX2 compares only signed numbers.
  static bool is_less(uint64_t a, uint64_t b) { return static_cast<int64_t>(a) < static_cast<int64_t>(b); }
  static uint64_t choose(bool first, uint64_t a, uint64_t b) {
    return b ^ ((a ^ b) & -static_cast<uint64_t>(first));
  }
};

using Float16 = ShortFloat<10>;
using BFloat16 = ShortFloat<7>;

}  // namespace warpglass::sim
