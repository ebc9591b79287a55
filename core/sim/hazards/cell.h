#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/sim/hazards/clocks.h"

namespace warpglass::sim::hazards {

/// Whether the order of two accesses changes any value.
enum class Values : uint8_t { unknown, same, different };

/// What a store does to a cell.
struct Stored {
  std::optional<uint64_t> value;
  Values change = Values::unknown;  ///< From what the cell held.
};

/// The latest accesses of one kind: by two threads of one warp, and by one of another. Unless barriers name
/// only some warps, a later access that races with any earlier one races with one of these.
class Marks {
 public:
  void add(const Mark& mark) {
    if (marks_[0].is_set() && marks_[0].warp() != mark.warp()) {
      marks_[2] = mark;
      return;
    }
    if (marks_[0].thread != mark.thread) marks_[1] = marks_[0];
    marks_[0] = mark;
  }

  auto begin() const { return marks_.begin(); }
  auto end() const { return marks_.end(); }

 private:
  std::array<Mark, 3> marks_;
};

/// The accesses to a few bytes that every store writes whole. Each call is given a judge, whose `races(mark)`
/// says whether an earlier access is unordered with this one, and whose `conflict(mark, values)` is then
/// told.
class Cell {
 public:
  const Mark& last_write() const { return write_; }
  const Marks& reads() const { return reads_; }

  void read(const Mark& mark, auto& judge) {
    poll(mark, judge);
    meet(updates_, Values::different, judge);
    reads_.add(mark);
  }

  /// An atomic load.
  void poll(const Mark& mark, auto& judge) const {
    if ((echoes_ & bit_of(mark)) == 0 && write_.is_set() && judge.races(write_))
      judge.conflict(write_, change_);
  }

  /// An atomic that writes.
  void update(const Mark& mark, auto& judge) {
    poll(mark, judge);
    meet(reads_, Values::different, judge);
    updates_.add(mark);
  }

  /// False if it only repeats a store that it races with. Unknown values are taken to be equal here, and the
  /// conflict between the two stores has them compared later.
  bool write(const Mark& mark, const Stored& stored, auto& judge) {
    meet(updates_, Values::different, judge);
    if (write_.is_set() && judge.races(write_)) {
      const Values values = !stored.value             ? Values::unknown
                            : *stored.value == value_ ? Values::same
                                                      : Values::different;
      judge.conflict(write_, values);
      if (values != Values::different) {
        echoes_ |= bit_of(mark);
        return false;
      }
    }
    meet(reads_, stored.change, judge);
    change_ = write_.is_set() ? std::max(change_, stored.change) : stored.change;
    value_ = stored.value.value_or(0);
    write_ = mark;
    echoes_ = 0;
    reads_ = updates_ = {};
    return true;
  }

  /// A thread has waited for its copy, which counts as a store from now on.
  void land(const Mark& mark) {
    if (!copy.is_set()) {
      echoes_ |= bit_of(mark);
      return;
    }
    if (!write_.is_set()) change_ = Values::different;
    write_ = mark;
  }

  Mark copy;  ///< An asynchronous one that is still in flight.

 private:
  static uint32_t bit_of(const Mark& mark) { return 1U << mark.warp() % 32; }

  static void meet(const Marks& earlier, Values values, auto& judge) {
    for (const Mark& mark : earlier) {
      if (mark.is_set() && judge.races(mark)) judge.conflict(mark, values);
    }
  }

  Mark write_;
  uint64_t value_ = 0;
  uint32_t echoes_ = 0;  ///< The warps that stored the same value, and so may read it.
  Values change_ = Values::unknown;
  Marks reads_;
  Marks updates_;
};

}  // namespace warpglass::sim::hazards
