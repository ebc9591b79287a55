#include "core/analysis/activity/tracks.h"

#include "core/analysis/cells.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>

#include "core/report/activity_tracks.h"

namespace warpglass::analysis {
namespace {

using Series = std::vector<double>;

double total_of(const Series& series) { return std::accumulate(series.begin(), series.end(), 0.0); }

Series times(Series series, double factor) {
  for (double& value : series) value *= factor;
  return series;
}

Series combined(Series series, const Series& other, auto operation) {
  std::ranges::transform(series, other, series.begin(), operation);
  return series;
}

/// A track, scaled to a total. One in which nothing was seen is taken to be steady.
Series fitted(const Course& course, Track track, double total) {
  Series seen;
  for (const Amounts& column : course.columns) seen.push_back(column[track]);
  if (total_of(seen) <= 0) seen = course.lengths;
  return times(seen, total / total_of(seen));
}

/// What exceeds a column's limit waits for the next, as in a queue. What is left at the end moves back.
Series queued(Series series, Series limits) {
  const double total = total_of(series);
  if (const double room = total_of(limits); room > 0 && total > room) limits = times(limits, total / room);
  double waiting = 0;
  const auto serve = [&](size_t column) {
    waiting += series[column];
    series[column] = std::min(waiting, limits[column]);
    waiting -= series[column];
  };
  for (size_t column = 0; column < series.size(); ++column) serve(column);
  for (size_t column = series.size(); column-- > 0;) serve(column);
  return series;
}

/// Rounding carries over, so that the columns keep their sum.
Series percent_of_peak(const Course& course, const Series& series, double peak_per_cycle) {
  return combined(series, course.lengths, [&](double value, double cycles) {
    return in_hundredths(100 * value / (peak_per_cycle * cycles));
  });
}

/// The model's account of warp cycles from which Timing takes a stall reason.
Track account_of(std::string_view reason) {
  using namespace report::stall;
  static const std::map<std::string_view, Track> accounts = {{kLongScoreboard, Track::long_scoreboard},
                                                             {kShortScoreboard, Track::short_scoreboard},
                                                             {kBarrier, Track::barrier},
                                                             {kSleeping, Track::sleeping},
                                                             {kSelected, Track::running},
                                                             {kWait, Track::running},
                                                             {kMathPipeThrottle, Track::in_math_queue}};
  const auto found = accounts.find(reason);
  return found != accounts.end() ? found->second : Track::queued;
}

void add_hits(const Course& course, const Amounts& whole, report::Activity& activity) {
  using namespace report::counter;
  for (const auto& [looked_up, missed, sectors_name, hits_name] :
       {std::tuple{Track::l1_sectors, Track::l1_missed, kL1Sectors, kL1SectorHits},
        std::tuple{Track::l2_sectors, Track::l2_missed, kL2Sectors, kL2SectorHits}}) {
    const Series sectors = in_whole_numbers(fitted(course, looked_up, whole[looked_up]));
    const Series misses = in_whole_numbers(queued(fitted(course, missed, whole[missed]), sectors));
    activity.counters[hits_name] =
        combined(sectors, misses, [](double all, double lost) { return std::max(0.0, all - lost); });
    activity.counters[sectors_name] = sectors;
  }
}

// Traffic is seen when it is asked for, and a burst of requests takes longer than that to serve.
void add_throughput(const Course& course, const Amounts& whole, const events::Speeds& speeds,
                    const report::Timing& timing, report::Activity& activity) {
  using namespace report::counter;
  const Series asked = fitted(course, Track::dram_read, whole[Track::dram_read]);
  const Series stored = fitted(course, Track::dram_written, whole[Track::dram_written]);
  const Series moved =
      queued(combined(asked, stored, std::plus{}), times(course.lengths, speeds.sustained_dram_bytes));
  const Series read = queued(asked, moved);
  activity.counters[kDramRead] = in_whole_numbers(read);
  activity.counters[kDramWritten] =
      in_whole_numbers(combined(moved, read, [](double all, double in) { return std::max(0.0, all - in); }));
  activity.counters[kDramThroughput] = percent_of_peak(course, moved, speeds.dram_bytes);
  const Series busy = fitted(course, Track::l2_sectors, timing.busy_ns.l2 / speeds.nanoseconds(1));
  activity.counters[kL2Throughput] = percent_of_peak(course, queued(busy, course.lengths), 1);
}

}  // namespace

void add_tracks(const Course& course, const Totals& totals, const report::Kernel& kernel,
                report::Activity& activity) {
  Amounts whole;
  for (const auto& [key, cell] : totals.l1) whole.add_l1(cell);
  for (const auto& [key, cell] : totals.l2) whole.add_l2(cell);
  add_hits(course, whole, activity);
  if (!kernel.timing || !kernel.stalls || kernel.stalls->empty()) return;
  add_throughput(course, whole, totals.launch.speeds, *kernel.timing, activity);
  for (const auto& [reason, cycles] : *kernel.stalls)
    activity.stalls[reason] =
        in_whole_numbers(fitted(course, account_of(reason), static_cast<double>(cycles)));
}

}  // namespace warpglass::analysis
