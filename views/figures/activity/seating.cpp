#include "views/figures/activity/seating.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/report/activity_tracks.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"

namespace warpglass::views {

Seating::Seating(const report::Kernel& launch, uint32_t device_sms)
    : kernel(launch), activity(*launch.activity), end(report::activity_end(launch)) {
  constexpr uint32_t kMaxSlots = 64;
  if (kernel.occupancy) slots = std::clamp(kernel.occupancy->blocks_per_sm, 1U, kMaxSlots);
  sms.resize(std::max({size_t{1}, std::min<size_t>(device_sms, report::kMaxSms), activity.resident.size()}));
  std::vector<std::vector<uint64_t>> free_at(report::kMaxSms);
  uint64_t rank = 0;
  for (const auto& [block, sm, start, stop] : activity.blocks) {
    if (sm >= sms.size()) sms.resize(sm + 1);
    std::vector<uint64_t>& own = free_at[sm];
    auto slot = std::ranges::min_element(own);
    if (slot == own.end() || (*slot > start && own.size() < kMaxSlots)) slot = own.emplace(own.end());
    *slot = stop;
    slots = std::max(slots, static_cast<uint32_t>(own.size()));
    sms[sm].push_back(
        {block, static_cast<uint32_t>(sm), static_cast<uint32_t>(slot - own.begin()), rank++, {start, stop}});
  }
  for (std::vector<Seat>& seats : sms) {
    for (Seat& seat : seats) seat.wave /= wave_size();
  }
}

bool Seating::is_partial(uint64_t wave) const {
  return wave > 0 && wave == volume(kernel.grid) / wave_size();
}

Range Seating::rows_of(const Seat& seat) const {
  return {seat.sm + 1.0 * seat.slot / slots, seat.sm + (seat.slot + 1.0) / slots};
}

const Seating::Seat* Seating::find(uint64_t block) const {
  for (const std::vector<Seat>& seats : sms) {
    if (const auto found = std::ranges::find(seats, block, &Seat::block); found != seats.end())
      return &*found;
  }
  return nullptr;
}

uint64_t Seating::tail_start() const {
  std::vector<std::pair<uint64_t, double>> changes;  // in the resident blocks
  for (const auto& [block, sm, start, stop] : activity.blocks)
    changes.insert(changes.end(), {{start, 1}, {stop, -1}});
  double before = 0;
  for (size_t column = 0; !activity.resident.empty() && column < activity.resident[0].size(); ++column) {
    double blocks = 0;
    for (const std::vector<double>& row : activity.resident) blocks += row[column];
    changes.emplace_back(column * activity.column_width, blocks - std::exchange(before, blocks));
  }
  changes.emplace_back(end, -before);
  std::ranges::sort(changes);
  double resident = 0;
  double most = 0;
  uint64_t start = end;
  for (const auto& [cycle, change] : changes) {
    if (2 * resident >= most && resident > 0) start = cycle;
    most = std::max(most, resident += change);
  }
  return std::min(start, end);
}

std::string block_title(const report::Kernel& kernel, uint64_t block) {
  const size_t dimensions = kernel.grid[2] > 1 ? 3 : (kernel.grid[1] > 1 ? 2 : 1);
  if (dimensions == 1) return "Block " + report::with_commas(block);
  const Dim3 at = coordinates_of(block, kernel.grid);
  return fmt::format("Block ({})", fmt::join(std::span(at).first(dimensions), ", "));
}

std::string seat_text(const report::Kernel& kernel, const Seating::Seat& seat) {
  const report::TimeScale scale(kernel);
  return fmt::format("SM {}, wave {}, {} ({})", seat.sm, seat.wave + 1,
                     scale.range(seat.life.from, seat.life.to), scale.length(seat.life.to - seat.life.from));
}

}  // namespace warpglass::views
