#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/report/compare/basis.h"
#include "core/report/compare/change.h"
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

  bool differs() const { return differ(left, right, term().unit); }
  Change change(Aim aim = Aim::neither) const { return change_between(left, right, term().unit, aim); }

  /// "+12.5%" of the left, "−3.1 points" for a rate, or "same".
  std::string readable_difference() const { return change().text; }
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

using SideNames = std::array<std::string, 2>;

/// The warnings call the two reports by `names`, or else by side_names.
KernelComparison compare_launches(const Report& left, const Report& right, LaunchPair pair,
                                  const std::optional<SideNames>& names = {});

/// The reasons that apply to a comparison's counters; none unless just one side is predicted.
std::vector<Gap> known_gaps(const Report& left, const Report& right, const KernelComparison& comparison);

/// A gap's counters by their labels, then its message.
std::string gap_text(const Gap& gap);

/// What to call each side: by their origins, or "Left" and "Right" if those are the same.
SideNames side_names(const Report& left, const Report& right);

/// How well one counter agrees over many pairs of launches.
struct Agreement {
  std::string name;
  std::vector<std::pair<LaunchPair, ComparedCounter>>
      launches;  ///< Those in which it is not zero on both sides.

  /// The mean absolute difference: "3.1 points", or "4.2%" of the larger value.
  std::string readable_mean() const;
};

/// For each of the main counters that some pair has.
std::vector<Agreement> agreements_of(const Report& left, const Report& right,
                                     const std::vector<LaunchPair>& pairs);

/// Explains why no launches were paired, with the kernel names on each side.
std::string why_unpaired(const Report& left, const Report& right);

/// The indices below `launches` that no pair has on that side.
std::vector<size_t> unpaired(size_t launches, const std::vector<KernelComparison>& kernels,
                             size_t LaunchPair::* side);

std::string to_json(const Report& left, const Report& right, const std::vector<KernelComparison>& kernels);

}  // namespace warpglass::report
