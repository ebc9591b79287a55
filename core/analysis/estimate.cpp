#include "core/analysis/estimate.h"

#include <algorithm>
#include <map>

#include "core/analysis/reuse/sm_history.h"
#include "core/analysis/sharing/inheritance.h"
#include "core/analysis/totals.h"

namespace warpglass::analysis {
namespace {

double real(uint64_t count) { return static_cast<double>(count); }
double ratio_of(uint64_t part, uint64_t whole) { return whole == 0 ? 0 : real(part) / real(whole); }

uint64_t sectors_in(const Sums& sums, const CellKey& key) {
  const CacheSums* cell = sums.l1.cells.find(key);
  return cell != nullptr ? cell->all_sectors() : 0;
}

// L2's events trail L1's, so a window has a few more or fewer of them than its L1s sent.
double sent_for_each_served(const CacheSums& l1, const CacheSums& l2) {
  using enum events::Operation;
  if (l2.sectors_of(load) != 0) return ratio_of(l1.missed_of(load), l2.sectors_of(load));
  const double sent = ratio_of(l1.all_sectors() - l1.sectors_of(load), l2.all_sectors());
  const bool may_have_merged = l1.missed_of(store) != l1.sectors_of(store);
  return may_have_merged ? std::min(1.0, sent) : sent;
}

void add_cell(Sums& whole, const Sums& from, const CellKey& key, double factor) {
  const auto add = [&](LevelSums& to, CacheSums cell, double by) {
    cell.scale(by);
    to.cells.at(key) += cell;
  };
  const CacheSums* l1 = from.l1.cells.find(key);
  const CacheSums* l2 = from.l2.cells.find(key);
  if (l1 != nullptr) add(whole.l1, *l1, factor);
  if (l1 != nullptr && l2 != nullptr) add(whole.l2, *l2, factor * sent_for_each_served(*l1, *l2));
}

/// Each line and buffer has the survey's number of sectors, and what the windows saw happen to them.
void apply_rates(const Evidence& evidence, Sums& whole) {
  whole.requests.merge(evidence.survey.requests);
  for (const auto& [key, surveyed] : evidence.survey.l1.cells) {
    const uint64_t total = std::max(surveyed.all_sectors(), sectors_in(evidence.opening, key));
    const uint64_t at_start = std::min(total, sectors_in(evidence.start, key));
    add_cell(whole, evidence.start, key, ratio_of(at_start, sectors_in(evidence.start, key)));
    const Sums& rates = sectors_in(evidence.windows, key) != 0 ? evidence.windows
                        : at_start != 0                        ? evidence.start
                                                               : evidence.survey;
    add_cell(whole, rates, key, ratio_of(total - at_start, sectors_in(rates, key)));
  }
  // What only a few blocks do, the survey can miss.
  for (const auto& [key, seen] : evidence.opening.l1.cells) {
    if (evidence.survey.l1.cells.find(key) == nullptr) add_cell(whole, evidence.opening, key, 1);
  }
  for (const auto& [key, seen] : evidence.opening.requests) {
    RequestSums& sums = whole.requests.at(key);
    RequestSums added = seen;
    // The smaller still gives its range and its example.
    (sums.actual < seen.actual ? sums : added).scale(0);
    sums += added;
  }
}

Sums with_rates(const events::LaunchInfo& launch, const Evidence& evidence) {
  Sums whole(launch);
  apply_rates(evidence, whole);
  // What earlier launches touched is met once, as first touches are, so both are estimated together.
  for (auto& [key, cell] : whole.l2.cells) forget_earlier_launches(cell);
  return whole;
}

/// One buffer's use of L2, in sectors.
struct BufferUse {
  int64_t start = INT64_MAX;
  int64_t end = 0;
  double seen = 0;   ///< Distinct, in the first window.
  double fresh = 0;  ///< New to their window, scaled to the whole launch.
  double stored = 0;
  double footprint = 0;  ///< Distinct, in the whole launch.
  double copied_share = 0;
  /// Of the first touches that missed in later windows, which may have started without what earlier launches
  /// left, the share that hit in the first window, which had it.
  double found_share = 0;

  double sweeps() const { return std::max(1.0, fresh / std::max(footprint, 1.0)); }
};
using BufferUses = std::map<uint32_t, BufferUse>;

CacheSums of_buffer(const Sums& sums, uint32_t buffer) {
  CacheSums total;
  for (const auto& [key, cell] : sums.l2.cells) {
    if (key.space == events::Space::global && key.buffer == buffer) total += cell;
  }
  return total;
}

// The windows' first touches are too many where a buffer is swept again and again, and too few where one is
// entered in bursts. Its range of addresses, which the survey's corner blocks give, bounds them both.
double footprint_of(const BufferUse& use, const CacheSums& surveyed, const CacheSums& opening) {
  constexpr double kMaxLocalSharing = 4;
  constexpr double kNearlyAll = 0.7;
  const auto density = [](const CacheSums& sums) {
    return ratio_of(sums.touched_by(Toucher::nobody), sums.cold * kSectorsPerLine);
  };
  const double filled = std::max(density(surveyed), density(opening));
  const double span = std::ceil(real(use.end - use.start) / kSectorBytes);
  const double unshared = real(surveyed.touched_by(Toucher::nobody));
  // Lines that look partly used may only lack their neighbouring blocks. If few sectors are shared, the
  // first touches tell which.
  const bool has_gaps = filled < kNearlyAll && unshared > span / kNearlyAll;
  const double range = span * (has_gaps ? filled : 1);
  const double likely = unshared > kMaxLocalSharing * use.fresh ? unshared : use.fresh;
  return std::max(use.seen,
                  likely > kNearlyAll * range && likely != use.fresh ? range : std::min(likely, range));
}

BufferUses find_ranges(const Sums& whole) {
  BufferUses uses;
  for (const auto& [key, sums] : whole.requests) {
    if (key.space != events::Space::global) continue;
    BufferUse& use = uses[key.buffer];
    use.start = std::min(use.start, sums.start);
    use.end = std::max(use.end, sums.end);
  }
  return uses;
}

LineRange range_of(const events::LaunchInfo& launch, uint32_t buffer, const BufferUse& use) {
  const auto first = static_cast<uint32_t>(use.start / kLineBytes);
  return {launch.buffers[buffer].first_line + first,
          static_cast<uint32_t>((use.end + kLineBytes - 1) / kLineBytes - first)};
}

BufferUses find_uses(const Evidence& evidence, const Sums& whole) {
  BufferUses uses = find_ranges(whole);
  for (auto& [buffer, use] : uses) {
    const CacheSums estimated = of_buffer(whole, buffer);
    CacheSums opening = of_buffer(evidence.opening, buffer);
    const bool inherits = opening.touched_by(Toucher::earlier_kernel) != 0;
    forget_earlier_launches(opening);
    use.seen = real(opening.touched_by(Toucher::nobody));
    use.fresh = real(estimated.touched_by(Toucher::nobody));

    use.stored = real(estimated.all_sectors() - estimated.sectors_of(events::Operation::load));
    use.footprint = footprint_of(use, of_buffer(evidence.survey, buffer), opening);
    if (inherits && estimated.fresh.dram_bytes_read != 0) {
      use.found_share = std::max(0.0, 1 - real(opening.fresh.dram_bytes_read) / use.seen * use.fresh /
                                              real(estimated.fresh.dram_bytes_read));
    }
    // A store from the home partition takes the copy away, so of what is written the last access decides.
    const double chances = use.stored != 0 ? real(estimated.all_sectors()) : use.footprint;
    use.copied_share = std::min(1.0, real(estimated.crossed) / std::max(chances, 1.0));
  }
  return uses;
}

/// The distinct sectors that are touched between one sweep of a buffer and the next.
double distance_between_sweeps(const BufferUse& swept, const BufferUses& uses) {
  double sectors = 0;
  for (const auto& [buffer, use] : uses) {
    const double share = swept.footprint / swept.fresh;
    sectors += std::min(use.footprint, std::max(use.fresh, use.footprint) * share + use.seen);
  }
  return sectors;
}

/// Multiplies a cell's first touches by `factor`. Those that it loses become reuses at `distance` lines.
/// Only `missing` of those that it keeps can still miss.
void rescale_first_touches(CacheSums& cell, double factor, double missing, uint32_t distance,
                           bool reuses_hit) {
  uint64_t reuses = 0;
  for (const auto& bin : cell.bins) reuses += std::reduce(bin.begin(), bin.end());
  const uint64_t cold = std::min(scaled(cell.cold, factor), cell.cold + reuses);
  if (cold < cell.cold) {
    cell.bins[bin_of(distance)][static_cast<size_t>(Toucher::other_block)] += cell.cold - cold;
  } else {
    for (auto& bin : cell.bins) scale_each(bin, 1 - ratio_of(cold - cell.cold, reuses));
  }
  cell.cold = cold;
  uint64_t& first_touches = cell.sectors_by_toucher[static_cast<size_t>(Toucher::nobody)];
  first_touches = scaled(first_touches, factor);
  const uint64_t compulsory =
      std::exchange(cell.misses.compulsory, scaled(cell.misses.compulsory, factor * missing));
  if (factor < 1 && !reuses_hit) {
    cell.misses.capacity += compulsory - cell.misses.compulsory;
    return;
  }
  const auto rescale = [&](uint64_t& sum, uint64_t fresh) {
    sum = std::max(sum, fresh) - fresh + scaled(fresh, factor * missing);
  };
  for (size_t operation = 0; operation < cell.sectors.size(); ++operation) {
    rescale(cell.missed_sectors[operation], cell.fresh.missed_sectors[operation]);
    rescale(cell.missed_nearby[operation], cell.fresh.missed_nearby[operation]);
    for (uint64_t* missed : {&cell.missed_sectors[operation], &cell.missed_nearby[operation]})
      *missed = std::min(*missed, cell.sectors[operation]);
  }
  rescale(cell.crossed_missed, cell.fresh.crossed_missed);
  cell.crossed_missed = std::min(cell.crossed_missed, cell.crossed);
  rescale(cell.dram_bytes_read, cell.fresh.dram_bytes_read);
}

/// A window can end before L2 has filled and begun to write back, and never sees what stays at the end.
void estimate_write_backs(const BufferUses& uses, double capacity, Sums& whole) {
  double footprint = 0;
  double written_once = 0;
  for (const auto& [buffer, use] : uses) {
    footprint += use.footprint;
    written_once += std::min(use.stored, use.footprint) * kSectorBytes;
  }
  uint64_t written = 0;
  uint64_t sectors = 0;
  for (const auto& [key, cell] : whole.l2.cells) {
    written += cell.dram_bytes_written;
    sectors += cell.all_sectors();
  }
  const double evicted = written_once * std::max(0.0, 1 - capacity / std::max(footprint, 1.0));
  if (real(written) >= evicted) return;
  for (auto& [key, cell] : whole.l2.cells)
    cell.dram_bytes_written = std::llround(evicted * ratio_of(cell.all_sectors(), sectors));
}

void scale_sets(LevelSums& level, const LevelSums& seen) {
  SetTally::Count total;
  for (const auto& [key, cell] : level.cells) {
    const report::MissCauses& misses = cell.misses;
    total += {std::reduce(cell.accesses_by_group.begin(), cell.accesses_by_group.end()),
              misses.compulsory + misses.capacity + misses.conflict + misses.sector + misses.bypass};
  }
  level.sets.merge(seen.sets);
  level.sets.scale_to(total);
}

}  // namespace

Sums estimate_whole(const events::LaunchInfo& launch, const Evidence& evidence) {
  Sums whole = with_rates(launch, evidence);
  const BufferUses uses = find_uses(evidence, whole);
  const double capacity = real(launch.l2.lines() * kSectorsPerLine);
  for (auto& [key, cell] : whole.l2.cells) {
    if (key.space != events::Space::global) continue;
    const BufferUse& use = uses.at(key.buffer);
    if (use.fresh == 0) continue;
    const double distance = distance_between_sweeps(use, uses);
    // What many blocks share is held in every partition.
    const bool outlasts_a_sweep = distance * launch.l2.partitions < capacity;
    const double found = use.found_share * (outlasts_a_sweep ? 1 : use.seen / std::max(use.footprint, 1.0));
    rescale_first_touches(cell, use.footprint / use.fresh, 1 - found,
                          static_cast<uint32_t>(distance / kSectorsPerLine), outlasts_a_sweep);
  }
  for (auto& [key, cell] : whole.l2.cells) {
    if (const CacheSums* seen = evidence.opening.l2.cells.find(key)) restore_earlier_launches(cell, *seen);
  }
  // With two partitions, half of the lines are written from the far one, which keeps a copy.
  estimate_write_backs(uses, capacity * 2 / (1 + launch.l2.partitions), whole);
  scale_sets(whole.l1, evidence.opening.l1);
  scale_sets(whole.l2, evidence.opening.l2);

  return whole;
}

bool fits_in_l2(const events::LaunchInfo& launch, const Sums& sums) {
  uint64_t lines = 0;
  for (const auto& [buffer, use] : find_ranges(sums)) lines += range_of(launch, buffer, use).count;
  return lines <= launch.l2.lines();
}

std::vector<LineRange> left_in_l2(const events::LaunchInfo& launch, const Evidence& evidence) {
  constexpr int kHalvings = 24;
  const Sums whole = with_rates(launch, evidence);
  const BufferUses uses = find_uses(evidence, whole);
  // The more often a buffer is swept, the more lately each of its lines was touched.
  std::vector<uint32_t> by_sweeps;
  for (const auto& [buffer, use] : uses) by_sweeps.push_back(buffer);
  std::ranges::stable_sort(by_sweeps, {}, [&](uint32_t buffer) { return uses.at(buffer).sweeps(); });
  const auto ranges_of_last = [&](double part) {
    std::vector<LineRange> ranges;
    for (const uint32_t buffer : by_sweeps) {
      const BufferUse& use = uses.at(buffer);
      const LineRange all = range_of(launch, buffer, use);
      const auto count = static_cast<uint32_t>(all.count * std::min(1.0, part * use.sweeps()));
      ranges.push_back({all.first + all.count - count, count, use.copied_share});
    }

    return ranges;
  };
  const auto fits = [&](double part) {
    double lines = 0;
    for (const LineRange& range : ranges_of_last(part)) lines += range.count * (1 + range.copied_share);
    return lines <= real(launch.l2.lines());
  };
  double part = fits(1) ? 1 : 0;
  for (int halving = 1; part < 1 && halving <= kHalvings; ++halving)
    part += fits(part + std::ldexp(1, -halving)) ? std::ldexp(1, -halving) : 0;
  return ranges_of_last(part);
}

report::Kernel outline_of(const events::LaunchInfo& launch, const Sums& sums,
                          std::span<const events::Issued> issued) {
  report::Kernel kernel;
  tabulate({launch, sums.requests, sums.l1.cells, sums.l2.cells, issued, {.horizon = SmHistory::kHorizon}},
           {}, kernel);
  return kernel;
}

}  // namespace warpglass::analysis
