#include "core/analysis/l2_counter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/sim/events/widest.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kBuffersPerInstruction = 4;

}  // namespace

L2Counter::L2Counter(const events::LaunchInfo& launch, DeviceHistory& history, LineCounts& along_buffers)
    : launch_(launch), history_(history), along_buffers_(along_buffers) {
  constexpr size_t kMaxClasses = 2048;
  classes_.resize(
      std::min(kMaxClasses, std::bit_ceil(kBuffersPerInstruction * launch.memory_instructions.size())));
}

void L2Counter::open(AccessClass& counted, const events::Requester& who, LevelSums& sums) {
  counted.cell != nullptr ? close(counted) : opened_.push_back(&counted);
  CacheSums& cell = sums.cell_of(launch_, who);
  counted = {.instruction = who.instruction,
             .buffer = who.buffer,
             .space = who.space,
             .operation = who.operation,
             .cell = &cell,
             .accesses_by_group = cell.accesses_by_group.data(),
             .along_buffer = &along_buffers_.strip_for(who)};
}

void L2Counter::close(AccessClass& counted) {
  const auto [read, written, check_bytes, missed_nearby, crossed, crossed_missed, partly_written, merged] =
      std::bit_cast<std::array<uint32_t, kOnwardFields>>(counted.onward);
  CacheSums& cell = *counted.cell;
  const auto operation = static_cast<size_t>(counted.operation);
  cell.sectors[operation] += counted.sectors;
  cell.add_sectors(Toucher::nobody, counted.first_touched);
  cell.add_sectors(Toucher::earlier_kernel, counted.inherited);
  cell.dram_bytes_read += read;
  cell.dram_bytes_written += written;
  cell.check_bytes_read += check_bytes;
  cell.missed_nearby[operation] += missed_nearby;
  cell.crossed += crossed;
  cell.crossed_missed += crossed_missed;
  cell.partly_written += partly_written;
  cell.merged += merged;
  traffic_.add(Track::l2_sectors, counted.sectors + crossed - merged);
  traffic_.add(Track::l2_missed, missed_nearby + crossed_missed);
  traffic_.add(Track::dram_read, read);
  traffic_.add(Track::dram_written, written);
  counted = {};
}

void L2Counter::close_all() {
  for (AccessClass* counted : opened_) close(*counted);
  opened_.clear();
}

inline void L2Counter::add_touched(std::span<const events::L2Access> accesses, const DeviceTouches& touches,
                                   LevelSums& sums) {
  constexpr size_t kMax = DeviceTouches::kMax;
  std::array<uint32_t, kMax> counts;
  for (size_t i = 0; i < accesses.size(); ++i)
    counts[i] = count_for(touches.toucher(i), touches.distances[i]);
  std::array<uint32_t, kMax> groups;
  sums.sets.add(accesses, groups.data());

  struct Miss {
    size_t index;
    CacheSums* cell;
  };
  std::array<Miss, kMax> misses;
  Miss* miss = misses.data();
  AccessClass* const classes = classes_.data();
  const uint32_t last_class = classes_.size() - 1;
  for (size_t i = 0; const events::L2Access& access : accesses) {
    AccessClass& counted =
        classes[(access.instruction * kBuffersPerInstruction + access.buffer) & last_class];
    if (counted.instruction != access.instruction || counted.buffer != access.buffer ||
        counted.space != access.space || counted.operation != access.operation) [[unlikely]]
      open(counted, access, sums);
    using Fields [[gnu::vector_size(sizeof(events::Onward))]] = uint16_t;
    counted.onward += __builtin_convertvector(std::bit_cast<Fields>(access.onward), OnwardSums);
    counted.sectors += std::popcount<uint32_t>(access.sectors);
    counted.first_touched += std::popcount(touches.first_touched[i]);
    ++counted.cell->distances[counts[i]];
    ++counted.accesses_by_group[groups[i]];
    counted.along_buffer->add(access);
    if (touches.inherits) counted.inherited += std::popcount(touches.inherited[i]);
    if (access.turns != 0) busiest_.add(access);
    *miss = {i++, counted.cell};
    miss += access.missed != 0 ? 1 : 0;
  }
  const uint64_t capacity = launch_.l2.lines() / launch_.l2.partitions;
  for (const auto [i, cell] : std::span(misses.data(), miss)) {
    const events::L2Access& access = accesses[i];
    if (cell->add_miss(access, access.operation, {touches.distances[i], touches.toucher(i)}, capacity,
                       [&] { return touches.first_touched[i]; }))
      sums.sets.add_conflict(access.time, access.sm, access.set);
  }
}

Amounts L2Counter::add(std::span<const events::L2Access> accesses, LevelSums& sums) {
  constexpr uint32_t kRoundsBeforeOverflow = UINT16_MAX / DeviceTouches::kMax;
  for (uint32_t round = 1; !accesses.empty(); ++round) {
    const DeviceTouches& touches = history_.touch_some(accesses);
    const auto some = accesses.first(touches.count);
    accesses = accesses.subspan(touches.count);
    events::with_widest_instructions([&] { add_touched(some, touches, sums); });
    if (accesses.empty() || round % kRoundsBeforeOverflow == 0) close_all();
  }
  return std::exchange(traffic_, {});
}

}  // namespace warpglass::analysis
