#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "core/sim/events/events.h"

namespace warpglass::analysis {

/// A memory instruction or a source location, with one memory that it reaches. Every table of the report is a
/// sum over cells.
struct CellKey {
  uint32_t owner = 0;
  events::Space space = events::Space::global;
  uint32_t buffer = 0;

  auto operator<=>(const CellKey&) const = default;
};

template <typename Sums>
class Cells {
 public:
  explicit Cells(size_t owners) : recent_(owners) {}
  Cells(Cells&&) noexcept = default;
  Cells& operator=(Cells&&) noexcept = default;

  Sums& at(const CellKey& key) {
    for (const Recent& recent : recent_[key.owner]) {
      if (recent.buffer == key.buffer && recent.space == key.space && recent.sums != nullptr)
        return *recent.sums;
    }
    auto& recents = recent_[key.owner];
    std::shift_right(recents.begin(), recents.end(), 1);
    recents.front() = {&sums_[key], key.buffer, key.space};
    return *recents.front().sums;
  }

  /// Sums do not depend on which thread saw an event, so neither does the report.
  void merge(const Cells& other) {
    for (const auto& [key, sums] : other.sums_) sums_[key] += sums;
  }

  const Sums* find(const CellKey& key) const {
    const auto found = sums_.find(key);
    return found != sums_.end() ? &found->second : nullptr;
  }

  auto begin() { return sums_.begin(); }
  auto end() { return sums_.end(); }
  auto begin() const { return sums_.begin(); }
  auto end() const { return sums_.end(); }

 private:
  struct Recent {
    Sums* sums = nullptr;
    uint32_t buffer = 0;
    events::Space space = events::Space::global;
  };

  std::map<CellKey, Sums> sums_;
  std::vector<std::array<Recent, 4>> recent_;
};

inline uint64_t scaled(uint64_t count, double factor) {
  return std::llround(static_cast<double>(count) * factor);
}

/// Rounding carries over, so that the numbers keep their sum.
inline std::vector<double> in_whole_numbers(std::vector<double> numbers) {
  double sum = 0;
  for (double& number : numbers) {
    const double before = std::round(sum);
    number = std::round(sum += number) - before;
  }
  return numbers;
}

template <typename Numbers>
void scale_each(Numbers& numbers, double factor) {
  for (uint64_t& number : numbers) number = scaled(number, factor);
}

template <typename Numbers>
void add_each(Numbers& to, const Numbers& more) {
  for (size_t i = 0; i < more.size(); ++i) to[i] += more[i];
}

}  // namespace warpglass::analysis
