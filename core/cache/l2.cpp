#include "core/cache/l2.h"

#include <algorithm>
#include <bit>

#include <numeric>

#include "core/device/occupancy.h"

namespace warpglass::cache {
namespace {

using trace::Cycle;
using trace::kSectorBytes;
using trace::SectorMask;

SectorMask whole_sectors(uint32_t words) {
  SectorMask whole = 0;
  for (uint32_t sector = 0; sector < trace::kSectorsPerLine; ++sector)
    whole |= (words >> 8 * sector & 0xFF) == 0xFF ? 1U << sector : 0;
  return whole;
}

uint32_t words_of(SectorMask sectors) { return (sectors * 0x00204081U & 0x01010101U) * 0xFF; }

}  // namespace

using trace::Operation;

L2::L2(const device::Device& device) : l2_(device.l2), dram_(device.dram), slices_free_at_(l2_.slices) {
  device::CacheGeometry geometry = device::l2_geometry(device);
  sets_per_partition_ = geometry.sets /= geometry.partitions;
  for (uint32_t partition = 0; partition < geometry.partitions; ++partition)
    partitions_.emplace_back(geometry);
}

void L2::State::fill(SectorMask sectors, Cycle now, Cycle at) {
  filling = (filled_at > now ? filling : 0) | sectors;
  filled_at = std::max<Cycle>(filled_at, at);
}

// A counting sort, since an epoch has few cycles and many transfers.
void L2::sort_by_time(std::span<std::vector<Transfer>* const> outboxes) {
  trace::Cycle first = ~trace::Cycle{0};
  trace::Cycle last = 0;
  size_t count = 0;
  for (const auto* outbox : outboxes) {
    if (outbox->empty()) continue;
    first = std::min(first, outbox->front().access.time);
    last = std::max(last, outbox->back().access.time);
    count += outbox->size();
  }
  order_.resize(count);
  if (count == 0) return;
  starts_.assign(last - first + 2, 0);
  for (const auto* outbox : outboxes) {
    for (const Transfer& transfer : *outbox) ++starts_[transfer.access.time - first + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (auto* outbox : outboxes) {
    for (Transfer& transfer : *outbox) order_[starts_[transfer.access.time - first]++] = &transfer;
  }
}

std::span<const trace::L2Access> L2::serve(std::span<std::vector<Transfer>* const> outboxes) {
  constexpr size_t kLookAhead = 6;
  sort_by_time(outboxes);
  served_.swap(served_before_);
  served_.clear();
  for (size_t i = 0; i < order_.size(); ++i) {
    const auto coming = [&](size_t steps) {
      return order_[std::min(i + steps * kLookAhead, order_.size() - 1)];
    };
    trace::fetch_ahead(coming(3));
    trace::fetch_ahead(&coming(3)->policy);
    for (const Tags& tags : partitions_) {
      tags.prefetch_bucket(coming(2)->access.line);
      tags.prefetch_line(coming(1)->access.line);
    }
    order_[i]->answered_at = answer(served_.emplace_back(order_[i]->access), *order_[i]);
  }
  return served_;
}

void L2::preload(trace::LineId first, uint32_t count) {
  for (trace::LineId line = first; line != first + count; ++line) {
    trace::L2Access access{{}, {.line = line}};
    take_line(home_of(line), access, Policy::normal).state.valid = 0b1111;
  }
}

SectorMask L2::fetched_for(SectorMask missed) const {
  if (dram_.fetch_bytes == kSectorBytes || missed == 0) return missed;
  return dram_.fetch_bytes == trace::kLineBytes ? 0b1111
                                                : missed | (missed & 0b0101) << 1 | (missed & 0b1010) >> 1;
}

L2::Tags::Line& L2::take_line(uint32_t partition, trace::L2Access& access, Policy policy) {
  Tags& tags = partitions_[partition];
  Tags::Line* line = tags.find(access.line);
  access.lookup = line != nullptr ? trace::Lookup::present : trace::Lookup::absent;
  if (line == nullptr) {
    line = &tags.allocate(access.line);
    access.onward.dram_bytes_written +=
        std::popcount<uint8_t>(line->state.dirty) * (kSectorBytes + dram_.ecc_bytes);
    access.onward.dram_bytes_read +=
        (trace::kSectorsPerLine - std::popcount(whole_sectors(~line->state.lacking))) * kSectorBytes;
    line->state = {};
  }
  tags.mark_used(*line, policy);
  access.set = partition * sets_per_partition_ + line->set;
  return *line;
}

/// Returns when the slice gets to the access.
Cycle L2::pass_slice(uint32_t partition, const Tags::Line& line, SectorMask sectors, Cycle now) {
  double& free_at =
      slices_free_at_[static_cast<uint32_t>(line.set * partitions_.size() + partition) % l2_.slices];
  const double start = std::max(free_at, static_cast<double>(now));
  free_at = start + static_cast<double>(std::popcount(sectors) * kSectorBytes) / l2_.slice_bytes_per_cycle;
  return static_cast<Cycle>(start);
}

Cycle L2::access_home(trace::L2Access& access, SectorMask sectors, const Transfer& transfer, Cycle now) {
  const uint32_t home = home_of(access.line);
  Tags::Line& line = take_line(home, access, transfer.policy);
  State& state = line.state;
  now = pass_slice(home, line, sectors, now);

  SectorMask missed = sectors & ~state.valid;
  const bool is_store = access.operation == Operation::store;
  if (is_store && dram_.partial_writes == device::PartialWrites::filled_on_eviction)
    state.lacking = (state.lacking | words_of(missed)) & ~transfer.words;
  if (is_store)
    missed &=
        dram_.partial_writes == device::PartialWrites::filled_at_once ? ~whole_sectors(transfer.words) : 0;
  const SectorMask fetched = is_store ? missed : fetched_for(missed) & ~state.valid;
  const SectorMask dirtied = access.operation != Operation::load ? sectors & ~state.dirty : 0;
  access.missed = missed & access.sectors;
  access.onward.crossed_missed = std::popcount(missed);
  // Check bits are stored among the data, and a write has to read those of its neighbours.
  access.onward.dram_bytes_read +=
      std::popcount(fetched) * kSectorBytes + std::popcount<uint8_t>(fetched | dirtied) * dram_.ecc_bytes;
  state.valid |= sectors | fetched;
  state.dirty |= dirtied;

  Cycle done = now + l2_.latency;
  if (const uint32_t bytes = access.onward.dram_bytes_read + access.onward.dram_bytes_written; bytes != 0) {
    const double start = std::max(dram_free_at_, static_cast<double>(now));
    dram_free_at_ = start + static_cast<double>(bytes) / dram_.bytes_per_cycle;
    if (fetched != 0) state.fill(fetched, now, static_cast<Cycle>(start) + dram_.latency);
    done = static_cast<Cycle>(start) + l2_.latency;
  }
  if (access.turns != 0) {
    // Atomics on a line queue, and the lanes on one address take turns.
    state.fill(sectors, now, std::max<Cycle>(state.filled_at, done) + access.turns * l2_.atomic_cycles);
  }
  return is_store && fetched != 0 ? done : std::max(done, state.ready_for(sectors));
}

Cycle L2::access_copy(trace::L2Access& access, const Transfer& transfer, Cycle now) {
  const uint32_t partition = partition_of(access.sm);
  Tags::Line& line = take_line(partition, access, transfer.policy);
  State& state = line.state;
  now = pass_slice(partition, line, access.sectors, now);
  const bool is_load = access.operation == Operation::load;
  const SectorMask missed = is_load ? access.sectors & ~state.valid : 0;
  const SectorMask crossing = is_load ? fetched_for(missed) & ~state.valid : access.sectors;
  access.onward.missed_nearby = std::popcount(missed);
  access.onward.crossed = std::popcount(crossing);
  state.valid |= crossing;
  if (crossing != 0) {
    const Cycle back = access_home(access, crossing, transfer, now) + l2_.crossing_latency;
    if (!is_load) return back;
    state.fill(crossing, now, back);
  }
  return std::max(now + l2_.latency, state.ready_for(access.sectors));
}

Cycle L2::answer(trace::L2Access& access, const Transfer& transfer) {
  const Cycle now = launch_start_ + access.time;
  const uint32_t home = home_of(access.line);
  Cycle done = 0;
  if (home != partition_of(access.sm) && access.operation <= Operation::store) {
    done = access_copy(access, transfer, now);
  } else {
    done = access_home(access, access.sectors, transfer, now);
    access.onward.missed_nearby = std::exchange(access.onward.crossed_missed, 0);
    if (partitions_.size() > 1 && access.operation != Operation::load) {
      if (Tags::Line* stale = partitions_[1 - home].find(access.line)) stale->state.valid &= ~access.sectors;
    }
  }
  latest_answer_ = std::max(latest_answer_, done);
  return done - launch_start_;
}

}  // namespace warpglass::cache
