#pragma once

#include <string>
#include <string_view>

#include "core/report/compare/comparison.h"

namespace warpglass::views {

enum class Verdict { none, better, worse };

/// Which way a figure should go.
enum class Aim { neither, lower, higher };

/// How a figure differs between two reports.
struct Change {
  std::string text;  ///< "−75%", "+3.1 points", "same"; empty if there is nothing to compare.
  Verdict verdict = Verdict::none;
  double amount = 0;  ///< Signed, in the figure's unit.
  double share = 0;   ///< That over the larger value, or over 100 for a rate.

  std::string in_words() const;  ///< "−75% better"
  std::string marked() const;    ///< "−75% ✓"
  bool operator==(const Change&) const = default;
};

const char* name_of(Verdict verdict);

/// Which way that counter should go between two launches with these counters.
Aim aim_of(std::string_view counter, const report::Counters& one, const report::Counters& other);

/// From `first` to `second`. It has no verdict within their errors, or within 1% or one point.
Change change_between(const report::Reading& first, const report::Reading& second,
                      report::CounterTerm::Unit unit, Aim aim);

}  // namespace warpglass::views
