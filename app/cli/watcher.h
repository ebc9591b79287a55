#pragma once

#include <stop_token>
#include <thread>

#include "app/cli/console.h"
#include "core/base/progress.h"

namespace warpglass::cli {

/// Turns SIGINT, SIGTERM or SIGHUP into a stop, since nvcc has its own process group and would
/// otherwise outlive this program. If the work has not stopped soon after, the program exits anyway.
void catch_interrupts();
/// Ends the program by the signal that was caught, if one was, so that a calling shell stops too.
void raise_caught_interrupt();

/// While it lives, draws the progress of long work on a terminal, and asks the work to stop on an interrupt.
class Watcher {
 public:
  explicit Watcher(const Console& console);

  Progress& progress() { return progress_; }
  std::stop_token stop_token() const { return work_.get_token(); }

 private:
  void watch(const std::stop_token& finished, const Console& console);

  Progress progress_;
  std::stop_source work_;
  std::jthread thread_;
};

}  // namespace warpglass::cli
