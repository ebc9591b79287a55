#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/predict/job.h"
#include "core/report/report.h"

// Measuring on a real GPU. Whatever touches the driver runs in a child process, so these are safe to call
// from a worker thread of any program.
namespace warpglass::measure {

/// Which GPU, and how to reach it.
struct Target {
  /// A command prefix such as "ssh HOST" or "srun -G 1", split as a shell would; empty for this machine.
  std::string via;
  /// The `warpglass` program. By default it is the one beside this program or, with `via`, on the far PATH.
  std::string program;
  uint32_t gpu = 0;  ///< As CUDA numbers them.
};

struct Options {
  Target target;
  uint32_t repeats = 3;
  /// For each step on the GPU, such as one run of a kernel. Waiting in the queue of `via` is not counted.
  std::chrono::seconds time_limit{60};
  bool counters = true;  ///< Without them, CUPTI and its permission are not needed.
  bool trace = false;    ///< Also logs each access, for reuse, sets, sharing, coalescing and locks.
  uint64_t trace_bytes = uint64_t{1} << 30;  ///< The GPU memory for one launch's log.
  uint64_t max_lock_spans = 12'000;
  std::vector<std::string> kept_buffers;  ///< Those whose last contents are given to `on_buffer`.
  std::function<void(const std::string& name, std::string bytes)> on_buffer;
  /// Given the report so far whenever a launch's counters, trace or lines arrive, on the calling thread.
  std::function<void(const report::Report&)> on_launch;
};

/// Runs the launches in order, and stops after one that faults or outlasts the time limit; its status says
/// so. Throws InputError, MissingToolError (with the remedy) or Cancelled.
report::Report measure(const Job& job, const Options& options, Progress& progress,
                       const std::stop_token& stop = {});

/// Why this machine cannot measure, with the remedy; nothing if it has a driver and a GPU. It starts no
/// process and does not load the driver, so a lack of permission shows only on measuring.
std::optional<std::string> local_obstacle();

/// The text of a device file for that GPU: the nearest preset, overridden by the parameters that the driver
/// reports. Throws as `measure` does.
std::string device_file_from_gpu(const Target& target, const std::stop_token& stop = {});

}  // namespace warpglass::measure
