#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/sim/hazards/interval.h"
#include "core/sim/hazards/survey.h"
#include "core/sim/hazards/suspects.h"

namespace warpglass::sim::hazards {

/// Finds races, reads of copies in flight and uninitialised reads in shared memory. An interval that repeats
/// an earlier one, of any block, is not checked again.
class SharedChecker {
 public:
  /// Stands for the set of bytes that a block has written. A block starts with 0.
  using Written = uint32_t;

  SharedChecker(const Grid& grid, const Survey& survey, Suspects& suspects, Budget& budget);

  /// Returns what the block has written at the interval's end.
  Written check(const Interval& interval, uint64_t block, Written written);

  /// Sets the entry's base and pattern.
  void intern(const Targets& targets, Interval::Entry& entry);

  /// Drops the conflicts that turned out to be harmless.
  void finish();

 private:
  using Entry = Interval::Entry;
  struct Judge;

  void make_cells(const Interval& interval);
  void for_each_lane(const Entry& entry, auto visit) const;
  void replay(const Interval& interval, const Entry& entry, uint32_t time);
  void touch(Cell& cell, const Entry& entry, const Mark& mark, uint32_t offset, const Stored& stored);
  Stored stored_by(const Interval::Store& store, uint32_t offset, uint32_t byte) const;
  void check_written(const Entry& entry);
  void note_conflict(Hazard::Kind kind, const Mark& earlier, const Mark& later, uint32_t offset,
                     Values values);
  Party party_of(const Mark& mark, uint32_t offset) const;

  const Grid& grid_;
  const Survey& survey_;
  Suspects& suspects_;
  Budget& budget_;
  uint32_t bytes_;

  std::unordered_map<uint64_t, Pattern> patterns_;
  boost::unordered_flat_map<uint64_t, Written> checked_;  ///< By the hash of an interval and its start.
  std::vector<ByteSet> unwritten_sets_;                   ///< By Written.
  std::set<uint32_t> peeks_;  ///< The sites of loads that only prepare an atomic on the same word.

  // Of the interval that is being checked.
  uint64_t block_ = 0;
  ByteSet unwritten_;
  Clocks clocks_;
  uint32_t cell_bytes_ = 0;
  std::vector<uint32_t> cell_numbers_;  ///< For each `cell_bytes_`, one more than its place in `cells_`.
  std::vector<Cell> cells_;             ///< Only for the bytes that the interval writes.
  std::vector<uint32_t> last_access_;   ///< The time of each warp's.
  bool has_equal_values_ = false;
};

}  // namespace warpglass::sim::hazards
