#include "core/cache/l1.h"

#include <bit>
#include <ranges>

namespace warpglass::cache {

using trace::Lookup;
using trace::Operation;

L1::L1(const device::Device& device, const device::CacheGeometry& geometry, uint16_t sm)
    : tags_(geometry),
      hit_latency_(device.l1.latency),
      most_in_flight_(device.l1.lines_in_flight),
      merge_lines_(device.l1.merge_lines),
      sm_(sm),
      cycles_per_sector_{double{trace::kSectorBytes} / device.l1.read_bytes_per_cycle,
                         double{trace::kSectorBytes} / device.l1.write_bytes_per_cycle},
      answers_(1) {}

void L1::forward(trace::LineAccess& access, uint32_t words, Tags::Line* line, const trace::Requester& who,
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
    line = &tags_.allocate(access.line);
    line->state = (arrived_ - 1) << kValidBits;
  }
  access.set = line != nullptr ? line->set : tags_.set_of(access.line);
  access.missed = line != nullptr ? access.sectors & ~line->state : access.sectors;

  trace::SectorMask sent = is_load ? access.missed : access.sectors;
  if (line != nullptr) {
    tags_.mark_used(*line, policy);
    if (is_load) line->state = sent_ << kValidBits | (line->state & kValid);
    line->state |= access.sectors;
    if (!is_load && access.missed != access.sectors) sent &= ~merge_store(access, words);
  }
  if (sent == 0) return;
  ++sent_;
  outboxes_[open_].push_back({{who, {.line = access.line, .sectors = sent}, block, sm_}, 0, words, policy});
}

// Stores wait briefly on their way out, and one that follows another to the same sectors joins it.
trace::SectorMask L1::merge_store(const trace::LineAccess& access, uint32_t words) {
  for (Transfer& waiting : outboxes_[open_] | std::views::reverse | std::views::take(merge_lines_)) {
    if (waiting.access.operation != Operation::store) break;
    if (waiting.access.line != access.line) continue;
    waiting.words |= words;
    return waiting.access.sectors;
  }
  return 0;
}

void L1::make_room_for_answers() {
  std::vector<trace::Cycle> larger(std::bit_ceil(sent_ - arrived_));
  for (uint64_t transfer = arrived_; transfer != answered_; ++transfer)
    larger[transfer & (larger.size() - 1)] = answer_to(transfer);
  answers_ = std::move(larger);
}

void L1::begin_epoch(uint64_t epoch) {
  open_ = epoch % 2;
  if (sent_ - arrived_ > answers_.size()) make_room_for_answers();
  for (const Transfer& transfer : outboxes_[open_]) {
    const size_t link = transfer.access.operation == Operation::load ? 0 : 1;
    const double start = std::max(link_free_at_[link], static_cast<double>(transfer.answered_at));
    link_free_at_[link] = start + std::popcount(transfer.access.sectors) * cycles_per_sector_[link];
    last_answer_ = std::max(last_answer_, static_cast<trace::Cycle>(start));
    answers_[answered_++ & (answers_.size() - 1)] = last_answer_;
  }
  outboxes_[open_].clear();
}

}  // namespace warpglass::cache
