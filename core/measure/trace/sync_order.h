#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "core/sim/events/sync.h"

namespace warpglass::measure {

/// How an access changes its word.
enum class Update : uint8_t {
  none,
  set,
  compare_and_swap,
  add,
  inc,
  dec,
  bit_and,
  bit_or,
  bit_xor,
  min,
  max
};

/// One lane's access to a word that threads may wait on, as a log has it.
struct LoggedSync {
  events::SyncEvent event;  ///< Its `after` is not known yet, nor its `before` if it is blind.
  uint64_t block = 0;
  uint64_t operand = 0;
  Update update = Update::none;
  uint8_t bytes = 4;
  bool is_signed = false;
  /// It read nothing back, and so was logged before it took effect. The others were logged after.
  bool is_blind = false;
};

/// A log's order differs a little from memory's: a release may be logged after the acquisition that it
/// allowed. This finds an order in which each word's values follow from one another and each thread's
/// accesses stay in program order.
class SyncOrder {
 public:
  static constexpr size_t kMaxEvents = 4 << 20;

  /// In the log's order, with times that never fall.
  void add(const LoggedSync& access);
  /// Whether some were left out, for being past kMaxEvents.
  bool is_cut() const { return is_cut_; }

  std::vector<events::SyncEvent> finish();

 private:
  std::vector<LoggedSync> accesses_;
  boost::unordered_flat_map<uint32_t, uint32_t> latest_;  ///< By thread_slot.
  bool is_cut_ = false;
};

}  // namespace warpglass::measure
