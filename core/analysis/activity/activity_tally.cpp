#include "core/analysis/activity/activity_tally.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/activity/tracks.h"

namespace warpglass::analysis {

using report::kMaxActivityColumns;

ActivityTally::ActivityTally(uint32_t sm_count, uint64_t blocks)
    : sm_count_(sm_count), grid_blocks_(blocks) {}

void ActivityTally::reach(double end) {
  while (end > static_cast<double>(width_ * kMaxActivityColumns)) {
    width_ *= 2;
    for (size_t column = 1; column < columns_.size(); ++column)
      columns_[column / 2].add(std::exchange(columns_[column], {}));
    for (size_t cell = sm_count_; cell < block_cycles_.size(); ++cell)
      block_cycles_[cell / sm_count_ / 2 * sm_count_ + cell % sm_count_] +=
          std::exchange(block_cycles_[cell], 0);
  }
  while (static_cast<double>(columns_.size() * width_) < end) columns_.emplace_back();
}

void ActivityTally::for_each_column(double start, double end, auto visit) {
  reach(end);
  const auto width = static_cast<double>(width_);
  for (auto column = static_cast<size_t>(start / width); static_cast<double>(column) * width < end;
       ++column) {
    const double first = static_cast<double>(column) * width;
    visit(column, std::min(end, first + width) - std::max(start, first));
  }
}

void ActivityTally::add(const Amounts& amounts, double start, double end) {
  end = std::max(end, start + 1);
  for_each_column(start, end, [&](size_t column, double cycles) {
    columns_[column].add(amounts, cycles / (end - start));
  });
}

void ActivityTally::add_block_cycles(uint32_t sm, double blocks, double start, double end) {
  block_cycles_.resize(kMaxActivityColumns * sm_count_);
  for_each_column(start, end, [&](size_t column, double cycles) {
    block_cycles_[column * sm_count_ + sm] += blocks * cycles;
  });
}

void ActivityTally::add(const events::BlockLife& life) {
  const events::Cycle end = std::max(life.start, life.end);
  if (!lists_blocks()) {
    add_block_cycles(life.sm, 1, static_cast<double>(life.start), static_cast<double>(end));
  } else if (life.block < grid_blocks_ &&
             blocks_.size() < report::kMaxListedBlocks) {  // a log may say anything
    blocks_.push_back({life.block, life.sm, life.start, end});
  }
}

void ActivityTally::clear(Track track) {
  for (Amounts& column : columns_) column[track] = 0;
}

void ActivityTally::read(events::Cycle now, const Amounts& so_far) {
  Amounts gained = so_far;
  gained.add(std::exchange(read_, so_far), -1);
  add(gained, static_cast<double>(std::exchange(read_at_, now)), static_cast<double>(now));
}

ActivityTally ActivityTally::stretched(double end, double new_end) const {
  const double factor = new_end / std::max(end, 1.0);
  ActivityTally result(sm_count_, grid_blocks_);
  result.reach(new_end);
  for (size_t column = 0; column < columns_.size(); ++column) {
    const double start = std::min(static_cast<double>(column * width_), std::max(end - 1, 0.0));
    const double stop = std::max(start + 1, std::min(end, start + static_cast<double>(width_)));
    const double new_stop = std::min(stop * factor, new_end);
    result.add(columns_[column], start * factor, new_stop);
    for (uint32_t sm = 0; sm < sm_count_ && !block_cycles_.empty(); ++sm)
      result.add_block_cycles(sm, block_cycles_[column * sm_count_ + sm] / (stop - start), start * factor,
                              new_stop);
  }
  for (const auto& [block, sm, start, stop] : blocks_)
    result.blocks_.push_back({block, sm, scaled(start, factor), scaled(stop, factor)});
  return result;
}

// The last epoch may reach past the launch's end.
void ActivityTally::end_at(events::Cycle cycles) {
  reach(static_cast<double>(cycles));
  while ((columns_.size() - 1) * width_ >= cycles) {
    columns_.rbegin()[1].add(columns_.back());
    columns_.pop_back();
  }
}

void ActivityTally::finish_blocks(events::Cycle cycles, const std::vector<double>& lengths,
                                  report::Activity& activity) {
  activity.blocks = std::move(blocks_);
  activity.blocks.shrink_to_fit();
  for (auto& [block, sm, start, end] : activity.blocks) {
    start = std::min(start, cycles);
    end = std::min(end, cycles);
  }
  std::ranges::sort(activity.blocks, {},
                    [](const report::BlockSpan& span) { return std::pair(span[2], span[0]); });
  for (uint32_t sm = 0; sm < sm_count_ && !block_cycles_.empty(); ++sm) {
    std::vector<double>& row = activity.resident.emplace_back(lengths.size());
    for (size_t column = 0; column < row.size(); ++column)
      row[column] = in_hundredths(block_cycles_[column * sm_count_ + sm] / lengths[column]);
  }
}

report::Activity ActivityTally::finish(const Totals& totals, events::Cycle cycles,
                                       const report::Kernel& kernel) {
  cycles = std::max<events::Cycle>(cycles, 1);
  end_at(cycles);
  std::vector<double> lengths(columns_.size(), static_cast<double>(width_));
  lengths.back() = static_cast<double>(cycles - (lengths.size() - 1) * width_);
  report::Activity activity{.column_width = width_};
  finish_blocks(cycles, lengths, activity);
  add_tracks({columns_, lengths}, totals, kernel, activity);
  return activity;
}

}  // namespace warpglass::analysis
