#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/comparison.h"

namespace warpglass::report {

/// Two durations, in nanoseconds and above zero.
struct Speedup {
  Reading before;
  Reading after;

  /// Whether they are further apart than their errors allow.
  bool is_real() const { return differ(before, after, CounterTerm::Unit::nanoseconds); }

  /// Above 1 if `after` is faster, and exactly 1 if the difference is not real.
  double factor() const { return is_real() ? before.value / after.value : 1; }

  /// Whether one is a prediction and the other a measurement, which makes their ratio the model's error.
  bool is_model_error() const {
    return (before.basis == Basis::measured) != (after.basis == Basis::measured);
  }

  Verdict verdict() const;

  /// "2.4× faster than", "1.3× slower than" or "about as fast as".
  std::string relation() const;

  /// "Current is 2.4× faster than Baseline: 412 µs → 171 µs."
  std::string sentence(const SideNames& names) const;
};

/// Adds a duration and its error to a total.
void add_duration(Reading& total, const Reading& duration);

/// Of all of its launches together; nothing unless each has a duration.
std::optional<Reading> total_duration(const Report& report);

/// Of those launches together; nothing unless each has a duration.
std::optional<Speedup> speedup_of(const Report& left, const Report& right,
                                  const std::vector<LaunchPair>& pairs);

}  // namespace warpglass::report
