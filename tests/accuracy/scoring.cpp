#include "tests/accuracy/scoring.h"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/predict/predict.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;

constexpr auto kFolder = WARPGLASS_SOURCE_DIR "/tests/accuracy/";
const std::string kBaselinePath = std::string(kFolder) + "baseline.json";

struct Metric {
  const char* name;
  std::optional<Pair> Score::* pair;
  bool is_relative;
};
constexpr Metric kL1{"l1_points", &Score::l1, false};
constexpr Metric kL2{"l2_points", &Score::l2, false};
constexpr Metric kDram{"dram_percent", &Score::dram, true};
constexpr Metric kTime{"duration_percent", &Score::duration, true};

/// In points, or in percent of the measurement.
std::optional<double> error_of(const Score& score, const Metric& metric) {
  const std::optional<Pair>& pair = score.*metric.pair;
  if (!pair) return std::nullopt;
  return std::abs(pair->predicted - pair->measured) * (metric.is_relative ? 100 / pair->measured : 1);
}

double mean_error(const std::vector<Score>& scores, const Metric& metric) {
  double sum = 0;
  double count = 0;
  for (const Score& one : scores) {
    const std::optional<double> error = error_of(one, metric);
    sum += error.value_or(0);
    count += error ? 1 : 0;
  }
  return sum / count;
}

}  // namespace

std::vector<Profiled> read_profiles(const std::string& table) {
  std::vector<Profiled> profiles;
  for (const auto& row : nlohmann::json::parse(std::ifstream(kFolder + table))) {
    launch::LaunchSpec launch{.kernel = row.at("kernel"),
                              .grid = row.at("grid"),
                              .block = row.at("block").get<Dim3>(),
                              .shared_bytes = row.at("shared")};
    for (const auto& argument : row.at("args"))
      launch.arguments.push_back({argument.is_string() ? argument.get<std::string>() : argument.dump()});
    profiles.push_back({row.at("id"),
                        row.at("measured_by"),
                        row.at("held_out"),
                        {.source = kFolder + row.at("source").get<std::string>(),
                         .device = row.at("device"),
                         .launches = {launch}},
                        row.at("counters")});
    Profiled& profiled = profiles.back();
    for (const char* clock : {"sm_clock_mhz", "dram_clock_mhz"}) {
      if (row.contains(clock)) profiled.file.settings[clock] = row.at(clock).dump();
    }
    // Our own H100 ran at its boost clocks, which are the preset's.
    profiled.has_known_clocks = row.contains("sm_clock_mhz") || table.starts_with("h100");
    if (row.contains("dram_bytes")) profiled.dram_bytes = row.at("dram_bytes");
  }
  return profiles;
}

Score score(const Profiled& profiled) {
  Progress progress;
  Score result{predict(prepare_job(profiled.file), {}, progress).report.kernels.at(0)};
  const report::Counters& predicted = result.kernel.counters;
  const report::Counters& measured = profiled.counters;
  const auto pair_of = [&](const char* name) {
    return measured.contains(name) ? std::optional(Pair{predicted.at(name), measured.at(name)})
                                   : std::nullopt;
  };
  result.l1 = pair_of(kL1HitRate);
  result.l2 = pair_of(kL2HitRate);
  if (const auto reads = pair_of(kL2Reads), hits = pair_of(kL2ReadHits);
      reads && hits && reads->measured != 0)
    result.l2 = {100 * hits->predicted / std::max(reads->predicted, 1.0),
                 100 * hits->measured / reads->measured};
  // A kernel that reads next to nothing shows only the reads of its own code.
  constexpr double kMinDramBytes = 1e5;
  if (const auto bytes = pair_of(kDramRead); bytes && bytes->measured > kMinDramBytes) result.dram = bytes;
  // Other processes move a few megabytes in any profile.
  constexpr double kMinMovedBytes = 2e7;
  if (profiled.dram_bytes > kMinMovedBytes)
    result.dram = {predicted.at(kDramRead) + predicted.at(kDramWritten), profiled.dram_bytes.value_or(0)};
  if (profiled.has_known_clocks) result.duration = pair_of(kDuration);
  for (const char* name : {kLoadRequests, kLoadSectors, kStoreRequests, kStoreSectors, kWavefronts}) {
    const auto count = pair_of(name);
    if (count && std::abs(count->predicted - count->measured) > 0.02 * count->measured)
      result.miscounted.emplace_back(name);
  }
  return result;
}

Errors errors_of(const std::vector<Score>& scores) {
  return {mean_error(scores, kL1), mean_error(scores, kL2), mean_error(scores, kDram),
          mean_error(scores, kTime)};
}

bool is_small(const Profiled& profiled) {
  constexpr double kMaxLoadRequests = 4.5e6;
  const auto requests = profiled.counters.find(kLoadRequests);
  return requests != profiled.counters.end() && requests->second <= kMaxLoadRequests;
}

LaunchErrors errors_of(const Score& score) {
  LaunchErrors errors;
  for (const Metric& metric : {kL1, kL2, kDram, kTime}) {
    if (const auto error = error_of(score, metric)) errors[metric.name] = std::round(*error * 10) / 10;
  }
  return errors;
}

Baseline read_baseline() { return nlohmann::json::parse(std::ifstream(kBaselinePath)); }

void update_baseline() {
  std::vector<std::string> rows;
  for (const std::string table : kTables) {
    for (const Profiled& profiled : read_profiles(table)) {
      if (is_small(profiled))
        rows.push_back(fmt::format("\"{}/{}\": {}", table, profiled.id,
                                   nlohmann::json(errors_of(score(profiled))).dump()));
    }
  }
  write_file(kBaselinePath, fmt::format("{{\n{}\n}}\n", fmt::join(rows, ",\n")));
}

}  // namespace warpglass::testing
