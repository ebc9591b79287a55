#pragma once

#include <cstdint>

namespace warpglass::cache {

/// Divides by multiplying, since every access to a cache needs several remainders.
class Divisor {
 public:
  explicit Divisor(uint32_t value) : value_(value), inverse_(UINT64_MAX / value) {}

  struct Result {
    uint64_t quotient;
    uint32_t remainder;
  };

  uint32_t value() const { return value_; }

  /// For a dividend below 2^63.
  Result divide(uint64_t dividend) const {
    const auto guess = static_cast<uint64_t>(static_cast<__uint128_t>(dividend) * inverse_ >> 64);
    const uint64_t left = dividend - guess * value_;
    const bool is_short = left >= value_;
    return {guess + (is_short ? 1 : 0), static_cast<uint32_t>(is_short ? left - value_ : left)};
  }

 private:
  uint32_t value_;
  uint64_t inverse_;
};

}  // namespace warpglass::cache
