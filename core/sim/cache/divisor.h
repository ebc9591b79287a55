#pragma once

#include <algorithm>
#include <cstdint>

namespace warpglass::cache {

/// Divides by multiplying, since every access to a cache needs several remainders.
class Divisor {
 public:
  explicit Divisor(uint32_t value) : value_(value), inverse_(UINT64_MAX / value) {}

  uint32_t value() const { return value_; }

  uint32_t quotient(uint32_t dividend) const {
    return static_cast<__uint128_t>(uint64_t{dividend} + 1) * inverse_ >> 64;
  }
  uint32_t remainder(uint32_t dividend) const { return dividend - quotient(dividend) * value_; }

  /// For a dividend below 2^63.
  uint32_t wide_remainder(uint64_t dividend) const {
    const auto guess = static_cast<uint64_t>(static_cast<__uint128_t>(dividend) * inverse_ >> 64);
    const uint64_t left = dividend - guess * value_;
    return std::min(left, left - value_);
  }

 private:
  uint32_t value_;
  uint64_t inverse_;
};

}  // namespace warpglass::cache
