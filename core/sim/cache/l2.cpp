#include "core/sim/cache/l2.h"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "core/base/errors.h"
#include "core/device/occupancy.h"
#include "core/sim/events/widest.h"

namespace warpglass::cache {
namespace {

using events::Cycle;
using events::SectorMask;

constexpr size_t kLookAhead = 8;

SectorMask whole_sectors(uint32_t words) {
  SectorMask whole = 0;
  for (uint32_t sector = 0; sector < kSectorsPerLine; ++sector)
    whole |= (words >> 8 * sector & 0xFF) == 0xFF ? 1U << sector : 0;
  return whole;
}

uint32_t words_of(SectorMask sectors) { return (sectors * 0x00204081U & 0x01010101U) * 0xFF; }

[[noreturn, gnu::noinline]] void refuse_long_queue() {
  throw InputError(
      "a request waits in L2 for over 2^31 cycles, which is the limit: check the device's figures");
}

device::CacheGeometry partition_geometry(const device::Device& device) {
  device::CacheGeometry geometry = device::l2_geometry(device);
  geometry.sets /= geometry.partitions;
  return geometry;
}

}  // namespace

L2::L2(const device::Device& device)
    : l2_(device.l2),
      dram_(device.dram),
      geometry_(partition_geometry(device)),
      last_partition_(geometry_.partitions - 1),
      set_of_(geometry_),
      slices_(l2_.slices),
      slices_free_at_(l2_.slices),
      coalescer_(l2_),
      bus_(device) {
  // A slice looks up one line per cycle.
  for (uint32_t sectors = 0; sectors <= kSectorsPerLine; ++sectors)
    slice_cycles_[sectors] =
        std::max(1.0, static_cast<double>(sectors * kSectorBytes) / l2_.slice_bytes_per_cycle);
  for (uint32_t partition = 0; partition < geometry_.partitions; ++partition)
    partitions_.push_back({L2Tags(geometry_), partition, std::vector<uint32_t>(geometry_.lines())});
}

void L2::fill(Slot slot, uint32_t sectors, Cycle now, Cycle at) const {
  const Cycle before = filled_at(slot);
  const Cycle after = std::max(before, at) - fill_base_;
  if (after > UINT32_MAX) refuse_long_queue();
  slot.state().filling = (before > now ? slot.state().filling : 0) | sectors;
  slot.filled_at() = after;
}

void L2::move_fill_base(Cycle now) {
  for (Partition& partition : partitions_)
    partition.tags.for_each_slot([&](Slot slot) { slot.filled_at() = std::max(filled_at(slot), now) - now; });
  fill_base_ = now;
}

void L2::prefetch(uint32_t partition, uint32_t set) const { partitions_[partition].tags.prefetch(set); }

/// Starts the access with its set within a partition, and prefetches the host memory that serving it will
/// read.
void L2::prepare(const Transfer& transfer, events::L2Access& access) const {
  const uint32_t set = set_of_(transfer.line);
  // In parts, since a whole one would be put together on the stack and read back.
  static_cast<events::Requester&>(access) = transfer.who;
  static_cast<events::LineAccess&>(access) = {.line = transfer.line, .set = set, .sectors = transfer.sectors};
  access.block = transfer.block;
  access.sm = transfer.sm;
  access.onward = {};
  if (coalescer_.takes(transfer)) coalescer_.prefetch(transfer);
  // A write also looks for a copy in the partition that its SM is not attached to.
  const uint32_t home = home_of(transfer.line);
  prefetch(home, set);
  prefetch(transfer.who.operation == Operation::load ? partition_of(transfer.sm) : home ^ last_partition_,
           set);
}

void L2::serve_in_order(std::span<Transfer* const> transfers, events::L2Access* accesses) {
  if (const Cycle now = launch_start_ + transfers.front()->who.time; now > fill_base_ + INT32_MAX)
    move_fill_base(now);
  // The host would drop prefetches that came in a burst.
  events::with_widest_instructions([=, this] {
    const size_t ahead = std::min(kLookAhead, transfers.size());
    for (size_t i = 0; i < transfers.size() + ahead; ++i) {
      if (i < transfers.size()) {
        events::fetch_to_write(accesses + i + kLookAhead);
        prepare(*transfers[i], accesses[i]);
      }
      if (i >= ahead) transfers[i - ahead]->answered_at = answer(accesses[i - ahead], *transfers[i - ahead]);
    }
  });
}

std::span<const events::L2Access> L2::serve(Crossbar& crossbar, Cycle before) {
  served_.swap(served_before_);
  size_t count = 0;
  for (auto transfers = crossbar.take(before); !transfers.empty(); transfers = crossbar.take(before)) {
    served_.resize(std::max(served_.size(), count + transfers.size()));
    serve_in_order(transfers, &served_[count]);
    count += transfers.size();
  }
  return std::span(served_).first(count);
}

std::span<const events::L2Access> L2::serve(std::span<Transfer> transfers) {
  own_crossbar_.send(transfers);
  return serve(own_crossbar_);
}

std::vector<L2::Held> L2::contents() const {
  std::vector<std::vector<Held>> by_age(geometry_.ways);
  for (uint32_t set = 0; set < geometry_.sets; ++set) {
    for (uint32_t number = 0; number < partitions_.size(); ++number) {
      auto age = by_age.begin();
      partitions_[number].tags.for_each_by_age(set, [&](events::LineId line, L2Tags::State state) {
        if (state.valid != 0) age->push_back({line, number != home_of(line), state.valid, state.dirty});
        ++age;
      });
    }
  }
  std::vector<Held> held;
  for (const std::vector<Held>& lines : by_age) held.insert(held.end(), lines.begin(), lines.end());
  return held;
}

void L2::preload(std::span<const Held> lines) {
  const auto partition_for = [&](const Held& held) { return home_of(held.line) ^ (held.is_copy ? 1 : 0); };
  for (size_t i = 0; i < lines.size(); ++i) {
    const Held& coming = lines[std::min(i + kLookAhead, lines.size() - 1)];
    prefetch(partition_for(coming), set_of_(coming.line));
    const Held& held = lines[i];
    events::L2Access access{{}, {.line = held.line}};
    L2Tags::State& state =
        take_slot(partitions_[partition_for(held)], access, set_of_(held.line), Policy::normal).state();
    // Atomics that queue for the line keep their places.
    state = {held.valid, state.filling, held.dirty};
  }
}

void L2::take_hints(std::span<const L2Hint> hints) {
  hints_.assign(hints.begin(), hints.end());
  if (!std::exchange(has_last_lines_, false)) return;
  for (Partition& partition : partitions_)
    partition.tags.for_each_slot([](Slot slot) { slot.state().is_evicted_last = 0; });
}

uint32_t L2::fetched_for(uint32_t missed, const Transfer& transfer) const {
  const uint32_t bytes = std::max<uint32_t>(dram_.fetch_bytes, hint_of(transfer).fetch_bytes);
  if (bytes == kSectorBytes) return missed;
  return bytes >= kLineBytes ? 0b1111 : missed | (missed & 0b0101) << 1 | (missed & 0b1010) >> 1;
}

inline void L2::write_back(const Partition& partition, Slot slot, events::L2Access& access) const {
  L2Tags::State& state = slot.state();
  if (state.dirty == 0 && state.lacks_words == 0) return;
  access.onward.dram_bytes_written += std::popcount<uint32_t>(state.dirty) * (kSectorBytes + dram_.ecc_bytes);
  if (state.lacks_words != 0) {
    const uint32_t lacking = partition.lacking[partition.tags.number_of(slot)];
    access.onward.dram_bytes_read +=
        (kSectorsPerLine - std::popcount(whole_sectors(~lacking))) * kSectorBytes;
  }
  state.dirty = state.lacks_words = 0;
}

L2::Slot L2::take_slot(Partition& partition, events::L2Access& access, uint32_t set, Policy policy) {
  const events::LineId line = access.line;
  const auto [slot, evicted] = partition.tags.take(line, set, policy);
  const Slot aged = partition.tags.of_age(slot, l2_.write_back_age);
  access.set = partition.number * geometry_.sets + set;
  if (evicted == line) {
    access.lookup = events::Lookup::present;
  } else {
    if (log_ != nullptr) [[unlikely]]
      log_->push_back({access.time, line, evicted, access.set, access.instruction});
    write_back(partition, slot, access);
    slot.state() = {};
    slot.filled_at() = 0;
    access.lookup = events::Lookup::absent;
  }
  if (aged) write_back(partition, aged, access);
  return slot;
}

/// Renews the lines that are to be evicted last, until another line is the set's oldest. They may take as
/// much of the set as an A100 lets persisting data take of its L2.
void L2::spare_last_lines(Partition& partition, uint32_t set) const {
  constexpr double kMaxShare = 0.75;
  boost::container::small_vector<events::LineId, 16> oldest;
  uint32_t others = 0;
  partition.tags.for_each_by_age(set, [&](events::LineId line, L2Tags::State state) {
    others += state.is_evicted_last != 0 ? 0 : 1;
    if (others == 0) oldest.push_back(line);
  });
  if (geometry_.ways - others > kMaxShare * geometry_.ways) return;
  for (const events::LineId line : oldest) partition.tags.take(line, set, Policy::normal);
}

L2::Slot L2::take_slot_as_hinted(Partition& partition, events::L2Access& access, uint32_t set,
                                 const Transfer& transfer) {
  using enum L2Hint::Priority;
  if (has_last_lines_ && !partition.tags.find(access.line, set)) spare_last_lines(partition, set);
  const L2Hint::Priority priority = hint_of(transfer).priority_of(access.line);
  const Slot slot = take_slot(partition, access, set,
                              priority == evict_unchanged ? transfer.policy
                              : priority == evict_first   ? Policy::evict_first
                                                          : Policy::normal);
  if (priority != evict_unchanged) slot.state().is_evicted_last = priority == evict_last ? 1 : 0;
  has_last_lines_ |= priority == evict_last;
  return slot;
}

/// Takes the line's slot in a partition, and its turn at the slice, which moves `now` on.
template <events::Operation What>
L2::Slot L2::enter(uint32_t partition, events::L2Access& access, uint32_t set, uint32_t sectors,
                   const Transfer& transfer, Cycle& now) {
  const Slot slot = take_slot(partitions_[partition], access, set, transfer);
  double& free_at = slice_free_at(partition, set);
  const double start = std::max(free_at, to_double(now));
  free_at = start + slice_cycles_[std::popcount(sectors)];
  now = to_cycle(start);
  if (What == Operation::store && transfer.words != UINT32_MAX && partition == home_of(access.line)) {
    access.onward.partly_written = std::popcount(sectors & ~whole_sectors(transfer.words));
    free_at += access.onward.partly_written * l2_.partial_write_cycles;
  }
  return slot;
}

template <events::Operation What>
Cycle L2::access_home(Slot slot, events::L2Access& access, uint32_t sectors, const Transfer& transfer,
                      Cycle now) {
  constexpr bool kIsStore = What == Operation::store;
  events::Onward& onward = access.onward;
  L2Tags::State& state = slot.state();
  const uint32_t valid = state.valid;
  uint32_t missed = sectors & ~valid;
  if constexpr (kIsStore) {
    const uint32_t unwritten = words_of(missed) & ~transfer.words;
    if (dram_.partial_writes == device::PartialWrites::filled_on_eviction &&
        (state.lacks_words | unwritten) != 0) {
      Partition& home = partitions_[home_of(access.line)];
      uint32_t& lacking = home.lacking[home.tags.number_of(slot)];
      lacking = (state.lacks_words != 0 ? lacking & ~transfer.words : 0) | unwritten;
      state.lacks_words = lacking != 0 ? 1 : 0;
    }
    missed &=
        dram_.partial_writes == device::PartialWrites::filled_at_once ? ~whole_sectors(transfer.words) : 0;
  }

  uint32_t fetched = 0;
  if (missed != 0) {
    fetched = kIsStore ? missed : fetched_for(missed, transfer) & ~valid;
    access.missed = missed & access.sectors;
    onward.crossed_missed = std::popcount(missed);
    onward.check_bytes_read = bus_.check_bytes_for(access.line, fetched, now);
    onward.dram_bytes_read += std::popcount(fetched) * kSectorBytes + onward.check_bytes_read;
  }
  state.valid = valid | sectors | fetched;
  if (What != Operation::load) state.dirty |= sectors;

  Cycle done = now + l2_.latency;
  if (const uint32_t bytes = onward.dram_bytes_read + onward.dram_bytes_written; bytes != 0) {
    const Cycle start = bus_.transfer(bytes, now);
    if (fetched != 0) fill(slot, fetched, now, start + bus_.latency());
    done = start + l2_.latency;
  }
  if (access.turns != 0) {
    // Atomics on one line queue up, and lanes on one address are serialised.
    atomic_fraction_ += access.turns * l2_.atomic_cycles;
    const Cycle cycles = to_cycle(atomic_fraction_);
    atomic_fraction_ -= to_double(cycles);
    fill(slot, sectors, now, std::max(filled_at(slot), done) + cycles);
  }
  return kIsStore && fetched != 0 ? done : std::max(done, ready_for(slot, sectors));
}

template <events::Operation What>
Cycle L2::access_copy(Slot slot, events::L2Access& access, uint32_t set, const Transfer& transfer,
                      Cycle now) {
  constexpr bool kIsLoad = What == Operation::load;
  const uint32_t sectors = access.sectors;
  const uint32_t valid = slot.state().valid;
  if (const uint32_t missed = sectors & ~valid; !kIsLoad || missed != 0) {
    const uint32_t crossing = kIsLoad ? fetched_for(missed, transfer) & ~valid : sectors;
    access.onward.missed_nearby = kIsLoad ? std::popcount(missed) : 0;
    access.onward.crossed = std::popcount(crossing);
    slot.state().valid = valid | crossing;
    Cycle at_home = now;
    const Slot home = enter<What>(home_of(access.line), access, set, crossing, transfer, at_home);
    const Cycle back = access_home<What>(home, access, crossing, transfer, at_home) + l2_.crossing_latency;
    if (!kIsLoad) return back;
    fill(slot, crossing, now, back);
  } else if (const uint32_t bytes = access.onward.dram_bytes_read + access.onward.dram_bytes_written;
             bytes != 0) {
    bus_.transfer(bytes, now);
  }
  return std::max(now + l2_.latency, ready_for(slot, sectors));
}

template <events::Operation What>
Cycle L2::look_up(events::L2Access& access, const Transfer& transfer, Cycle now) {
  const uint32_t set = access.set;
  const uint32_t sectors = access.sectors;
  const uint32_t first = What == Operation::atomic ? home_of(access.line) : partition_of(access.sm);
  const Slot slot = enter<What>(first, access, set, sectors, transfer, now);
  // A plain hit is the same in either partition, which spares a branch that the host cannot predict.
  if (What == Operation::load && ((sectors & ~slot.state().valid) | access.onward.dram_bytes_read |
                                  access.onward.dram_bytes_written | access.turns) == 0)
    return std::max(now + l2_.latency, ready_for(slot, sectors));
  if (What != Operation::atomic && first != home_of(access.line))
    return access_copy<What>(slot, access, set, transfer, now);
  const Cycle done = access_home<What>(slot, access, sectors, transfer, now);
  access.onward.missed_nearby = std::exchange(access.onward.crossed_missed, 0);
  if (What != Operation::load && last_partition_ != 0) {
    if (const Slot stale = partitions_[1 - home_of(access.line)].tags.find(access.line, set))
      stale.state().valid &= ~access.sectors;
  }
  return done;
}

/// For a load whose slice is busy.
Cycle L2::join_or_look_up(events::L2Access& access, const Transfer& transfer, Cycle now) {
  return events::with_widest_instructions([&] {
    const uint32_t nearby = partition_of(access.sm);
    if (const auto joined = coalescer_.join(transfer, nearby, now)) {
      access.lookup = events::Lookup::present;
      access.set += nearby * geometry_.sets;
      access.onward.merged = std::popcount(access.sectors);
      return *joined;
    }
    const Cycle queued_until = to_cycle(slice_free_at(nearby, access.set));
    const Cycle done = look_up<Operation::load>(access, transfer, now);
    coalescer_.note(transfer, nearby, queued_until, done);
    return done;
  });
}

Cycle L2::answer(events::L2Access& access, const Transfer& transfer) {
  const Cycle now = launch_start_ + access.time;
  const Cycle done = [&] {
    if (access.operation == Operation::store) return look_up<Operation::store>(access, transfer, now);
    if (access.operation != Operation::load) return look_up<Operation::atomic>(access, transfer, now);
    if (coalescer_.takes(transfer) && to_cycle(slice_free_at(partition_of(access.sm), access.set)) > now)
      return join_or_look_up(access, transfer, now);
    return look_up<Operation::load>(access, transfer, now);
  }();
  latest_answer_ = std::max(latest_answer_, done);
  return done - launch_start_;
}

}  // namespace warpglass::cache
