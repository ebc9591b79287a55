#include "core/analysis/sm_counter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/sim/events/widest.h"

namespace warpglass::analysis {

SmCounter::SmCounter(const events::LaunchInfo& launch, Overlap& warps, LineCounts& along_buffers)
    : launch_(launch),
      warps_(warps),
      along_buffers_(along_buffers),
      requests_(launch.memory_instructions.size()),
      l1_(launch, launch.l1) {}

void SmCounter::open(RequestClass& counted, const events::Request& request) {
  if (counted.requests == nullptr) opened_.push_back(&counted);
  close(counted);
  CacheSums* l1 = request.space != events::Space::shared ? &l1_.cell_of(launch_, request) : nullptr;
  counted = {.id = request.class_id,
             .line_count = request.shape->line_count,
             .first_origin = request.origin,
             .last_origin = request.origin,
             .worse_below = ~uint64_t{0},
             .l1 = l1,
             .accesses_by_group = l1 != nullptr ? l1->accesses_by_group.data() : nullptr,
             .along_buffer = &along_buffers_.strip_for(request),
             .requests = &requests_.at({request.instruction, request.space, request.buffer}),
             .operation = request.operation,
             .continues = request.continues,
             .shape = static_cast<const events::ShapeMetrics&>(*request.shape)};
  if (request.remote_sectors != 0) counted.requests->add_remote(request);
}

void SmCounter::close(RequestClass& counted) {
  if (counted.count == 0) return;
  counted.requests->add(counted.shape, counted.count, counted.continues, counted.first_origin,
                        counted.last_origin);
  if (counted.l1 == nullptr) return;
  CacheSums& cell = *counted.l1;
  const auto [by_warp, by_warp_or_block, by_nobody, unused] = [&] {
    std::array<uint64_t, 4> sums = std::bit_cast<std::array<uint64_t, 4>>(counted.by_toucher);
    for (uint64_t& sum : sums) {
      sum = (sum & 0x0000FFFF0000FFFF) + (sum >> 16 & 0x0000FFFF0000FFFF);
      sum = (sum & UINT32_MAX) + (sum >> 32);
    }
    return sums;
  }();
  const uint64_t sectors = uint64_t{counted.count} * counted.shape.actual;
  const uint64_t by_block = by_warp_or_block - by_warp;
  cell.sectors[static_cast<size_t>(counted.operation)] += sectors;
  cell.add_sectors(Toucher::same_warp, by_warp);
  cell.add_sectors(Toucher::same_block, by_block);
  cell.add_sectors(Toucher::other_block, sectors - by_warp_or_block - by_nobody);
  cell.add_sectors(Toucher::nobody, by_nobody);
  const bool could_use_tile = counted.operation == events::Operation::load && counted.shape.addresses > 1;
  cell.block_shared_sectors += could_use_tile ? by_block : 0;
}

/// `first_warp` is the least `warp_order` in the batch.
inline SmCounter::RequestClass& SmCounter::add_request(const events::Request& request,
                                                       const events::SmBatch& batch, uint64_t first_warp) {
  constexpr uint16_t kMaxCount = INT16_MAX / kWarpSize;
  RequestClass& counted = classes_[request.class_id % kClassSlots];
  if (counted.id != request.class_id || request.class_id == 0 || counted.count == kMaxCount) [[unlikely]]
    open(counted, request);
  ++counted.count;
  if (request.origin < counted.first_origin) [[unlikely]]
    counted.first_origin = request.origin;
  counted.last_origin = std::max(counted.last_origin, request.origin);
  if (first_warp < counted.worse_below) [[unlikely]] {
    const uint64_t block = batch.blocks[request.slot];
    if (RequestSums::warp_order(block, request.warp) < counted.worse_below)
      counted.worse_below = counted.requests->consider(request, block);
  }
  return counted;
}

inline void SmCounter::choose_counts(size_t lines) {
  uint16_t* __restrict const counts = counts_.data();
  for (size_t i = 0; i < lines; ++i) counts[i] = count_for(touches_.toucher(i), touches_.distances[i]);
}

/// Adds all but the misses, and returns a bit for each of those, the last line's lowest. `count_set` adds one
/// to a set's accesses, and returns its group.
inline uint32_t SmCounter::add_lines(RequestClass& counted, Cursor& at, auto count_set) const {
  if (counted.line_count == 0) return 0;
  uint32_t misses = 0;
  constexpr Names kOwnNames{~uint64_t{0}, ~uint64_t{0}};
  const Names own = Names(SectorCounts{} + static_cast<int16_t>(at.own[at.line])) & kOwnNames;
  SectorCounts by_toucher = counted.by_toucher;
  CacheSums& cell = *counted.l1;
  for (const size_t end = at.line + counted.line_count; at.line != end; ++at.line) {
    const events::LineAccess access = at.lines[at.line];
    by_toucher -= (SectorCounts((own ^ at.of_sectors[at.line]) & compared_) == 0) &
                  SectorCounts(Names{} + kSectorFields.all[access.sectors]);
    ++cell.distances[at.counts[at.line]];
    ++counted.accesses_by_group[count_set(access.set)];
    counted.along_buffer->add(access);
    misses += misses + (access.missed != 0 ? 1 : 0);
  }
  counted.by_toucher = by_toucher;
  return misses;
}

/// The requests' lines start at index `line`, and the result is past their last. `count_set` adds one to a
/// set's accesses or misses, and returns its group.
template <typename CountSet>
size_t SmCounter::add_requests(const events::SmBatch& batch, size_t line, CountSet count_set) {
  return events::with_widest_instructions([&] {
    const uint64_t first_warp = RequestSums::warp_order(std::ranges::min(batch.blocks), 0);
    const uint64_t capacity = launch_.l1.lines();
    Cursor at{batch.lines.data(), touches_.own.data(), touches_.of_sectors.data(), counts_.data(), line};
    for (const CountSet count = count_set; const events::Request& request : batch.requests) {
      RequestClass& counted = add_request(request, batch, first_warp);
      const uint32_t misses = add_lines(
          counted, at, [&](uint32_t set) { return count(request, set, &SetTally::Count::accesses); });
      events::for_each_bit(misses, [&](uint32_t from_end) {
        const size_t i = at.line - 1 - from_end;
        const events::LineAccess& access = at.lines[i];
        count(request, access.set, &SetTally::Count::misses);
        const Touch touch{touches_.distances[i], toucher_of_count(at.counts[i]),
                          touches_.last[i].was_transient()};
        if (counted.l1->add_miss(access, counted.operation, touch, capacity,
                                 [&] { return touches_.by_nobody(i); }))
          l1_.sets.add_conflict(request.time, batch.sm, access.set);
      });
    }
    return at.line;
  });
}

void SmCounter::add_footprints(const SmState& sm, const events::SmBatch& batch) {
  size_t end = 0;
  for (const events::Request& request : batch.requests) {
    const size_t first = std::exchange(end, end + request.shape->line_count);
    Overlap::Footprint* const of_block = sm.footprints[request.slot];
    if (of_block == nullptr || request.space != events::Space::global) continue;
    Overlap::Footprint* const of_warp =
        batch.blocks[request.slot] == 0 ? warps_.footprint_of(request.warp) : nullptr;
    for (size_t line = first; line != end; ++line) {
      const events::LineAccess& access = batch.lines[line];
      if (touches_.is_own(line, access.sectors)) continue;
      of_block->add(access.line, access.sectors & touches_.not_by_block(line));
      if (of_warp != nullptr) of_warp->add(access.line, access.sectors & touches_.not_by_warp(line));
    }
  }
}

void SmCounter::add(SmState& sm, const events::SmBatch& batch) {
  using Count = SetTally::Count;
  sm.history.touch_all(batch.requests, batch.lines, touches_);
  if (sm.has_footprints) add_footprints(sm, batch);
  counts_.resize(touches_.distances.size());
  compared_ = Names{~uint64_t{0}, touches_.block_bits * kEachSector, ~uint64_t{0}};
  events::with_widest_instructions([&] { choose_counts(batch.lines.size()); });
  SetTally& sets = l1_.sets;
  if (launch_.l1.sets > kFewSets) {
    add_requests(batch, 0, [&](const events::Request& request, uint32_t set, uint64_t Count::* what) {
      return sets.add(sets.at(request.time, batch.sm), set, what);
    });
    return;
  }
  size_t line = 0;
  for (std::span<const events::Request> rest = batch.requests; !rest.empty();) {
    const events::Cycle time = rest.front().time;
    sets.at(time, batch.sm);  // widens the columns to reach it
    const auto in_column = [&](const events::Request& request) {
      return sets.share_a_column(time, request.time);
    };
    const size_t count =
        in_column(rest.back()) ? rest.size() : std::ranges::partition_point(rest, in_column) - rest.begin();
    Count* const counts = batch_counts_.data();
    std::fill_n(counts, launch_.l1.sets, Count{});
    line = add_requests({batch.sm, batch.blocks, rest.first(count), batch.lines}, line,
                        [this](const events::Request& /*request*/, uint32_t set, uint64_t Count::* what) {
                          ++(batch_counts_[set].*what);
                          return set;
                        });
    sets.add(time, batch.sm, {counts, launch_.l1.sets});
    rest = rest.subspan(count);
  }
}

void SmCounter::add_traffic_to(Amounts& amounts) const {
  for (const auto& [key, cell] : l1_.cells) amounts.add_l1(cell);
  for (const RequestClass* counted : opened_) {
    if (counted->l1 != nullptr)
      amounts.add(Track::l1_sectors, uint64_t{counted->count} * counted->shape.actual);
  }
}

void SmCounter::hand_over(Sums& sums) {
  for (RequestClass* counted : opened_) close(*counted);
  sums.requests.merge(requests_);
  sums.l1.merge(l1_);
}

}  // namespace warpglass::analysis
