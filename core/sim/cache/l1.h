#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/sim/cache/tag_store.h"

namespace warpglass::cache {

/// A line access on its way from L1 to L2, and L2's answer.
struct Transfer {
  events::L2Access access;
  events::Cycle answered_at = 0;
  uint32_t words = 0;  ///< A bit for each word that a store writes in full.
  Policy policy = Policy::normal;
};

/// When data arrives: a cycle or, from kInFlight up, the number of the transfer that brings it. A later
/// arrival always compares greater.
using Arrival = uint64_t;
inline constexpr Arrival kInFlight = uint64_t{1} << 62;

/// One SM's L1: sectored, write-through, and allocating on loads and stores.
///
/// L2 serves one epoch's transfers in the next epoch, and L1 collects the answers at the start of the one
/// after. An epoch is at most half of L2's latency, so they are known in time. They arrive in request order,
/// so waiting for several transfers means waiting for the last.
class L1 {
 public:
  L1(const device::Device& device, const device::CacheGeometry& geometry, uint16_t sm);

  /// Looks up a request whose line indices count from `origin`, and writes one access for each line.
  /// Returns when a load's or an atomic's data arrives.
  [[gnu::always_inline]] Arrival access(const events::Request& request, events::LineId origin,
                                        const uint64_t& block, Policy policy, bool is_load,
                                        events::LineAccess* accesses) {
    const bool may_hit = is_load && policy != Policy::bypass_l1;
    Arrival arrival = request.time + hit_latency_;
    if (request.shape->line_count > kFewLines) [[unlikely]]
      prefetch(*request.shape, origin);
    for (const events::Shape::Line& wanted :
         std::span(request.shape->lines.data(), request.shape->line_count)) {
      const events::LineId id = origin + wanted.index;
      Tags::Line* line = tags_.find(id);
      if (may_hit && line != nullptr && (wanted.sectors & ~line->state) == 0) [[likely]] {
        tags_.mark_used(*line, policy);
        const uint64_t fill =
            arrived_ + ((line->state - static_cast<uint32_t>(arrived_ << kValidBits)) >> kValidBits);
        arrival = std::max(arrival, (kInFlight + fill) & -static_cast<uint64_t>(fill < sent_));
        *accesses++ = {id, line->set, wanted.sectors, 0, events::Lookup::present, policy != Policy::normal};
      } else {
        *accesses = {.line = id, .sectors = wanted.sectors, .is_transient = policy != Policy::normal};
        forward(*accesses++, wanted.words, line, request, block, policy);
        arrival = kInFlight + sent_ - 1;
      }
    }
    return arrival;
  }

  /// Makes the line the latest of its set, at no cost in time.
  void preload(events::LineId id, events::SectorMask sectors);

  /// The log must outlive the accesses that follow.
  void log_allocations(AllocationLog* log) { log_ = log; }

  /// The arrival as a cycle if L2 has answered, and else unchanged.
  Arrival resolve(Arrival arrival) const {
    if (arrival < kInFlight || arrival - kInFlight >= answered_) return arrival;
    return arrival - kInFlight < arrived_ ? 0 : answer_to(arrival - kInFlight);
  }

  /// Forgets the transfers that have arrived by now.
  void advance_to(events::Cycle now) {
    while (arrived_ != answered_ && answer_to(arrived_) <= now) ++arrived_;
  }

  bool is_backed_up() const { return sent_ - arrived_ > max_in_flight_; }

  /// When a backed-up L1 can take requests again.
  Arrival unblocked_at() const { return resolve(kInFlight + sent_ - max_in_flight_ - 1); }

  /// Collects the answers to the transfers of two epochs ago, and reuses that outbox for this epoch. A long
  /// epoch cannot wait for answers, so it assumes that each transfer takes the average delay.
  void begin_epoch(uint64_t epoch, bool is_long = false);

  /// A moving average of the cycles from a transfer to its answer.
  double average_delay() const { return average_delay_; }

  events::Cycle last_answer() const { return last_answer_; }
  uint64_t transfers_sent() const { return sent_; }
  std::vector<Transfer>& sent_in(uint64_t epoch) { return outboxes_[epoch % 2]; }
  bool has_transfers() const { return !outboxes_[0].empty() || !outboxes_[1].empty(); }

 private:
  /// A line's state is its valid sectors and, above them, the low bits of the last transfer to fill it.
  using Tags = TagStore<uint16_t, uint32_t>;
  static constexpr unsigned kValidBits = kSectorsPerLine;

  /// A store in the queue to L2.
  struct Queued {
    events::LineId line = 0;
    events::SectorMask sectors = 0;
    uint64_t transfer = 0;
    events::Cycle leaves_at = 0;  ///< If L2 takes stores as fast as they come.
  };
  static constexpr size_t kMaxQueued = 64;
  static constexpr uint32_t kFewLines = 4;

  events::Cycle answer_to(uint64_t transfer) const { return answers_[transfer & (answers_.size() - 1)]; }

  [[gnu::noinline]] void prefetch(const events::Shape& shape, events::LineId origin) const;
  [[gnu::noinline]] void forward(events::LineAccess& access, uint32_t words, Tags::Line* line,
                                 const events::Requester& who, uint64_t block, Policy policy);
  events::SectorMask queue_store(events::LineAccess& access, uint32_t words, events::Cycle now);
  void grow_answers();
  void take_answer(const Transfer& transfer, double answered_at);

  Tags tags_;
  // Transfers are numbered consecutively. Each of these counts those that have reached that stage.
  uint64_t arrived_ = 0;
  uint64_t answered_ = 0;
  uint64_t sent_ = 0;
  uint32_t hit_latency_;
  uint32_t max_in_flight_;
  uint32_t merge_lines_;
  uint32_t queue_lines_;
  uint32_t store_delay_;
  bool stores_hit_lines_;
  uint16_t sm_;
  uint8_t open_ = 0;
  bool is_long_ = false;
  double average_delay_;
  std::array<double, 2> cycles_per_sector_;  ///< On the link to L2: for loads, and for all else.
  std::array<double, 2> link_free_at_{};
  events::Cycle last_answer_ = 0;
  std::vector<events::Cycle> answers_;  ///< A ring.
  std::array<std::vector<Transfer>, 2> outboxes_;
  AllocationLog* log_ = nullptr;
  uint64_t stores_queued_ = 0;
  std::array<Queued, kMaxQueued> queue_{};  ///< A ring of the latest stores.
};

}  // namespace warpglass::cache
