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

/// What a program has done since the window last looked. A cancelled job delivers no outcome, yet a program
/// that is stopped still has its last output and a report, so those come this way.
class ProgramFeed {
 public:
  struct News {
    std::string output;
    bool is_output_cut = false;              ///< It came faster than it was taken.
    std::optional<report::Report> launches;  ///< All so far, if there are new ones.
    std::optional<report::Report> report;    ///< Once the program has ended.
    bool has_started = false;
    bool is_over = false;  ///< With no report, it could not be built or started.
  };

  /// Runs the program on this thread. Throws as program::run does.
  void run(const program::Request& request, Progress& progress, const std::stop_token& stop);

  News take();

 private:
  void add_output(std::string_view text);
  void take_launches(const report::Report& so_far);
  void end(std::optional<report::Report> report);

  std::mutex mutex_;
  News news_;
  report::Report heading_;  ///< With no launches.
  std::vector<std::shared_ptr<const report::Kernel>> launches_;
  bool has_new_launches_ = false;
  std::future<report::Report>
      gathering_;                       ///< A hundred launches take too long to copy on the window's thread.
  const Progress* progress_ = nullptr;  ///< While it runs.
};

}  // namespace warpglass::ui
