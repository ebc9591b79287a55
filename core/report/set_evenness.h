#pragma once

#include <cstdint>
#include <vector>

#include "core/report/replay/query.h"
#include "core/report/report.h"

namespace warpglass::report {

/// How evenly a launch uses a cache's sets, compared with a mapping that deals lines to sets at random.
///
/// Such a mapping is uneven too, and the more so the more often each line is accessed, since all of a line's
/// accesses go to one set. A *departure* is a count's excess over an even share, in standard deviations of
/// that chance.
class Evenness {
 public:
  /// From here up, chance does not explain a count.
  static constexpr double kCrowded = 4;

  enum class Verdict : uint8_t {
    even,
    hot_set,          ///< Even, but for at least one set.
    uneven_in_time,   ///< Different sets are crowded at different times.
    uneven_in_total,  ///< The same sets are crowded throughout.
  };

  /// The kernel must have sets, and outlive it.
  Evenness(const Kernel& kernel, CacheLevel level);

  Verdict verdict() const { return verdict_; }
  /// Unless it is even: the share of the accesses that crowded sets take, and the number of those sets. In
  /// time, that is their mean number at once.
  double crowded_share() const { return crowding_.accesses; }
  double crowded_sets() const { return crowding_.sets; }

  /// For each cell of `by_time` or `by_sm`, row by row. Below an even share it is 0.
  std::vector<double> departures(bool by_time) const;
  /// The accesses that one set would have in a column, or over the run, if use were even.
  double even_share(const Heatmap& map, size_t column) const;
  double even_share() const;

 private:
  struct Crowding {
    double accesses = 0;  ///< These two are shares of all accesses.
    double excess = 0;
    double sets = 0;
  };

  double clump_in_time(double accesses) const;
  double sets_in(size_t group) const;
  Crowding crowding_in_total(double min_departure) const;
  Crowding crowding_in_time() const;

  const Sets& sets_;
  const Histogram* reuse_ = nullptr;
  double accesses_ = 0;
  double sampled_fraction_;
  double caches_ = 1;   ///< That are summed.
  double sharers_ = 1;  ///< Those of them that a line is in.
  double clump_ = 1;    ///< The accesses of the line that an access is to, on average, over the run.
  double skew_ = 1;     ///< That, over the accesses of the mean line.
  Verdict verdict_ = Verdict::even;
  Crowding crowding_;
};

}  // namespace warpglass::report
