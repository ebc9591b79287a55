#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sim/cache/coalescer.h"
#include "core/sim/cache/crossbar.h"
#include "core/sim/cache/dram.h"
#include "core/sim/cache/l2_hint.h"
#include "core/sim/cache/l2_tags.h"

namespace warpglass::cache {

/// The L2 with DRAM behind it: sectored and write-back, in slices that each have their own bandwidth.
///
/// With two partitions, each line has its home in one, and each SM is attached to one. An SM's partition also
/// keeps a copy of the data that it passes to or from the other.
class L2 {
 public:
  explicit L2(const device::Device& device);

  /// Serves the transfers from before a time, and writes each answer into its transfer. Returns the accesses
  /// in order, valid until the call after the next.
  std::span<const events::L2Access> serve(Crossbar& crossbar, events::Cycle before = kNever);
  /// For the transfers of one outbox.
  std::span<const events::L2Access> serve(std::span<Transfer> transfers);

  /// The hints of the next launch, by memory instruction. Lines lose the priority that earlier ones gave
  /// them.
  void take_hints(std::span<const L2Hint> hints);

  /// When all that it has served is done.
  events::Cycle drained_at() const { return std::max(latest_answer_, bus_.free_at()) - launch_start_; }

  /// Keeps the contents for a launch whose clock starts again from zero.
  void end_launch() {
    latest_answer_ = launch_start_ += drained_at();
    bus_.rest();
  }

  struct Held {
    events::LineId line = 0;
    bool is_copy = false;  ///< It is not in its home partition.
    events::SectorMask valid = 0;
    events::SectorMask dirty = 0;
  };

  /// The oldest line of each set, then the second oldest, and so on.
  std::vector<Held> contents() const;
  bool holds(events::LineId line) {
    return static_cast<bool>(partitions_[home_of(line)].tags.find(line, set_of_(line)));
  }
  /// Makes each line in turn the latest of its set, at no cost in time.
  void preload(std::span<const Held> lines);

  /// The log must outlive the accesses that follow. A line is logged for each partition that takes it.
  void log_allocations(AllocationLog* log) { log_ = log; }

  uint32_t partition_of(uint16_t sm) const { return sm / 2U & last_partition_; }
  /// Whether this SM's loads and stores leave a copy of the line outside its home partition.
  bool keeps_copy(events::LineId line, uint16_t sm) const { return home_of(line) != partition_of(sm); }

 private:
  using Operation = events::Operation;
  using Slot = L2Tags::Slot;

  struct Partition {
    L2Tags tags;
    uint32_t number;
    /// For lines with `lacks_words`: the words of partly written sectors that hold no data yet.
    std::vector<uint32_t> lacking;
  };

  uint32_t home_of(events::LineId line) const { return line * 0x85EBCA6BU >> 31 & last_partition_; }
  L2Hint hint_of(const Transfer& transfer) const {
    return transfer.who.instruction < hints_.size() ? hints_[transfer.who.instruction] : L2Hint{};
  }
  uint32_t fetched_for(uint32_t missed, const Transfer& transfer) const;

  events::Cycle filled_at(Slot slot) const { return fill_base_ + slot.filled_at(); }
  events::Cycle ready_for(Slot slot, uint32_t sectors) const {
    return (slot.state().filling & sectors) != 0 ? filled_at(slot) : 0;
  }
  void fill(Slot slot, uint32_t sectors, events::Cycle now, events::Cycle at) const;
  void move_fill_base(events::Cycle now);

  void prefetch(uint32_t partition, uint32_t set) const;
  void prepare(const Transfer& transfer, events::L2Access& access) const;
  void serve_in_order(std::span<Transfer* const> transfers, events::L2Access* accesses);
  Slot take_slot(Partition& partition, events::L2Access& access, uint32_t set, Policy policy);
  Slot take_slot(Partition& partition, events::L2Access& access, uint32_t set, const Transfer& transfer) {
    if (!hints_.empty()) [[unlikely]]
      return take_slot_as_hinted(partition, access, set, transfer);
    return take_slot(partition, access, set, transfer.policy);
  }
  [[gnu::noinline]] Slot take_slot_as_hinted(Partition& partition, events::L2Access& access, uint32_t set,
                                             const Transfer& transfer);
  void spare_last_lines(Partition& partition, uint32_t set) const;
  double& slice_free_at(uint32_t partition, uint32_t set) {
    return slices_free_at_[slices_.remainder(set * geometry_.partitions + partition)];
  }
  void write_back(const Partition& partition, Slot slot, events::L2Access& access) const;
  // Each kind of access gets its own code, without the others' cases. A reduction is an atomic here.
  template <Operation What>
  Slot enter(uint32_t partition, events::L2Access& access, uint32_t set, uint32_t sectors,
             const Transfer& transfer, events::Cycle& now);
  template <Operation What>
  events::Cycle access_home(Slot slot, events::L2Access& access, uint32_t sectors, const Transfer& transfer,
                            events::Cycle now);
  template <Operation What>
  events::Cycle access_copy(Slot slot, events::L2Access& access, uint32_t set, const Transfer& transfer,
                            events::Cycle now);
  template <Operation What>
  events::Cycle look_up(events::L2Access& access, const Transfer& transfer, events::Cycle now);
  [[gnu::noinline]] events::Cycle join_or_look_up(events::L2Access& access, const Transfer& transfer,
                                                  events::Cycle now);
  events::Cycle answer(events::L2Access& access, const Transfer& transfer);

  device::L2Fields l2_;
  device::DramFields dram_;
  device::CacheGeometry geometry_;  ///< Of one partition.
  uint32_t last_partition_;
  SetMap set_of_;
  Divisor slices_;
  std::vector<Partition> partitions_;
  std::array<double, kSectorsPerLine + 1> slice_cycles_{};  ///< By the number of sectors.
  std::vector<double> slices_free_at_;
  Coalescer coalescer_;
  Dram bus_;
  std::vector<L2Hint> hints_;
  bool has_last_lines_ = false;  ///< Some line may be `is_evicted_last`.
  AllocationLog* log_ = nullptr;
  double atomic_fraction_ = 0;  ///< Of a cycle, carried to the next atomic.
  events::Cycle launch_start_ = 0;
  events::Cycle fill_base_ = 0;  ///< Slots count their times from it, in 32 bits. It is in the past.
  events::Cycle latest_answer_ = 0;

  Crossbar own_crossbar_;
  std::vector<events::L2Access> served_;
  std::vector<events::L2Access> served_before_;
};

}  // namespace warpglass::cache
