#include "core/analysis/reuse/set_tally.h"

#include <algorithm>
#include <utility>

#include "core/analysis/cells.h"
#include "core/sim/events/widest.h"

namespace warpglass::analysis {

SetTally::SetTally(const events::Cache& cache, uint32_t sm_count)
    : cache_(cache),
      sm_count_(sm_count),
      sets_per_group_((cache.sets + kMaxGroups - 1) / kMaxGroups),
      groups_((cache.sets + sets_per_group_ - 1) / sets_per_group_),
      group_of_(cache.sets) {
  for (uint32_t group = 0, set = 0; group < groups_; ++group, set += sets_per_group_)
    std::fill_n(&group_of_[set], std::min(sets_per_group_, cache.sets - set), group);
  while ((sm_count - 1) >> sm_shift_ >= kMaxSmColumns) ++sm_shift_;
}

void SetTally::set_time_columns(size_t columns) {
  sets_.resize(cache_.sets);
  by_sm_.resize((((sm_count_ - 1) >> sm_shift_) + size_t{1}) * groups_);
  by_time_.reserve(size_t{kTimeColumns} * groups_);
  by_time_.resize(columns * groups_);
  time_columns_ = columns;
}

void SetTally::add_column(size_t to, const Count* from) {
  for (uint32_t group = 0; group < groups_; ++group) by_time_[to * groups_ + group] += from[group];
}

void SetTally::widen_columns() {
  ++time_shift_;
  for (size_t column = 1; column < time_columns_; ++column) {
    add_column(column / 2, &by_time_[column * groups_]);
    std::fill_n(&by_time_[column * groups_], groups_, Count{});
  }
  set_time_columns((time_columns_ + 1) / 2);
}

void SetTally::widen_columns_for(events::Cycle time) {
  while (time >> time_shift_ >= kTimeColumns) widen_columns();
  set_time_columns(std::max<size_t>(time_columns_, (time >> time_shift_) + 1));
}

void SetTally::add(events::Cycle time, uint32_t sm, std::span<const Count> counts) {
  const Columns columns = at(time, sm);
  for (size_t set = 0; set < counts.size(); ++set) {
    columns.by_time[set] += counts[set];
    columns.by_sm[set] += counts[set];
  }
}

/// `add_to_cells` is given each access's set, its cell by SM, and whether it missed.
void SetTally::add(std::span<const events::L2Access> accesses, uint32_t* groups, auto add_to_cells) {
  events::with_widest_instructions([=, this]() {
    uint32_t* group = groups;
    for (auto access = accesses.begin(); access != accesses.end();) {
      Count* const by_time = at(access->time, 0).by_time;
      const events::Cycle width = events::Cycle{1} << time_shift_;
      const events::Cycle start = access->time & -width;
      const uint8_t* const group_of = group_of_.data();
      const size_t row = groups_;
      for (const unsigned sm_shift = sm_shift_; access != accesses.end() && access->time - start < width;
           ++access) {
        const uint32_t misses = access->missed != 0 ? 1 : 0;
        const size_t own = *group++ = group_of[access->set];
        by_time[own] += {1, misses};
        add_to_cells(access->set, (access->sm >> sm_shift) * row + own, misses);
      }
    }
  });
}

void SetTally::add(std::span<const events::L2Access> accesses, uint32_t* groups) {
  constexpr uint64_t kWorthNarrowCounts = 1 << 15;
  unsettled_ += accesses.size();
  if (unsettled_ < kWorthNarrowCounts) {
    return add(accesses, groups, [this](size_t set, size_t cell, uint32_t misses) {
      sets_[set] += {1, misses};
      by_sm_[cell] += {1, misses};
    });
  }
  at(accesses.front().time, 0);
  narrow_.resize(sets_.size() + by_sm_.size());
  add(accesses, groups,
      [this, narrow = narrow_.data(), sets = sets_.size()](size_t set, size_t cell, uint32_t misses) {
        for (const size_t index : {set, sets + cell}) {
          narrow[index] += 1 + (misses << 16);
          if ((narrow[index] & UINT16_MAX) == UINT16_MAX) [[unlikely]]
            carry(index);
        }
      });
}

void SetTally::carry(size_t index) {
  const uint32_t counts = std::exchange(narrow_[index], 0);
  (index < sets_.size() ? sets_[index] : by_sm_[index - sets_.size()]) += {counts & UINT16_MAX, counts >> 16};
}

void SetTally::settle() {
  for (size_t index = 0; index < narrow_.size(); ++index) carry(index);
  narrow_ = {};
  unsettled_ = 0;
}

SetTally& SetTally::conflicts() {
  return conflicts_.empty() ? conflicts_.emplace_back(cache_, sm_count_) : conflicts_.front();
}

void SetTally::add_conflict(events::Cycle time, uint32_t sm, uint32_t set) {
  SetTally& tally = conflicts();
  tally.add(tally.at(time, sm), set, &Count::accesses);
}

void SetTally::merge(const SetTally& other) {
  for (const SetTally& more : other.conflicts_) conflicts().merge(more);
  if (other.time_columns_ == 0) return;
  while (time_shift_ < other.time_shift_) widen_columns();
  widen_columns_for((other.time_columns_ - 1) << other.time_shift_);
  for (size_t column = 0; column < other.time_columns_; ++column)
    add_column(column >> (time_shift_ - other.time_shift_), &other.by_time_[column * groups_]);
  add_each(sets_, other.sets_);
  add_each(by_sm_, other.by_sm_);
}

void SetTally::for_each_column(double start, double end, auto visit) {
  end = std::max(end, start + 1);
  widen_columns_for(static_cast<events::Cycle>(end));
  const double width = std::ldexp(1, static_cast<int>(time_shift_));
  for (auto column = static_cast<size_t>(start / width); static_cast<double>(column) * width < end;
       ++column) {
    const double first = static_cast<double>(column) * width;
    visit(column, (std::min(end, first + width) - std::max(start, first)) / (end - start));
  }
}

void SetTally::add_spread(const SetTally& other, double factor, double start, double end) {
  for (const SetTally& more : other.conflicts_) conflicts().add_spread(more, factor, start, end);
  const auto times = [&](Count count, double share) {
    return Count{scaled(count.accesses, factor * share), scaled(count.misses, factor * share)};
  };
  std::vector<Count> by_group(groups_);
  widen_columns_for(0);
  for (size_t set = 0; set < other.sets_.size(); ++set) sets_[set] += times(other.sets_[set], 1);
  for (size_t cell = 0; cell < other.by_sm_.size(); ++cell) {
    by_sm_[cell] += times(other.by_sm_[cell], 1);
    by_group[cell % groups_] += other.by_sm_[cell];
  }
  for_each_column(start, end, [&](size_t column, double share) {
    for (uint32_t group = 0; group < groups_; ++group)
      by_time_[column * groups_ + group] += times(by_group[group], share);
  });
}

void SetTally::take_miss_times(const SetTally& smaller, double its_end, double end) {
  widen_columns_for(static_cast<events::Cycle>(end) + 1);
  std::vector<double> misses(kTimeColumns);
  const double width = std::ldexp(end / std::max(its_end, 1.0), static_cast<int>(smaller.time_shift_));
  for (size_t cell = 0; cell < smaller.by_time_.size(); ++cell) {
    const size_t column = cell / smaller.groups_;
    const double start = std::min(static_cast<double>(column) * width, std::max(end - 1, 0.0));
    for_each_column(start, std::min(end, start + width), [&](size_t own, double share) {
      misses[own] += share * static_cast<double>(smaller.by_time_[cell].misses);
    });
  }
  // Large enough to keep the proportions until `scale_to`.
  constexpr double kPrecision = 1024;
  for (size_t column = 0; column < time_columns_; ++column) {
    const auto cells = std::span(by_time_).subspan(column * groups_, groups_);
    double accesses = 1;
    for (const Count& count : cells) accesses += static_cast<double>(count.accesses);
    for (Count& count : cells) count.misses = scaled(count.accesses, kPrecision * misses[column] / accesses);
  }
}

void SetTally::scale_to(Count total, uint64_t conflict_misses) {
  scale_counts_to(total);
  // Under a hash, or where the windows saw none, each miss is as likely to be one.
  if (conflict_misses == 0 || cache_.is_hashed) conflicts_.clear();
  if (conflict_misses == 0) return;
  if (conflicts_.empty()) {
    SetTally like_misses = *this;
    for (std::vector<Count>* counts : {&like_misses.sets_, &like_misses.by_time_, &like_misses.by_sm_}) {
      for (Count& count : *counts) count = {count.misses};
    }
    conflicts_.push_back(std::move(like_misses));
  }
  conflicts().scale_counts_to({conflict_misses});
}

void SetTally::scale_counts_to(Count total) {
  const auto ratio = [](uint64_t to, uint64_t from) {
    return static_cast<double>(to) / static_cast<double>(std::max<uint64_t>(from, 1));
  };
  for (std::vector<Count>* counts : {&sets_, &by_time_, &by_sm_}) {
    Count counted;
    for (const Count& count : *counts) counted += count;
    for (Count& count : *counts) {
      // Where the windows saw no miss, each access is as likely to be one.
      const uint64_t misses = counted.misses != 0
                                  ? scaled(count.misses, ratio(total.misses, counted.misses))
                                  : scaled(count.accesses, ratio(total.misses, counted.accesses));
      count.accesses = scaled(count.accesses, ratio(total.accesses, counted.accesses));
      count.misses = std::min(count.accesses, misses);
    }
  }
}

report::Heatmap SetTally::heatmap(const std::vector<Count>& cells, uint64_t columns, unsigned shift) const {
  report::Heatmap map{.column_width = uint64_t{1} << shift};
  for (uint32_t group = 0; group < groups_; ++group) {
    auto& accesses = map.accesses.emplace_back(columns);
    auto& misses = map.misses.emplace_back(columns);
    for (uint64_t column = 0; column < columns; ++column) {
      accesses[column] = cells[column * groups_ + group].accesses;
      misses[column] = cells[column * groups_ + group].misses;
    }
  }
  return map;
}

void SetTally::add_conflicts_to(report::Sets& sets, events::Cycle cycles) {
  while (conflicts().time_shift_ < time_shift_) conflicts().widen_columns();
  report::Sets counted = conflicts().finish(cycles);
  // Sampled counts are rounded one by one.
  const auto within = [](std::vector<uint64_t> counts, const std::vector<uint64_t>& misses) {
    counts.resize(misses.size());
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = std::min(counts[i], misses[i]);
    return counts;
  };
  sets.conflicts = within(std::move(counted.accesses), sets.misses);
  for (const auto map : {&report::Sets::by_time, &report::Sets::by_sm}) {
    auto& rows = (sets.*map).conflicts.emplace();
    for (uint32_t group = 0; group < groups_; ++group)
      rows.push_back(within(std::move((counted.*map).accesses[group]), (sets.*map).misses[group]));
  }
}

report::Sets SetTally::finish(events::Cycle cycles) {
  widen_columns_for(cycles);
  report::Sets result{.ways = cache_.ways,
                      .index = cache_.is_hashed ? "hashed" : "modulo",
                      .sets_per_group = sets_per_group_,
                      .by_time = heatmap(by_time_, (cycles >> time_shift_) + 1, time_shift_),
                      .by_sm = heatmap(by_sm_, by_sm_.size() / groups_, sm_shift_)};
  std::vector<Count> sets = sets_;
  if (sets_per_group_ == 1) {
    sets.assign(groups_, {});
    for (size_t cell = 0; cell < by_sm_.size(); ++cell) sets[cell % groups_] += by_sm_[cell];
  }
  result.accesses.reserve(sets.size());
  result.misses.reserve(sets.size());
  for (const Count& count : sets) {
    result.accesses.push_back(count.accesses);
    result.misses.push_back(count.misses);
  }
  result.conflicts.emplace();
  result.by_time.conflicts.emplace();
  result.by_sm.conflicts.emplace();
  if (!conflicts_.empty()) add_conflicts_to(result, cycles);
  return result;
}

}  // namespace warpglass::analysis
