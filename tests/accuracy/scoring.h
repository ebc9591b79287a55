#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/launch/launch_file.h"
#include "core/report/report.h"

// Predictions against counters that were measured on real GPUs.
namespace warpglass::testing {

struct Profiled {
  std::string id;
  std::string measured_by;
  bool is_held_out = false;  ///< No constant of the model was fitted to it.
  launch::LaunchFile file;
  report::Counters counters;
  bool has_known_clocks = false;
  std::optional<double> dram_bytes;  ///< Read and written, where only their sum is known.
};

inline constexpr std::array kTables{"published.json", "h100.json", "h100_probes.json"};

/// A table of this folder, such as "published.json".
std::vector<Profiled> read_profiles(const std::string& table);

struct Pair {
  double predicted = 0;
  double measured = 0;
};

struct Score {
  report::Kernel kernel;
  std::optional<Pair> l1;               ///< Hit rates, in percent.
  std::optional<Pair> l2;               ///< Of reads, where those were measured.
  std::optional<Pair> dram;             ///< Reads, where those were measured.
  std::optional<Pair> duration;         ///< Where the clocks are known.
  std::vector<std::string> miscounted;  ///< Requests, sectors and wavefronts that are over 2% off.
};

Score score(const Profiled& profiled);

/// Mean absolute errors.
struct Errors {
  double l1_points = 0;
  double l2_points = 0;
  double dram_percent = 0;
  double duration_percent = 0;
};

Errors errors_of(const std::vector<Score>& scores);

/// Whether the launch is quick enough to predict in every test run.
bool is_small(const Profiled& profiled);

/// One launch's absolute errors, by metric.
using LaunchErrors = std::map<std::string, double>;
LaunchErrors errors_of(const Score& score);

/// The errors of each small launch when baseline.json was written, by "TABLE/ID".
using Baseline = std::map<std::string, LaunchErrors>;
Baseline read_baseline();
void update_baseline();

}  // namespace warpglass::testing
