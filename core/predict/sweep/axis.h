#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpglass::sweep {

inline constexpr uint64_t kMaxPoints = 100'000;

/// One `--vary`: keys that change together, and their values at each step.
struct Axis {
  std::vector<std::string> keys;
  std::vector<std::vector<std::string>> steps;
};

/// Reads "block=64,128", "block=32..1024*2" or "define.TILE+block=16/16x16,32/32x32". Throws InputError.
Axis parse_axis(const std::string& text);

std::vector<std::string> keys_of(const std::vector<Axis>& axes);

/// Throws InputError for none, for too many, or if a key is varied twice.
uint64_t count_points(const std::vector<Axis>& axes);

/// One for each key. The last axis runs fastest.
std::vector<std::string> values_at(const std::vector<Axis>& axes, uint64_t point);

/// Every `count`th point of a sweep.
struct Shard {
  uint64_t number = 1;  ///< From 1. Since 0 stands for the last, counting from 0 also covers the sweep.
  uint64_t count = 1;

  bool holds(uint64_t point) const { return (point + 1) % count == number % count; }
};

/// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

}  // namespace warpglass::sweep
