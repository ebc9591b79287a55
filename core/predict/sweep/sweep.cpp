#include "core/predict/sweep/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "core/base/errors.h"
#include "core/base/output_guard.h"
#include "core/base/short_paths.h"
#include "core/base/text.h"
#include "core/launch/named_files.h"
#include "core/predict/predict.h"
#include "core/predict/sweep/digest.h"
#include "core/predict/sweep/journal.h"
#include "core/predict/whatif/spec.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::sweep {
namespace {

KernelResult result_of(const report::Kernel& kernel) {
  KernelResult result{kernel.name, kernel.grid, kernel.block, kernel.counters, kernel.warnings};
  const auto put = [&](const char* name, auto value) { result.counters[name] = static_cast<double>(value); };
  if (kernel.model_cycles) put("model_cycles", *kernel.model_cycles);
  if (kernel.footprint_bytes) put("footprint_bytes", *kernel.footprint_bytes);
  if (kernel.occupancy) put("warps_per_sm", kernel.occupancy->warps_per_sm);
  if (kernel.coalescing) put("coalescing.degree_pct", kernel.coalescing->degree_pct);
  if (kernel.findings) put("findings", kernel.findings->size());
  if (kernel.sampled_fraction) put("sampled_fraction", *kernel.sampled_fraction);
  if (kernel.sampling) {
    if (const auto error = report::value_of(kernel.sampling->errors, report::counter::kDuration))
      put(kDurationError, *error);
  }
  return result;
}

std::string reason_of(const report::Kernel& kernel) {
  if (kernel.fault) return kernel.fault->message;
  if (kernel.hang) return report::readable_name(kernel.hang->cause);
  return kernel.status == report::Status::completed ? "" : "The step budget ran out.";
}

/// A compiler indents the source lines that it quotes, which may be host code.
std::string without_quoted_source(std::string_view message) {
  std::vector<std::string> lines;
  while (!message.empty()) {
    const std::string_view line = take_line(message);
    if (!line.starts_with(' ') && !line.starts_with('\t')) lines.emplace_back(line);
  }
  return joined(lines, "\n");
}

std::set<std::string> values_of(const std::vector<Axis>& axes) {
  std::set<std::string> values;
  for (const Axis& axis : axes) {
    for (const std::vector<std::string>& step : axis.steps) values.insert(step.begin(), step.end());
  }
  return values;
}

class Runner {
 public:
  Runner(const Sweep& sweep, Progress& progress, const std::stop_token& stop, const OnPoint& on_point)
      : sweep_(sweep),
        progress_(progress),
        on_point_(on_point),
        results_{identity_of(sweep.base, sweep.axes), keys_of(sweep.axes), count_points(sweep.axes)},
        setters_(setters_for(sweep.base, sweep.axes, stop)),
        journal_(sweep.journal, results_),
        paths_(values_of(sweep.axes)) {
    inputs_.add_source(sweep.base.file);
    for (uint64_t index = 0; index < results_.total_points; ++index) {
      if (sweep.shard.holds(index)) results_.points.push_back({index, values_at(sweep.axes, index)});
    }
  }

  Results run(const std::stop_token& stop) {
    const std::stop_callback pass_on(stop, [this] { stopping_.request_stop(); });
    const unsigned asked = sweep_.base.options.threads;
    const size_t cores = std::max(1U, asked != 0 ? asked : std::thread::hardware_concurrency());
    const size_t count = std::min(cores, results_.points.size());
    progress_.stage = Progress::Stage::running;
    {
      std::vector<std::jthread> workers;
      workers.reserve(count);
      for (size_t worker = 0; worker < count; ++worker)
        workers.emplace_back([this, threads = (cores + worker) / count] { work(threads); });
    }
    if (failure_) std::rethrow_exception(failure_);
    results_.inputs = inputs_.digests();
    return std::move(results_);
  }

 private:
  void work(unsigned threads) {
    try {
      for (size_t next = next_++; next < results_.points.size(); next = next_++) {
        if (stopping_.stop_requested()) throw Cancelled();
        run_point(results_.points[next], threads);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      stopping_.request_stop();
    }
  }

  void run_point(Point& point, unsigned threads) {
    std::string inputs;
    const Point* earlier = nullptr;
    try {
      Setup setup = sweep_.base;
      for (size_t key = 0; key < setters_.size(); ++key) setters_[key](setup, point.values[key]);
      setup.options.threads = threads;
      setup.options.on_estimate = nullptr;
      launch::note_inputs_of(setup.file);
      const Job job = prepare_job(setup.file, stopping_.get_token());
      inputs_.add_point(setup.file, job);
      inputs = inputs_of(setup.file, job);
      earlier = journal_.find(point.index, inputs);
      if (earlier != nullptr) {
        point = *earlier;
      } else {
        Progress unshown;
        const report::Report report = predict(job, setup.options, unshown, stopping_.get_token()).report;
        std::ranges::transform(report.kernels, std::back_inserter(point.kernels), result_of);
        point.status = name_of(report.kernels.back().status);
        point.reason = reason_of(report.kernels.back());
      }
    } catch (const InputError& error) {
      point.status = "refused";
      point.reason = trimmed(error.what());
      if (point.reason.find("nvcc") != std::string::npos) point.reason = without_quoted_source(point.reason);
    }
    check_outputs();
    point.reason = paths_.in_message(point.reason);
    for (KernelResult& kernel : point.kernels) {
      for (std::string& warning : kernel.warnings) warning = paths_.in_message(warning);
    }
    for (std::string& value : point.values) value = paths_.name_of(value);

    const std::scoped_lock lock(mutex_);
    // A refusal may come from this machine's state, such as a lack of memory, so it is tried again.
    if (earlier == nullptr && !point.kernels.empty()) journal_.add(point, inputs);
    progress_.fraction = static_cast<double>(++done_) / static_cast<double>(results_.points.size());
    if (on_point_) on_point_(point, earlier != nullptr);
  }

  const Sweep& sweep_;
  Progress& progress_;
  const OnPoint& on_point_;
  Results results_;
  std::vector<Setter> setters_;
  Journal journal_;
  ShortPaths paths_;
  InputRecorder inputs_;

  std::stop_source stopping_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  size_t done_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

Results run_sweep(const Sweep& sweep, Progress& progress, const std::stop_token& stop,
                  const OnPoint& on_point) {
  whatif::parse_specs(sweep.base.options.what_ifs);
  return Runner(sweep, progress, stop, on_point).run(stop);
}

}  // namespace warpglass::sweep
