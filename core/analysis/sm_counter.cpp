#include "core/analysis/sm_counter.h"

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
}

void SmCounter::close(RequestClass& counted) {
  if (counted.count == 0) return;
  counted.requests->add(counted.shape, counted.count, counted.continues, counted.first_origin,
                        counted.last_origin);
  if (counted.l1 == nullptr) return;
  CacheSums& cell = *counted.l1;
  const uint64_t sectors = counted.count * counted.shape.actual;
  const uint64_t by_block = counted.not_by_warp - counted.not_by_block;
  const uint64_t by_nobody = sectors - counted.by_anyone;
  cell.sectors[static_cast<size_t>(counted.operation)] += sectors;
  cell.add_sectors(Toucher::same_warp, sectors - counted.not_by_warp);
  cell.add_sectors(Toucher::same_block, by_block);
  cell.add_sectors(Toucher::other_block, counted.not_by_block - by_nobody);
  cell.add_sectors(Toucher::nobody, by_nobody);
  const bool could_use_tile = counted.operation == events::Operation::load && counted.shape.addresses > 1;
  cell.block_shared_sectors += could_use_tile ? by_block : 0;
}

void SmCounter::add_footprints(Overlap::Footprint& footprint, const events::Request& request, uint64_t block,
                               events::LineId line, uint64_t not_by_block, uint64_t not_by_warp) {
  if (request.space != events::Space::global) return;
  footprint.add(line, SmTouch::mask_of(not_by_block));
  if (block == 0) warps_.footprint_of(request.warp)->add(line, SmTouch::mask_of(not_by_warp));
}

/// `count_set` adds one to a set's accesses or misses, and returns its group. Returns the first of the
/// batch's lines that belongs to none of its requests.
template <typename CountSet>
const events::LineAccess* SmCounter::add_requests(SmState& sm, const events::SmBatch& batch,
                                                  CountSet count_set) {
  SmHistory& history = sm.history;

  const events::LineAccess* access = batch.lines.data();
  for (const events::Request& request : batch.requests) {
    RequestClass& counted = classes_[request.class_id % kClassSlots];
    if (counted.id != request.class_id || request.class_id == 0) [[unlikely]]
      open(counted, request);
    ++counted.count;
    if (request.origin < counted.first_origin) [[unlikely]]
      counted.first_origin = request.origin;
    counted.last_origin = std::max(counted.last_origin, request.origin);
    const uint64_t& block = batch.blocks[request.slot];
    if (RequestSums::warp_order(block, request.warp) < counted.worse_below) [[unlikely]]
      counted.worse_below = counted.requests->consider(request, block);

    const uint64_t own = history.name_of(request.slot, request.warp);
    Overlap::Footprint* const footprint = sm.footprints[request.slot];
    for (const auto* end = access + counted.line_count; access != end; ++access) {
      const SmTouch touch = history.touch(*access, own);
      counted.not_by_warp += std::popcount(touch.not_by_warp);
      counted.not_by_block += std::popcount(touch.not_by_block);
      counted.by_anyone += std::popcount(touch.by_anyone);
      counted.l1->add_distance(touch.line, touch.distance);
      ++counted.accesses_by_group[count_set(request, access->set, &SetTally::Count::accesses)];
      LineCounts::Count& here = counted.along_buffer->at(access->line);
      here.sectors += std::popcount(access->sectors);
      if (access->missed != 0) [[unlikely]] {
        here.missed += std::popcount(access->missed);
        count_set(request, access->set, &SetTally::Count::misses);
        if (counted.l1->add_miss(*access, request.operation, touch.in_full(access->sectors),
                                 launch_.l1.lines()))
          l1_.sets.add_conflict(request.time, batch.sm, access->set);
      }
      if (footprint != nullptr && (block == 0 || touch.not_by_block != 0)) [[unlikely]]
        add_footprints(*footprint, request, block, access->line, touch.not_by_block, touch.not_by_warp);
    }
  }
  return access;
}

void SmCounter::add(SmState& sm, const events::SmBatch& batch) {
  using Count = SetTally::Count;
  sm.history.prefetch(batch.lines);
  SetTally& sets = l1_.sets;
  if (launch_.l1.sets > kFewSets) {
    add_requests(sm, batch, [&](const events::Request& request, uint32_t set, uint64_t Count::* what) {
      return sets.add(sets.at(request.time, batch.sm), set, what);
    });
    return;
  }
  for (events::SmBatch rest = batch; !rest.requests.empty();) {
    const events::Cycle time = rest.requests.front().time;
    sets.at(time, batch.sm);  // widens the columns to reach it
    const auto in_column = [&](const events::Request& request) {
      return sets.share_a_column(time, request.time);
    };
    const size_t count = std::ranges::partition_point(rest.requests, in_column) - rest.requests.begin();
    Count* const counts = batch_counts_.data();
    std::fill_n(counts, launch_.l1.sets, Count{});
    const events::LineAccess* next_line = events::with_widest_instructions([&] {
      return add_requests(sm, {batch.sm, batch.blocks, rest.requests.first(count), rest.lines},
                          [counts](const events::Request& /*request*/, uint32_t set, uint64_t Count::* what) {
                            ++(counts[set].*what);
                            return set;
                          });
    });
    sets.add(time, batch.sm, {counts, launch_.l1.sets});
    rest.requests = rest.requests.subspan(count);
    rest.lines = rest.lines.subspan(next_line - rest.lines.data());
  }
}

void SmCounter::add_traffic_to(Amounts& amounts) const {
  for (const auto& [key, cell] : l1_.cells) amounts.add_l1(cell);
  for (const RequestClass* counted : opened_) {
    if (counted->l1 != nullptr) amounts.add(Track::l1_sectors, counted->count * counted->shape.actual);
  }
}

void SmCounter::hand_over(Sums& sums) {
  for (RequestClass& counted : classes_) close(counted);
  sums.requests.merge(requests_);
  sums.l1.merge(l1_);
}

}  // namespace warpglass::analysis
