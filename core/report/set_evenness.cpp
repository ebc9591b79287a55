#include "core/report/set_evenness.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/report/derived.h"

namespace warpglass::report {
namespace {

const auto& part_at(const auto& parts, CacheLevel level) {
  return level == CacheLevel::l1 ? parts.l1 : parts.l2;
}

double column_total(const Heatmap& map, size_t column) {
  double total = 0;
  for (const std::vector<uint64_t>& row : map.accesses) total += static_cast<double>(row[column]);
  return total;
}

size_t columns_in(const Heatmap& map) { return map.accesses.empty() ? 0 : map.accesses.front().size(); }

double distinct_lines(const Traffic& part, uint64_t footprint_bytes) {
  return static_cast<double>(
      std::max<uint64_t>({1, part.reuse ? part.reuse->l2.cold : 0, footprint_bytes / kLineBytes}));
}

/// The distinct lines among so many consecutive accesses. The next access adds one if its reuse distance is
/// at least the number so far.
double lines_among(double accesses, const Histogram& histogram) {
  const auto all = static_cast<double>(std::max<uint64_t>(accesses_of(histogram), 1));
  double lines = 0;
  double adding = all;
  for (const Bin& bin : histogram.bins) {
    const double next = static_cast<double>(bin.from) + 1;
    if (adding <= 0 || (next - lines) * all / adding >= accesses) break;
    accesses -= (next - lines) * all / adding;
    lines = next;
    adding -= static_cast<double>(bin.count);
  }
  return std::max(1.0, lines + accesses * adding / all);
}

/// The second term of the variance allows for one line more where few are expected. The third keeps a
/// small difference between large counts from mattering.
double departure_of(uint64_t count, double even, double clump) {
  constexpr double kNegligible = 0.1;
  const double variance = even * clump + clump * clump + std::pow(kNegligible * even, 2);
  return std::max(0.0, static_cast<double>(count) - even) / std::sqrt(variance);
}

}  // namespace

Evenness::Evenness(const Kernel& kernel, CacheLevel level)
    : sets_(part_at(*kernel.sets, level)),
      reuse_(kernel.reuse ? &part_at(*kernel.reuse, level) : nullptr),
      accesses_(std::accumulate(sets_.accesses.begin(), sets_.accesses.end(), 0.0)),
      sampled_fraction_(std::clamp(kernel.sampled_fraction.value_or(1), 1e-9, 1.0)) {
  if (accesses_ == 0) return;
  const double lines = distinct_lines(kernel, kernel.footprint_bytes.value_or(0));
  double squares = 0;
  for (const Buffer& buffer : kernel.buffers) {
    if (!buffer.reuse) continue;
    squares += std::pow(static_cast<double>(accesses_of(part_at(*buffer.reuse, level))), 2) /
               distinct_lines(buffer, buffer.footprint_bytes);
  }
  const double mean = std::max(1.0, accesses_ / lines);
  clump_ = std::max(mean, squares / accesses_);
  skew_ = clump_ / mean;
  if (level == CacheLevel::l1 && reuse_ != nullptr) {
    double used = 0;
    for (size_t column = 0; column < columns_in(sets_.by_sm); ++column)
      used += column_total(sets_.by_sm, column) > 0 ? static_cast<double>(sets_.by_sm.column_width) : 0;
    caches_ = std::max(1.0, used);
    sharers_ = std::clamp(static_cast<double>(reuse_->cold) / lines, 1.0, caches_);
  }

  constexpr double kMinUnevenExcess = 0.1;
  constexpr double kMinHotExcess = 0.01;
  if (crowding_ = crowding_in_total(kCrowded); crowding_.excess >= kMinUnevenExcess) {
    verdict_ = Verdict::uneven_in_total;
  } else if (crowding_ = crowding_in_time(); crowding_.excess >= kMinUnevenExcess) {
    verdict_ = Verdict::uneven_in_time;
  } else if (crowding_ = crowding_in_total(2 * kCrowded); crowding_.excess >= kMinHotExcess) {
    verdict_ = Verdict::hot_set;
  }
}

double Evenness::sets_in(size_t group) const {
  return static_cast<double>(
      std::min<size_t>(sets_.sets_per_group, sets_.accesses.size() - group * sets_.sets_per_group));
}

double Evenness::even_share(const Heatmap& map, size_t column) const {
  return column_total(map, column) / static_cast<double>(sets_.accesses.size());
}

double Evenness::even_share() const { return accesses_ / static_cast<double>(sets_.accesses.size()); }

// A sampled column repeats what one window saw, scaled up.
double Evenness::clump_in_time(double accesses) const {
  constexpr double kMaxWindows = 32;
  if (reuse_ == nullptr) return clump_ / sampled_fraction_;
  const double seen =
      sampled_fraction_ < 1 ? std::min(accesses, sampled_fraction_ * accesses_ / kMaxWindows) : accesses;
  const double per_line = std::max(1.0, seen / caches_ / lines_among(seen / caches_, *reuse_));
  return std::min(clump_, per_line * sharers_ * skew_) * accesses / seen;
}

std::vector<double> Evenness::departures(bool by_time) const {
  const Heatmap& map = by_time ? sets_.by_time : sets_.by_sm;
  const size_t columns = columns_in(map);
  std::vector<double> cells(map.accesses.size() * columns);
  for (size_t column = 0; column < columns && accesses_ > 0; ++column) {
    const double total = column_total(map, column);
    if (total == 0) continue;
    const double clump =
        by_time ? clump_in_time(total) : std::max(1.0, clump_ / sharers_) / sampled_fraction_;
    const double even = even_share(map, column);
    for (size_t group = 0; group < map.accesses.size(); ++group)
      cells[group * columns + column] =
          departure_of(map.accesses[group][column], even * sets_in(group), clump);
  }
  return cells;
}

Evenness::Crowding Evenness::crowding_in_total(double min_departure) const {
  Crowding found;
  for (const uint64_t count : sets_.accesses) {
    if (departure_of(count, even_share(), clump_ / sampled_fraction_) < min_departure) continue;
    found.accesses += static_cast<double>(count) / accesses_;
    found.excess += (static_cast<double>(count) - even_share()) / accesses_;
    ++found.sets;
  }
  return found;
}

Evenness::Crowding Evenness::crowding_in_time() const {
  const Heatmap& map = sets_.by_time;
  const std::vector<double> cells = departures(true);
  const size_t columns = columns_in(map);
  Crowding found;
  for (size_t column = 0; column < columns; ++column) {
    const double even = even_share(map, column);
    double accesses = 0;
    double sets = 0;
    for (size_t group = 0; group < map.accesses.size(); ++group) {
      if (cells[group * columns + column] < kCrowded) continue;
      accesses += static_cast<double>(map.accesses[group][column]);
      sets += sets_in(group);
    }
    found.accesses += accesses / accesses_;
    found.excess += (accesses - even * sets) / accesses_;
    found.sets += sets * accesses / accesses_;
  }
  if (found.accesses > 0) found.sets /= found.accesses;
  return found;
}

}  // namespace warpglass::report
