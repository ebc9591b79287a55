// warpglass-accuracy TABLE... [FOLDER]: prints a row of Markdown for each launch of tables of this folder,
// and the mean errors. In FOLDER it writes predicted.json and measured.json, for the compare view.
// warpglass-accuracy --update-baseline: rewrites the errors that the tests allow.

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "core/base/files.h"
#include "core/report/json.h"
#include "tests/accuracy/scoring.h"

namespace warpglass::testing {
namespace {

std::string cell(const std::optional<Pair>& pair, double unit) {
  return pair ? fmt::format("{:.1f} / {:.1f}", pair->predicted / unit, pair->measured / unit) : "";
}

/// Pearson's, between the predicted degree of coalescing and the measured sectors per load request.
double coalescing_correlation(const report::Report& predicted, const report::Report& measured) {
  double count = 0;
  double x_sum = 0;
  double y_sum = 0;
  double xx_sum = 0;
  double yy_sum = 0;
  double xy_sum = 0;
  for (size_t index = 0; index < predicted.kernels.size(); ++index) {
    const auto& coalescing = predicted.kernels[index].coalescing;
    const report::Counters& counters = measured.kernels[index].counters;
    if (!coalescing || !counters.contains(report::counter::kLoadSectors)) continue;
    const double x = coalescing->degree_pct;
    const double y = counters.at(report::counter::kLoadSectors) / counters.at(report::counter::kLoadRequests);
    count += 1, x_sum += x, y_sum += y, xx_sum += x * x, yy_sum += y * y, xy_sum += x * y;
  }
  return (count * xy_sum - x_sum * y_sum) /
         std::sqrt((count * xx_sum - x_sum * x_sum) * (count * yy_sum - y_sum * y_sum));
}

struct Sides {
  report::Report predicted{.device = {.name = "several", .title = "several GPUs"}};
  report::Report measured{.origin = report::Origin::imported, .device = predicted.device};

  void add(const Profiled& profiled, const report::Kernel& kernel) {
    for (report::Report* side : {&predicted, &measured})
      side->kernels.push_back({.name = profiled.id, .grid = kernel.grid, .block = kernel.block});
    predicted.kernels.back().counters = kernel.counters;
    predicted.kernels.back().coalescing = kernel.coalescing;
    predicted.kernels.back().sampled_fraction = kernel.sampled_fraction;
    predicted.kernels.back().sampling = kernel.sampling;
    measured.kernels.back().counters = profiled.counters;
    if (!profiled.has_known_clocks) measured.kernels.back().counters.erase(report::counter::kDuration);
  }
};

void score_table(const std::string& table, Sides& sides) {
  std::array<std::vector<Score>, 2> scores;
  for (const Profiled& profiled : read_profiles(table)) {
    const Score& one = scores[profiled.is_held_out ? 1 : 0].emplace_back(score(profiled));
    fmt::print("| {}{} | {} | {} | {} | {} | {} |{}\n", profiled.id, profiled.is_held_out ? " *" : "",
               cell(one.duration, 1e3), cell(one.l1, 1), cell(one.l2, 1), cell(one.dram, 1e6),
               profiled.measured_by, fmt::join(one.miscounted, " "));
    sides.add(profiled, one.kernel);
  }
  for (size_t part = 0; part < scores.size(); ++part) {
    if (scores[part].empty()) continue;
    const Errors errors = errors_of(scores[part]);
    const std::string duration =
        std::isnan(errors.duration_percent) ? "" : fmt::format("duration {:.1f}%, ", errors.duration_percent);
    fmt::print("{}, {} {}: {}L1 {:.1f} points, L2 {:.1f} points, DRAM {:.1f}%\n", table, scores[part].size(),
               part == 0 ? "fitted to" : "set aside (*)", duration, errors.l1_points, errors.l2_points,
               errors.dram_percent);
  }
}

void score_tables(std::span<char*> arguments) {
  Sides sides;
  std::string folder;
  for (const std::string argument : arguments) {
    if (argument.ends_with(".json")) {
      score_table(argument, sides);
    } else {
      folder = argument;
    }
  }
  if (sides.predicted.kernels.empty()) score_table("published.json", sides);
  fmt::print("degree of coalescing against sectors per request: r = {:.2f}\n",
             coalescing_correlation(sides.predicted, sides.measured));
  if (folder.empty()) return;
  write_file(folder + "/predicted.json", report::to_json(sides.predicted));
  write_file(folder + "/measured.json", report::to_json(sides.measured));
}

}  // namespace
}  // namespace warpglass::testing

int main(int count, char** words) try {
  const std::span arguments(words, count);
  if (count == 2 && std::string_view(arguments[1]) == "--update-baseline") {
    warpglass::testing::update_baseline();
    return 0;
  }
  warpglass::testing::score_tables(arguments.subspan(1));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
