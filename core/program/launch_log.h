#pragma once

#include <map>
#include <string>

#include "core/program/program.h"

namespace warpglass::program {

/// Builds a program's report as it runs, in memory that does not grow with its launches.
class LaunchLog {
 public:
  LaunchLog(report::Report start, Listener listener);

  /// Each message is kept once, and only so many are.
  void note(const std::string& message);
  void warn(const std::string& message);  ///< A note that is also told at once.
  void refuse(const std::string& message);

  /// Counts a launch that only executed, and completed.
  void add_executed(const std::string& name);
  void add(report::Kernel launch, bool is_analysed);

  report::Program& program() { return *report_.program; }
  report::Report finish();

 private:
  size_t count_launch(const std::string& name);
  bool keep(std::vector<std::string>& messages, const std::string& message);

  report::Report report_;
  Listener listener_;
  std::vector<report::LaunchSummary> summaries_;  ///< In the order of first launch.
  std::vector<report::Counters> weights_;         ///< For each summary, of each rate.
  std::map<std::string, size_t> summary_of_;
};

}  // namespace warpglass::program
