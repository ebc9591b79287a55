#pragma once

#include <string>
#include <string_view>

#include "core/report/compare/basis.h"

namespace warpglass::report {

enum class Verdict { none, better, worse };

/// The direction in which a metric improves.
enum class Aim { neither, lower, higher };

/// How a metric differs between two reports.
struct Change {
  std::string text;  ///< "−75%", "+3.1 points", "same"; empty if there is nothing to compare.
  Verdict verdict = Verdict::none;
  double amount = 0;  ///< Signed, in the metric's unit.
  double share = 0;   ///< `amount` divided by the larger value, or by 100 for a rate.

  std::string in_words() const;  ///< "−75% better"
  std::string marked() const;    ///< "−75% ✓"
  bool operator==(const Change&) const = default;
};

const char* name_of(Verdict verdict);

/// The direction in which a counter improves, between two launches with these counters.
Aim aim_of(std::string_view counter, const Counters& one, const Counters& other);

/// Whether two readings are further apart than their errors plus 1%, or plus one point for a rate.
bool differ(const Reading& first, const Reading& second, CounterTerm::Unit unit);

/// From `first` to `second`. It has a verdict only if they differ.
Change change_between(const Reading& first, const Reading& second, CounterTerm::Unit unit, Aim aim);

}  // namespace warpglass::report
