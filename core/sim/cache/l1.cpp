#include "core/sim/cache/l1.h"

#include <bit>

namespace warpglass::cache {

using events::Lookup;
using events::Operation;

L1::L1(const device::Device& device, const device::CacheGeometry& geometry, uint16_t sm)
    : tags_(geometry),
      hit_latency_(device.l1.latency),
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

void L1::prefetch(const events::Shape& shape, events::LineId origin) const {
  std::array<events::LineId, kWarpSize> ids;
  for (uint32_t i = 0; i < shape.line_count; ++i) ids[i] = origin + shape.lines[i].index;
  tags_.prefetch(std::span(ids).first(shape.line_count));
}

void L1::preload(events::LineId id, events::SectorMask sectors) {
  Tags::Line* const found = tags_.find(id);
  Tags::Line& line = found != nullptr ? *found : tags_.allocate(id);
  line.state = (arrived_ - 1) << kValidBits | sectors;
  tags_.mark_used(line, Policy::normal);
}

void L1::forward(events::LineAccess& access, uint32_t words, Tags::Line* line, const events::Requester& who,
                 uint64_t block, Policy policy) {
  constexpr uint32_t kValid = (1U << kValidBits) - 1;
  const bool is_load = who.operation == Operation::load;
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
      log_->push_back({who.time, access.line, evicted, line->set, who.instruction});
    line->state = (arrived_ - 1) << kValidBits;
  }
  access.set = line != nullptr ? line->set : tags_.set_of(access.line);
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
  outboxes_[open_].push_back(
      {{who, {.line = access.line, .sectors = sent}, static_cast<uint32_t>(block), sm_}, 0, words, policy});
  if (is_long_) take_answer(outboxes_[open_].back(), static_cast<double>(who.time) + average_delay_);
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
    std::vector<Transfer>& outbox = outboxes_[open_];
    if (sent_ - earlier.transfer <= outbox.size()) {
      outbox[outbox.size() - (sent_ - earlier.transfer)].words |= words;
    } else {
      break;  // L2 has it already
    }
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

void L1::grow_answers() {
  std::vector<events::Cycle> larger(std::bit_ceil(sent_ - arrived_));
  for (uint64_t transfer = arrived_; transfer != answered_; ++transfer)
    larger[transfer & (larger.size() - 1)] = answer_to(transfer);
  answers_ = std::move(larger);
}

void L1::take_answer(const Transfer& transfer, double answered_at) {
  if (sent_ - arrived_ > answers_.size()) grow_answers();
  const size_t link = transfer.access.operation == Operation::load ? 0 : 1;
  const double start = std::max(link_free_at_[link], answered_at);
  link_free_at_[link] = start + std::popcount(transfer.access.sectors) * cycles_per_sector_[link];
  last_answer_ = std::max(last_answer_, static_cast<events::Cycle>(start));
  answers_[answered_++ & (answers_.size() - 1)] = last_answer_;
}

void L1::begin_epoch(uint64_t epoch, bool is_long) {
  constexpr double kTransfersRemembered = 256;
  open_ = epoch % 2;
  std::vector<Transfer>& served = outboxes_[open_];
  const std::vector<Transfer>& being_served = outboxes_[1 - open_];
  const bool awaits_served = sent_ - answered_ > being_served.size();
  events::Cycle in_order = 0;
  events::for_each_fetched(std::span(served), [&](const Transfer& transfer) {
    events::fetch_to_write(&transfer);  // the next transfers go here
    in_order = std::max(in_order, transfer.answered_at);
    average_delay_ +=
        (static_cast<double>(in_order - transfer.access.time) - average_delay_) / kTransfersRemembered;
    if (awaits_served) take_answer(transfer, static_cast<double>(transfer.answered_at));
  });
  served.clear();
  is_long_ = is_long;
  if (is_long && !being_served.empty()) tags_.prefetch_all();
  if (!is_long || answered_ == sent_) return;
  for (const Transfer& transfer : being_served)
    take_answer(transfer, static_cast<double>(transfer.access.time) + average_delay_);
}

}  // namespace warpglass::cache
