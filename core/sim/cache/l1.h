#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sim/cache/tag_store.h"
#include "core/sim/cache/transfer.h"
#include "core/sim/events/event_list.h"

namespace warpglass::cache {

/// When data arrives: a cycle or, from kInFlight up, the number of the transfer that brings it. A later
/// arrival always compares greater.
using Arrival = uint64_t;
inline constexpr Arrival kInFlight = uint64_t{1} << 58;

/// One SM's L1: sectored, write-through, and allocating on loads and stores.
///
/// It hands its transfers over at the end of its SM's turn, and collects L2's answers at the start of a later
/// one. They arrive in request order, so waiting for several transfers means waiting for the last.
class L1 {
 public:
  L1(const device::Device& device, const device::CacheGeometry& geometry, uint16_t sm);

  /// Looks up a request whose line indices count from `origin`, and writes one access for each line.
  /// Returns when a load's or an atomic's data arrives.
  Arrival access(const events::Request& request, events::LineId origin, uint64_t block, Policy policy,
                 events::LineAccess* accesses) {
    return access_from({request.shape->lines.data(), accesses}, request, origin, block, policy);
  }

  /// How far the look-up of a request has come.
  struct Progress {
    const events::Shape::Line* wanted = nullptr;
    events::LineAccess* access = nullptr;
    uint32_t least_age = UINT32_MAX;  ///< Of the lines so far.
  };

  // The parts of `access`, for a caller that wants the common case inline.
  /// If not, `hit_all` may not be called.
  bool can_hit() const { return tags_.can_stamp(kWarpSize); }
  /// Looks up the lines of a plain load, and stops at the first that misses. There is at least one.
  bool hit_all(events::LineId origin, uint32_t count, Progress& at);
  /// For a load that only hits.
  Arrival arrival_of(const events::Request& request, uint32_t least_age) const;
  Arrival access_from(const Progress& at, const events::Request& request, events::LineId origin,
                      uint64_t block, Policy policy);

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

  bool is_backed_up() const { return sent_ - std::max(arrived_, exempt_) > max_in_flight_; }

  /// The transfers so far were for bulk copies, which queue in the TMA unit and hold up no other request.
  /// Only far more than shared memory could hold still do.
  void exempt_bulk_transfers() {
    constexpr uint64_t kMaxExempt = 4096;
    exempt_ = std::min(sent_, arrived_ + kMaxExempt);
  }

  /// When the transfers so far are likely to have arrived, for a waiter that cannot ask this L1 later.
  events::Cycle likely_arrival(events::Cycle now) const {
    const double unanswered = to_double((sent_ - answered_) * kSectorsPerLine) * cycles_per_sector_[0];
    return to_cycle(std::max(to_double(now) + average_delay_, link_free_at_[0] + unanswered));
  }

  /// When a backed-up L1 can take requests again.
  Arrival unblocked_at() const { return resolve(kInFlight + sent_ - max_in_flight_ - 1); }

  /// Collects the answers to the transfers from before `served_until`. A long epoch cannot wait for the
  /// others, so it assumes that each takes the average delay.
  void begin_turn(events::Cycle served_until, bool is_long = false);
  /// This turn's transfers. They stay where they are until their answers have been collected.
  std::span<Transfer> hand_over();

  /// Until `hand_over`, each transfer fetches a little of the queue.
  void fetch_meanwhile(events::FetchQueue* queue) { meanwhile_ = queue; }
  // These judge the next turn by this one.
  /// Whether reading all the tags costs less than waiting for some of them.
  bool has_used_tags() const;
  void list_tags(events::FetchList& list) const { tags_.list_all(list); }
  /// The rest of its memory that it is likely to use.
  void list_next_turn(events::FetchList& list) const;

  /// No answer that it has yet to collect arrives before this, if it sends nothing more before `now`.
  events::Cycle horizon(events::Cycle now) const {
    return std::max(last_answer_, std::min(now, first_unanswered_) + l2_latency_);
  }
  bool awaits_answers() const { return answered_ != sent_; }

  /// A moving average of the cycles from a transfer to its answer.
  double average_delay() const { return average_delay_; }

  events::Cycle last_answer() const { return last_answer_; }

 private:
  /// A line's state is its valid sectors and, above them, the low bits of the last transfer to fill it.
  using Tags = TagStore<uint16_t, uint32_t>;
  static constexpr unsigned kValidBits = kSectorsPerLine;
  static constexpr uint32_t kValid = (1U << kValidBits) - 1;

  using Outbox = events::EventList<Transfer>;

  /// A store in the queue to L2.
  struct Queued {
    events::LineId line = 0;
    events::SectorMask sectors = 0;
    uint64_t transfer = 0;
    events::Cycle leaves_at = 0;  ///< If L2 takes stores as fast as they come.
  };
  static constexpr uint32_t kManyAccesses = 32;  ///< In a turn.
  static constexpr size_t kMaxQueued = 64;

  events::Cycle answer_to(uint64_t transfer) const { return answers_[transfer & last_of_ring_]; }

  /// Grows with the transfers since the one that filled it, so the youngest line of a request arrives last.
  uint32_t age_of(const Tags::Line& line) const;
  void forward(events::LineAccess& access, uint32_t words, Tags::Line* line, const events::Requester& who,
               uint64_t block, bool is_load, Policy policy);
  events::SectorMask queue_store(events::LineAccess& access, uint32_t words, events::Cycle now);
  void make_room_for_answers(uint64_t more);
  [[gnu::noinline]] void grow_answers(uint64_t count);
  [[gnu::noinline]] void log(const events::Requester& who, const Tags::Line& line, events::LineId evicted);
  size_t collect(std::span<const Transfer> transfers, events::Cycle served_until);
  void assume_answers();
  void take_answer(bool is_load, uint32_t sectors, double answered_at);

  Tags tags_;
  // Transfers are numbered consecutively. Each of these counts those that have reached that stage.
  uint64_t arrived_ = 0;
  uint64_t answered_ = 0;
  uint64_t sent_ = 0;
  uint64_t exempt_ = 0;
  uint64_t last_of_ring_ = 0;  ///< In `answers_`.
  uint64_t collected_ = 0;     ///< Behind `answered_` where answers were assumed.
  uint32_t hit_latency_;
  uint32_t l2_latency_;
  uint32_t max_in_flight_;
  uint32_t merge_lines_;
  uint32_t queue_lines_;
  uint32_t store_delay_;
  bool stores_hit_lines_;
  uint16_t sm_;
  bool is_long_ = false;
  double average_delay_;
  std::array<double, 2> cycles_per_sector_;  ///< On the link to L2: for loads, and for all else.
  std::array<double, 2> link_free_at_{};
  events::Cycle last_answer_ = 0;
  std::vector<events::Cycle> answers_;       ///< A ring.
  events::Cycle first_unanswered_ = kNever;  ///< No later than it was sent.
  Outbox outbox_;
  std::vector<Outbox> handed_;  ///< Earlier outboxes, the oldest first.
  std::vector<Outbox> spare_;
  size_t collected_of_oldest_ = 0;
  uint32_t clock_at_turn_ = 0;
  uint64_t last_sent_ = 0;  ///< Before this turn.
  events::FetchQueue* meanwhile_ = nullptr;
  AllocationLog* log_ = nullptr;
  uint64_t stores_queued_ = 0;
  std::array<Queued, kMaxQueued> queue_{};  ///< A ring of the latest stores.
};

inline uint32_t L1::age_of(const Tags::Line& line) const {
  return static_cast<uint32_t>(sent_ << kValidBits) - line.state;
}

inline Arrival L1::arrival_of(const events::Request& request, uint32_t least_age) const {
  const uint64_t since = (uint64_t{least_age} + kValid) >> kValidBits;
  const Arrival transfer = (kInFlight + sent_ - since) & -static_cast<uint64_t>(since <= sent_ - arrived_);
  return std::max(request.time + hit_latency_, transfer);
}

[[gnu::always_inline]] inline bool L1::hit_all(events::LineId origin, uint32_t count, Progress& at) {
  do {
    const events::LineId id = origin + at.wanted->index;
    const uint32_t sectors = at.wanted->sectors;
    const uint32_t slot = tags_.slot_for(id);
    Tags::Line& line = tags_[slot];
    if (line.id != id || (sectors & ~line.state) != 0) [[unlikely]]
      return false;
    tags_.stamp(line);
    at.least_age = std::min(at.least_age, age_of(line));
    // As one word, since the compiler would write the four bytes one by one.
    static_assert(events::Lookup{} == events::Lookup::present && std::endian::native == std::endian::little);
    *at.access = std::bit_cast<events::LineAccess>(std::array{id, tags_.set_of_slot(slot), sectors});
    ++at.wanted;
    ++at.access;
  } while (--count != 0);
  return true;
}

}  // namespace warpglass::cache
