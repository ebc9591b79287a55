#include "core/sim/cache/l1.h"

#include <bit>
#include <cstring>
#include <utility>

#include "core/sim/events/widest.h"

namespace warpglass::cache {

using events::Lookup;
using events::Operation;

L1::L1(const device::Device& device, const device::CacheGeometry& geometry, uint16_t sm)
    : tags_(geometry),
      hit_latency_(device.l1.latency),
      l2_latency_(device.l2.latency),
      max_in_flight_(device.l1.lines_in_flight),
      merge_lines_(device.l1.merge_lines),
      queue_lines_(std::max(device.l1.queue_lines, merge_lines_)),
      store_delay_(device.l1.store_delay_cycles),
      stores_hit_lines_(device.l1.store_hits == device::StoreHits::line),
      sm_(sm),
      average_delay_(device.dram.latency),
      cycles_per_sector_{double{kSectorBytes} / device.l1.read_bytes_per_cycle,
                         double{kSectorBytes} / device.l1.write_bytes_per_cycle},
      answers_(1) {}

void L1::preload(events::LineId id, events::SectorMask sectors) {
  Tags::Line* const found = tags_.find(id);
  Tags::Line& line = found != nullptr ? *found : tags_.allocate(id);
  line.state = (arrived_ - 1) << kValidBits | sectors;
  tags_.mark_used(line, Policy::normal);
}

void L1::log(const events::Requester& who, const Tags::Line& line, events::LineId evicted) {
  log_->push_back({who.time, line.id, evicted, tags_.set_holding(line), who.instruction});
}

inline void L1::make_room_for_answers(uint64_t more) {
  if (answered_ + more - arrived_ > last_of_ring_ + 1) [[unlikely]]
    grow_answers(answered_ + more - arrived_);
}

inline void L1::take_answer(bool is_load, uint32_t sectors, double answered_at) {
  const size_t link = is_load ? 0 : 1;
  const double start = std::max(link_free_at_[link], answered_at);
  link_free_at_[link] = start + std::popcount(sectors) * cycles_per_sector_[link];
  last_answer_ = std::max(last_answer_, to_cycle(start));
  answers_[answered_++ & last_of_ring_] = last_answer_;
}

inline void L1::forward(events::LineAccess& access, uint32_t words, Tags::Line* line,
                        const events::Requester& who, uint64_t block, bool is_load, Policy policy) {
  if (policy == Policy::bypass_l1) {
    if (line != nullptr && !is_load) line->state &= ~uint32_t{access.sectors};
    line = nullptr;
    access.lookup = Lookup::bypassed;
  } else if (line != nullptr) {
    access.lookup = Lookup::present;
  } else if (policy == Policy::no_allocate) {
    access.lookup = Lookup::bypassed;
  } else {
    events::LineId evicted = kNoLine;
    line = &tags_.allocate(access.line, evicted);
    if (log_ != nullptr) [[unlikely]]
      log(who, *line, evicted);
    line->state = (arrived_ - 1) << kValidBits;
  }
  access.set = line != nullptr ? tags_.set_holding(*line) : tags_.set_of(access.line);
  access.missed = line != nullptr ? access.sectors & ~line->state : access.sectors;

  events::SectorMask sent = is_load ? access.missed : access.sectors;
  if (line != nullptr) {
    tags_.mark_used(*line, policy);
    if (is_load) line->state = sent_ << kValidBits | (line->state & kValid);
    line->state |= access.sectors;
    if (!is_load) sent = queue_store(access, words, who.time);
  }
  if (sent == 0) return;
  ++sent_;
  if (meanwhile_ != nullptr) meanwhile_->fetch(2);
  Transfer& transfer = *outbox_.add_in_room(1);
  constexpr size_t kTransfersAhead = 4;
  events::fetch_to_write(&transfer + kTransfersAhead);
  std::memcpy(&transfer.who, &who, sizeof who);  // or the compiler would copy each field by itself
  transfer.line = access.line;
  transfer.words = words;
  transfer.block = block;
  transfer.sm = sm_;
  transfer.sectors = sent;
  transfer.policy = policy;
  if (is_long_) return take_answer(is_load, sent, to_double(who.time) + average_delay_);
  first_unanswered_ = std::min(first_unanswered_, who.time);
}

Arrival L1::access_from(const Progress& at, const events::Request& request, events::LineId origin,
                        uint64_t block, Policy policy) {
  outbox_.make_room();
  if (is_long_) make_room_for_answers(kWarpSize);
  const auto look_up = [&](bool is_load, Policy how) {
    const bool may_hit = is_load && how != Policy::bypass_l1;
    bool waits_for_l2 = false;
    uint32_t least_age = at.least_age;
    events::LineAccess* to = at.access;
    for (const events::Shape::Line& wanted :
         std::span(at.wanted, request.shape->lines.data() + request.shape->line_count)) {
      events::LineAccess access{
          .line = origin + wanted.index, .sectors = wanted.sectors, .is_transient = how != Policy::normal};
      Tags::Line* const line = tags_.find(access.line);
      if (may_hit && line != nullptr && (wanted.sectors & ~line->state) == 0) {
        tags_.mark_used(*line, how);
        least_age = std::min(least_age, age_of(*line));
        access.set = tags_.set_holding(*line);
        access.lookup = Lookup::present;
      } else {
        forward(access, wanted.words, line, request, block, is_load, how);
        waits_for_l2 = true;
      }
      *to++ = access;
    }
    return waits_for_l2 ? kInFlight + sent_ - 1 : arrival_of(request, least_age);
  };
  const bool is_load = request.operation == Operation::load;
  // Plain loads and stores, and atomics, get copies of the loop without the other cases.
  using events::with_widest_instructions;
  if (policy == Policy::normal && is_load)
    return with_widest_instructions([&] { return look_up(true, Policy::normal); });
  if (policy == Policy::normal)
    return with_widest_instructions([&] { return look_up(false, Policy::normal); });
  if (policy == Policy::bypass_l1 && !is_load)
    return with_widest_instructions([&] { return look_up(false, Policy::bypass_l1); });
  return with_widest_instructions([&] { return look_up(is_load, policy); });
}

// A store's data waits in its line until L2 takes it. A store that follows closely merges with it. One that
// comes later, but before the data has left, must not overwrite it, so it takes a new line and counts as a
// miss.
events::SectorMask L1::queue_store(events::LineAccess& access, uint32_t words, events::Cycle now) {
  events::SectorMask sent = access.sectors;
  const bool may_be_queued = access.missed != access.sectors;
  if (stores_hit_lines_ && access.lookup == Lookup::present) access.missed = 0;
  const bool is_held_up = sent_ - arrived_ + queue_lines_ > max_in_flight_;
  for (uint64_t back = 1; may_be_queued && back <= std::min<uint64_t>(queue_lines_, stores_queued_); ++back) {
    const Queued& earlier = queue_[(stores_queued_ - back) % kMaxQueued];
    if (sent_ - earlier.transfer > queue_lines_ || (earlier.leaves_at <= now && !is_held_up)) break;
    if (earlier.line != access.line || (earlier.sectors & access.sectors) == 0) continue;
    if (sent_ - earlier.transfer > merge_lines_) {
      access.missed = access.sectors;
      break;
    }
    const std::span<Transfer> unsent = outbox_.events();
    if (sent_ - earlier.transfer > unsent.size()) break;  // L2 has it already
    unsent.last(sent_ - earlier.transfer).front().words |= words;
    sent &= ~earlier.sectors;
    break;
  }
  if (sent == 0) return sent;
  const events::Cycle start =
      std::max(now + store_delay_, queue_[(stores_queued_ - 1) % kMaxQueued].leaves_at);
  queue_[stores_queued_++ % kMaxQueued] = {
      access.line, sent, sent_,
      start + 1 + static_cast<events::Cycle>(std::popcount(sent) * cycles_per_sector_[1])};
  return sent;
}

void L1::grow_answers(uint64_t count) {
  std::vector<events::Cycle> larger(std::bit_ceil(count));
  for (uint64_t transfer = arrived_; transfer != answered_; ++transfer)
    larger[transfer & (larger.size() - 1)] = answer_to(transfer);
  answers_ = std::move(larger);
  last_of_ring_ = answers_.size() - 1;
}

/// Returns how many of them L2 has served.
size_t L1::collect(std::span<const Transfer> transfers, events::Cycle served_until) {
  constexpr double kTransfersRemembered = 256;
  const auto is_served = [&](const Transfer& transfer) { return transfer.who.time < served_until; };
  transfers = {transfers.begin(), std::ranges::find_if_not(transfers, is_served)};
  make_room_for_answers(transfers.size());
  events::Cycle in_order = 0;
  double average = average_delay_;
  for (uint64_t number = collected_; const Transfer& transfer : transfers) {
    in_order = std::max(in_order, transfer.answered_at);
    average = average * (1 - 1 / kTransfersRemembered) +
              to_double(in_order - transfer.who.time) / kTransfersRemembered;
    if (number++ == answered_)
      take_answer(transfer.who.operation == Operation::load, transfer.sectors,
                  to_double(transfer.answered_at));
  }
  average_delay_ = average;
  collected_ += transfers.size();
  return transfers.size();
}

void L1::assume_answers() {
  make_room_for_answers(sent_ - answered_);
  uint64_t number = collected_ - collected_of_oldest_;
  for (const Outbox& outbox : handed_) {
    for (const Transfer& one : outbox.events()) {
      if (number++ == answered_)
        take_answer(one.who.operation == Operation::load, one.sectors,
                    to_double(one.who.time) + average_delay_);
    }
  }
}

void L1::begin_turn(events::Cycle served_until, bool is_long) {
  clock_at_turn_ = tags_.clock();
  last_sent_ = sent_;
  first_unanswered_ = kNever;
  while (!handed_.empty()) {
    const auto rest = handed_.front().events().subspan(collected_of_oldest_);
    const size_t served = collect(rest, served_until);
    collected_of_oldest_ += served;
    if (served != rest.size()) {
      first_unanswered_ = rest[served].who.time;
      break;
    }
    spare_.emplace_back(std::move(handed_.front())).clear();
    handed_.erase(handed_.begin());
    collected_of_oldest_ = 0;
  }
  if (!outbox_.has_room() && outbox_.events().empty() && !spare_.empty()) {
    outbox_ = std::move(spare_.back());
    spare_.pop_back();
  }
  is_long_ = is_long;
  if (is_long && awaits_answers()) assume_answers();
  if (!awaits_answers()) first_unanswered_ = kNever;
}

bool L1::has_used_tags() const { return tags_.clock() - clock_at_turn_ >= kManyAccesses; }

void L1::list_next_turn(events::FetchList& list) const {
  const size_t sent = sent_ - last_sent_;
  if (tags_.clock() != clock_at_turn_) tags_.list_victims(sent, list);
  if (!has_used_tags() && sent >= kManyAccesses) tags_.list_buckets(list);
  if (handed_.empty()) return;
  list.add_piece(handed_.data());
  const auto oldest = handed_.front().events().subspan(collected_of_oldest_);
  list.add(oldest.first(std::min(oldest.size(), sent + 1)));
  for (const uint64_t from : {arrived_, answered_}) {
    const auto ring = std::span(answers_).subspan(from & last_of_ring_);
    list.add(ring.first(std::min(ring.size(), sent + 1)));
  }
}

std::span<Transfer> L1::hand_over() {
  meanwhile_ = nullptr;
  return !outbox_.events().empty() ? handed_.emplace_back(std::move(outbox_)).events()
                                   : std::span<Transfer>();
}

}  // namespace warpglass::cache
