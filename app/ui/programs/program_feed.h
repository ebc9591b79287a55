#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/program/program.h"

namespace warpglass::ui {

/// Passes a running program's output and launches to the window. A cancelled job delivers no outcome, but a
/// stopped program still has final output and a report, so they are passed here too.
class ProgramFeed {
 public:
  struct Update {
    std::string output;
    bool is_output_cut = false;              ///< Output arrived faster than the window read it.
    std::optional<report::Report> launches;  ///< All launches so far, if there are new ones.
    std::optional<report::Report> report;    ///< Once the program has ended.
    bool has_started = false;
    bool is_over = false;  ///< If there is no report, the build or the start failed.
  };

  /// Runs the program on this thread. Throws as program::run does.
  void run(const program::Request& request, Progress& progress, const std::stop_token& stop);

  Update take();

 private:
  void add_output(std::string_view text);
  void take_launches(const report::Report& so_far);
  void end(std::optional<report::Report> report);

  std::mutex mutex_;
  Update update_;
  report::Report heading_;  ///< The report without its launches.
  std::vector<std::shared_ptr<const report::Kernel>> launches_;
  bool has_new_launches_ = false;
  std::future<report::Report> copying_;  ///< Copying a hundred launches would stall the UI thread.
  const Progress* progress_ = nullptr;   ///< While it runs.
};

}  // namespace warpglass::ui
