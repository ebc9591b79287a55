#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/basis.h"
#include "core/report/compare/pairing.h"

// Two reports of any origin, counter by counter.
namespace warpglass::report {

/// A counter that both launches have.
struct ComparedCounter {
  std::string name;
  Reading left;
  Reading right;

  CounterTerm term() const { return term_of(name); }
  double difference() const { return right.value - left.value; }
  bool is_idle() const { return left.value == 0 && right.value == 0; }

  /// Whether the two are further apart than their errors, and than 1% or one point.
  bool differs() const;

  /// "+12.5%" of the left, "−3.1 points" for a rate, or "same".
  std::string readable_difference() const;
};

/// A reason why a prediction and a measurement may differ in some counters.
struct Gap {
  std::string key;
  std::string label;
  std::string message;
  std::vector<std::string> counters;
};

struct KernelComparison {
  LaunchPair launches;
  std::vector<ComparedCounter> counters;  ///< In the glossary's order, then by name.
  std::vector<Mismatch> mismatches;
  std::vector<std::string> warnings;
  std::vector<Gap> gaps;
};

KernelComparison compare_launches(const Report& left, const Report& right, LaunchPair pair);

/// The reasons that apply to a comparison's counters; none unless just one side is predicted.
std::vector<Gap> known_gaps(const Report& left, const Report& right, const KernelComparison& comparison);

/// A gap's counters by their labels, then its message.
std::string gap_text(const Gap& gap);

/// What to call each side: by their origins, or "Left" and "Right" where those are alike.
std::array<std::string, 2> side_names(const Report& left, const Report& right);

/// How far one counter is apart over many pairs of launches.
struct Agreement {
  std::string name;
  std::vector<std::pair<LaunchPair, ComparedCounter>> launches;  ///< Those in which it is not idle.

  /// The mean absolute difference: "3.1 points", or "4.2%" of the larger value.
  std::string readable_mean() const;
};

/// For each of the chief counters that some pair has.
std::vector<Agreement> agreements_of(const Report& left, const Report& right,
                                     const std::vector<LaunchPair>& pairs);

/// Why no launch pairs, with the names on each side.
std::string why_unpaired(const Report& left, const Report& right);

/// The launches, of so many, that are not on that side of a pair.
std::vector<size_t> unpaired(size_t launches, const std::vector<KernelComparison>& kernels,
                             size_t LaunchPair::* side);

std::string to_json(const Report& left, const Report& right, const std::vector<KernelComparison>& kernels);

}  // namespace warpglass::report
