#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.h"
#include "core/report/counters.h"
#include "core/report/kinds.h"

namespace warpglass::sweep {

/// The estimated error of a sampled kernel's duration.
inline constexpr auto kDurationError = "duration_error_ns";

/// What is kept of a kernel's report.
struct KernelResult {
  std::string name;
  Dim3 grid{};
  Dim3 block{};
  /// The kernel's counters, and `model_cycles`, `footprint_bytes`, `warps_per_sm`, `findings`,
  /// `coalescing.degree_pct`, `sampled_fraction` and kDurationError.
  report::Counters counters;
  std::vector<std::string> warnings;

  bool operator==(const KernelResult&) const = default;
};

struct Point {
  uint64_t index = 0;               ///< In the whole sweep, from 0.
  std::vector<std::string> values;  ///< One for each key.
  std::string status;               ///< The last kernel's, or "refused" if the point could not be predicted.
  std::string reason;               ///< Unless it completed.
  std::vector<KernelResult> kernels;

  bool is_completed() const { return status == name_of(report::Status::completed); }
  bool operator==(const Point&) const = default;
};

/// Digests of the files, devices and compiled kernels that points were predicted from, by "NAME#TAG". Shards
/// may use different inputs, and must agree on those that they share.
using InputDigests = std::map<std::string, std::string>;

inline std::string input_name(const std::string& key) { return key.substr(0, key.rfind('#')); }

struct Results {
  std::string identity;  ///< The same for all shards of one sweep, on any machine.
  std::vector<std::string> keys;
  uint64_t total_points = 0;  ///< Of all shards.
  std::vector<Point> points;  ///< By ascending index.
  InputDigests inputs;
};

/// "block=64, device=t4"
std::string settings_text(const std::vector<std::string>& keys, const std::vector<std::string>& values);

/// Those that any kernel has, in alphabetical order.
std::vector<std::string> counter_names(const Results& results);

/// Each once, in the order of the points.
std::vector<std::string> warnings_of(const Results& results);

std::string to_json(const Results& results);

/// A row for each kernel of each point, and one for a point with none. No cell is a formula to a spreadsheet.
std::string to_csv(const Results& results);

/// Reads the JSON of all the shards of one sweep. Throws InputError if one is damaged, foreign or missing.
Results merge_parts(const std::vector<std::filesystem::path>& paths);

/// A point as one line of JSON, with a digest of the inputs that it was predicted from.
std::string to_journal_line(const Results& sweep, const Point& point, const std::string& inputs);

/// Nothing for a line that is cut short, or is of another sweep.
std::optional<std::pair<Point, std::string>> from_journal_line(const Results& sweep, const std::string& line);

}  // namespace warpglass::sweep
