#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/report/report.h"
#include "core/sim/events/events.h"
#include "core/sim/events/launch_info.h"

namespace warpglass::analysis {

/// One cache's line accesses and misses: for each set, and for groups of sets against time and SM.
class SetTally {
 public:
  SetTally(const events::Cache& cache, uint32_t sm_count);

  uint32_t groups() const { return groups_; }

  struct Count {
    uint64_t accesses = 0;
    uint64_t misses = 0;

    void operator+=(const Count& more) {
      accesses += more.accesses;
      misses += more.misses;
    }
  };

  /// The cells of one time and one SM, a group of sets each. They stay valid until the next call of `at`.
  struct Columns {
    Count* by_time;
    Count* by_sm;
  };

  Columns at(events::Cycle time, uint32_t sm) {
    if (time >> time_shift_ >= time_columns_) [[unlikely]]
      widen_columns_for(time);
    return {&by_time_[(time >> time_shift_) * groups_], &by_sm_[size_t{sm >> sm_shift_} * groups_]};
  }

  /// Adds one to `what` of a set, and returns the set's group.
  uint32_t add(Columns columns, uint32_t set, uint64_t Count::* what) {
    uint32_t group = set;
    if (sets_per_group_ != 1) {
      group = group_of_[set];
      ++(sets_[set].*what);
    }
    ++(columns.by_time[group].*what);
    ++(columns.by_sm[group].*what);
    return group;
  }

  [[gnu::noinline]] void add_conflict(events::Cycle time, uint32_t sm, uint32_t set);

  /// Whether two times fall in one column, now and after any widening.
  bool share_a_column(events::Cycle a, events::Cycle b) const { return (a ^ b) >> time_shift_ == 0; }

  /// Adds the accesses and their misses, and writes the group of each. It has to be settled before it is
  /// read.
  void add(std::span<const events::L2Access> accesses, uint32_t* groups);
  void settle();

  /// Adds a count for each set, where every set is a group.
  void add(events::Cycle time, uint32_t sm, std::span<const Count> counts);

  void merge(const SetTally& other);

  bool is_hashed() const { return cache_.is_hashed; }

  /// Adds another tally's counts, times the factor, as if they came evenly between two cycles.
  void add_spread(const SetTally& other, double factor, double start, double end);

  /// Moves the misses to the times at which a smaller cache had them. That one's launch ended at `its_end`.
  void take_miss_times(const SetTally& smaller, double its_end, double end);

  /// Scales the accesses, and apart from them the misses and the conflict misses, to these totals.
  void scale_to(Count total, uint64_t conflict_misses);

  /// All but the groups' users. The time axis runs to `cycles`.
  report::Sets finish(events::Cycle cycles);

 private:
  static constexpr uint32_t kMaxGroups = 256;
  static constexpr uint32_t kMaxSmColumns = 256;
  static constexpr uint32_t kTimeColumns = 128;

  /// The tables take a megabyte, which a tiny launch mostly leaves empty. So they start with the first
  /// column.
  void set_time_columns(size_t columns);
  void add(std::span<const events::L2Access> accesses, uint32_t* groups, auto add_to_cells);
  void carry(size_t index);
  void add_column(size_t to, const Count* from);
  /// The length of a launch is not known until it ends, so columns double in width as it goes on.
  void widen_columns();
  [[gnu::noinline]] void widen_columns_for(events::Cycle time);
  /// Calls `visit` with each column between two cycles, and its share of that time.
  void for_each_column(double start, double end, auto visit);
  SetTally& conflicts();
  void scale_counts_to(Count total);
  void add_conflicts_to(report::Sets& sets, events::Cycle cycles);
  report::Heatmap heatmap(const std::vector<Count>& cells, uint64_t columns, unsigned shift) const;

  events::Cache cache_;
  uint32_t sm_count_;
  uint32_t sets_per_group_;
  uint32_t groups_;
  size_t time_columns_ = 0;
  unsigned time_shift_ = 0;
  unsigned sm_shift_ = 0;
  std::vector<uint8_t> group_of_;
  std::vector<Count> sets_;     ///< Read only where groups are more than one set.
  std::vector<Count> by_time_;  ///< Column after column.
  std::vector<Count> by_sm_;
  /// More for `sets_` and then `by_sm_`, in 16 bits each, which stay in the host's cache.
  std::vector<uint32_t> narrow_;
  uint64_t unsettled_ = 0;  ///< Accesses.
  /// Most caches have no conflict misses, so they are the accesses of a tally that is made for the first.
  std::vector<SetTally> conflicts_;
};

}  // namespace warpglass::analysis
