#include "core/analysis/profile.h"

#include <numeric>

#include "core/analysis/findings/hazard.h"
#include "core/analysis/timing.h"
#include "core/base/dim3.h"

namespace warpglass::analysis {
namespace {

constexpr size_t kMaxEarlierLaunches = 100;

std::vector<uint64_t> count_up_to(uint32_t count) {
  std::vector<uint64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Cuts the events into runs that are inside the range or outside it.
template <typename Event>
void for_each_side(std::span<const Event> events, report::Cycles range, const auto& visit) {
  while (!events.empty()) {
    const bool is_inside = range.contains(events.front().time);
    const auto end =
        std::ranges::find(events, !is_inside, [&](const Event& one) { return range.contains(one.time); });
    visit(std::span(events.begin(), end), is_inside);
    events = {end, events.end()};
  }
}

}  // namespace

Profile::Profile(const events::LaunchInfo& launch, unsigned workers, DeviceHistory& history,
                 uint64_t max_lock_spans)
    : launch_(launch),
      workers_(workers),
      sms_(launch_.sm_count),
      blocks_(corner_blocks(launch_.grid)),
      warps_(count_up_to(launch_.warps_per_block())),
      device_(history),
      l2_(launch_, launch_.l2),
      locks_(launch, max_lock_spans),
      arrays_(launch, workers),
      l2_counter_(launch, history, arrays_.l2_counts()),
      activity_(launch.sm_count, volume(launch.grid)) {
  device_.begin_launch();
}

SmState& Profile::state_for(const events::SmBatch& batch) {
  std::unique_ptr<SmState>& sm = sms_[batch.sm];
  if (!sm) sm = std::make_unique<SmState>(SmHistory(launch_.blocks_per_sm, launch_.warps_per_block()));
  if (sm->footprints.empty() || !std::ranges::equal(batch.blocks, sm->history.seated())) {
    sm->history.set_resident_blocks(batch.blocks);
    sm->footprints.clear();
    for (uint64_t block : batch.blocks) sm->footprints.push_back(blocks_.footprint_of(block));
    sm->has_footprints = std::ranges::count(sm->footprints, nullptr) != std::ssize(sm->footprints);
  }
  return *sm;
}

void Profile::observe_sm(unsigned worker, const events::SmBatch& batch) {
  if (!workers_[worker])
    workers_[worker] = std::make_unique<SmCounter>(launch_, warps_, arrays_.l1_counts(worker));
  SmState& sm = state_for(batch);
  if (!counted_) {
    workers_[worker]->add(sm, batch);
    return arrays_.add(batch);
  }
  std::span<const events::LineAccess> lines = batch.lines;
  for_each_side(batch.requests, counted_->range, [&](std::span<const events::Request> part, bool is_inside) {
    size_t count = 0;
    for (const events::Request& request : part) count += request.shape->line_count;
    (is_inside ? *workers_[worker] : counted_->other_requests)
        .add(sm, {batch.sm, batch.blocks, part, lines.first(count)});
    lines = lines.subspan(count);
  });
}

void Profile::expect_lines(uint32_t sm, std::span<const events::LineAccess> lines) const {
  if (sms_[sm]) sms_[sm]->history.expect(lines);
}

void Profile::list_state(uint32_t sm, events::FetchList& list) const {
  if (!sms_[sm]) return;
  list.add(std::span(sms_[sm].get(), 1));
  sms_[sm]->history.list_state(list);
}

void Profile::observe_sync(std::span<const events::SyncEvent> events) {
  for (const events::SyncEvent& event : events) {
    locks_.observe(event);
    hot_addresses_.observe(event);
  }
}

void Profile::observe_l2(std::span<const events::L2Access> accesses) {
  const auto add = [&](std::span<const events::L2Access> part, LevelSums& sums) {
    if (part.empty()) return;
    activity_.add(l2_counter_.add(part, sums), static_cast<double>(part.front().time),
                  static_cast<double>(part.back().time + 1));
  };
  if (!counted_) return add(accesses, l2_);
  for_each_side(accesses, counted_->range, [&](std::span<const events::L2Access> part, bool is_inside) {
    add(part, is_inside ? l2_ : counted_->other_l2);
  });
}

void Profile::read_activity(events::Cycle now, const events::CyclesSpent& spent) {
  Amounts so_far = l1_taken_;
  for (const std::unique_ptr<SmCounter>& worker : workers_) {
    if (worker) worker->add_traffic_to(so_far);
  }
  so_far.add(spent);
  activity_.read(now, so_far);
}

void Profile::add_pairs(report::Sharing& sharing) {
  sharing.blocks = blocks_.members();
  if (observed_share_ < 1)
    std::erase_if(sharing.blocks, [&](uint64_t block) { return block != 0 && !blocks_.has_touched(block); });
  sharing.block_pairs = blocks_.pairs();
  sharing.warps = launch_.warps_per_block();
  sharing.warp_pairs = warps_.pairs();
  sharing.pairs_cut = observed_share_ < 1 || blocks_.is_cut() || warps_.is_cut();
  const std::span<const uint64_t> inherited = observed_share_ < 1 ? inherited_ : device_.sectors_inherited();
  std::vector<report::LaunchSectors> launches;
  for (uint32_t earlier = 0; earlier < inherited.size(); ++earlier) {
    if (inherited[earlier] != 0) launches.push_back({earlier, inherited[earlier]});
  }
  std::ranges::stable_sort(launches, std::greater{}, &report::LaunchSectors::sectors);
  sharing.launches.assign(launches.begin(),
                          launches.begin() + std::min(launches.size(), kMaxEarlierLaunches));
  std::ranges::sort(sharing.launches, {}, &report::LaunchSectors::launch);
}

Sums Profile::take_sums() {
  Sums sums(launch_);
  l2_.sets.settle();
  std::swap(sums.l2, l2_);
  if (const BusiestLine::Count busiest = l2_counter_.take_busiest_line(); busiest.turns != 0) {
    sums.time.atomic_turns.resize(launch_.memory_instructions[busiest.instruction].location + 1);
    sums.time.atomic_turns.back() = static_cast<double>(busiest.turns);
  }
  for (std::unique_ptr<SmCounter>& worker : workers_) {
    if (worker) worker->hand_over(sums);
    worker.reset();
  }
  for (const auto& [key, cell] : sums.l1.cells) l1_taken_.add_l1(cell);
  return sums;
}

void Profile::finish(Sums& sums, std::span<const events::Issued> issued, events::Cycle cycles,
                     std::optional<events::Cycle> waiting_since, const DescribeInstruction& describe,
                     report::Kernel& kernel, const WhatIfFacts* facts) {
  CacheSums::Reach reach{.horizon = SmHistory::kHorizon};
  for (const std::unique_ptr<SmState>& sm : sms_) {
    if (sm) reach.farthest = std::max(reach.farthest, sm->history.distinct_lines());
  }

  const Totals totals{launch_, sums.requests, sums.l1.cells, sums.l2.cells, issued, reach, sums.time};
  const Timing timing(totals);
  tabulate(totals, describe, kernel, &timing);
  timing.fill(cycles, kernel);
  add_pairs(*kernel.sharing);
  locks_.finish(cycles, waiting_since, kernel);
  hot_addresses_.finish(launch_, locks_, kernel);
  for (report::HotAddress& hot : kernel.hot_addresses) hot.updates = scaled(hot.updates, 1 / observed_share_);
  kernel.findings = find_waste(totals, kernel, facts);
  add_hazards(kernel, locks_.hazards());
  kernel.details_cut = wants_details_ && !wants_details_(kernel);
  if (kernel.details_cut) return;
  kernel.arrays = arrays_.finish(totals, kernel);
  if (activity_.has_blocks()) kernel.activity = activity_.finish(totals, cycles, kernel);
  const auto sets_of = [&](LevelSums& level) {
    report::Sets sets = level.sets.finish(cycles);
    sets.groups = set_users(totals, level.cells, level.sets.groups());
    return sets;
  };
  kernel.sets = {sets_of(sums.l1), sets_of(sums.l2)};
}

report::Kernel outline_of(const events::LaunchInfo& launch, const Sums& sums) {
  report::Kernel kernel;
  tabulate({launch, sums.requests, sums.l1.cells, sums.l2.cells, {}, {.horizon = SmHistory::kHorizon}}, {},
           kernel);
  return kernel;
}

}  // namespace warpglass::analysis
