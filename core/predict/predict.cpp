#include "core/predict/predict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/errors.h"
#include "core/predict/launch_runner.h"
#include "core/predict/whatif/facts.h"
#include "core/predict/whatif/variant.h"
#include "core/report/detail_budget.h"
#include "core/sim/cache/l2.h"

namespace warpglass {
namespace {

size_t buffer_named(const launch::Workload& workload, const std::string& name) {
  if (const auto found = workload.find_buffer(name)) return *found;
  throw InputError(
      fmt::format("there is no buffer '{}' to dump; the buffers are {}", name, workload.buffer_names()));
}

class Predictor {
 public:
  /// With what-ifs, the job is the variant's.
  Predictor(const Job& job, const whatif::Variant* variant, PredictOptions options, uint32_t seeds_done,
            Progress& progress, const std::stop_token& stop)
      : job_(job),
        variant_(variant),
        options_(std::move(options)),
        seeds_done_(seeds_done),
        progress_(progress),
        stop_(stop),
        threads_(threads_for(options_, job.device)),
        gpu_(job.device, job.workload, threads_),
        lines_(job.source) {
    options_.seed += seeds_done;
    for (const auto& launch : job.workload.launches) all_blocks_ += static_cast<double>(volume(launch.grid));
  }

  /// Makes `run` end with this launch, which it leaves to `use`.
  void hand_over(size_t launch, bool is_sampled, std::function<void(const ReadyLaunch&)> use) {
    handed_over_ = {launch, is_sampled, std::move(use)};
  }

  Prediction run() {
    sim::BufferSet wanted = options_.compute_all ? sim::origin::kAnywhere : 0;
    for (const std::string& name : options_.kept_buffers)
      wanted |= sim::origin::of_buffer(buffer_named(job_.workload, name));
    std::vector<PlannedLaunch> plan = plan_launches(job_, wanted);
    if (variant_ != nullptr) variant_->change(plan);
    const auto& launches = job_.workload.launches;
    // A block that does not fit is refused before anything runs.
    for (size_t index = 0; index < plan.size(); ++index) gpu_.occupancy(plan[index].program, launches[index]);

    std::optional<LaunchRunner> runner(std::in_place, gpu_, threads_, options_, stop_);
    progress_.stage = Progress::Stage::running;
    Prediction prediction{
        {.device = describe_device(job_.device), .seed = options_.seed, .notes = job_.source.notes}};
    for (size_t index = 0; index < plan.size(); ++index) {
      if (index != 0 && options_.measured && options_.measured->flushes_caches) {
        gpu_.l2() = cache::L2(job_.device);
        runner.emplace(gpu_, threads_, options_, stop_);  // it remembers what L2 held
      }
      if (handed_over_ && handed_over_->launch == index) {
        const std::optional<sim::Program>& traced = plan[index].trace_only;
        handed_over_->use({gpu_, job_.source,
                           handed_over_->is_sampled && traced ? *traced : plan[index].program,
                           launches[index], runner->history(), runner->run_options()});
        return prediction;
      }
      const auto blocks = static_cast<double>(volume(launches[index].grid));
      const auto on_progress = [&](double share) {
        progress_.fraction =
            (seeds_done_ + (blocks_done_ + share * blocks) / all_blocks_) / std::max(options_.seed_count, 1U);
      };
      report::Kernel& kernel = prediction.report.kernels.emplace_back(
          runner->analyse({job_.source, job_.workload, launches[index], plan[index]}, lines_, on_progress,
                          [&](const report::Kernel& so_far) { return details_.has_room_for(so_far); }));
      if (variant_ != nullptr) variant_->describe(index, kernel);
      whatif::drop_conflicting_what_ifs(kernel);
      plan[index] = {};
      details_.add(kernel, prediction.report.kernels);
      blocks_done_ += blocks;
      if (kernel.status != report::Status::completed) return prediction;
    }
    for (const std::string& name : options_.kept_buffers) {
      const size_t buffer = buffer_named(job_.workload, name);
      prediction.kept_buffers[name] = gpu_.read(buffer);
      prediction.kept_types[name] = job_.workload.buffers[buffer];
    }
    return prediction;
  }

 private:
  struct HandedOver {
    size_t launch = 0;
    bool is_sampled = false;
    std::function<void(const ReadyLaunch&)> use;
  };

  const Job& job_;
  const whatif::Variant* variant_;
  PredictOptions options_;
  uint32_t seeds_done_;
  Progress& progress_;
  std::stop_token stop_;
  unsigned threads_;
  sim::Gpu gpu_;

  SourceLines lines_;
  report::DetailBudget details_;
  std::optional<HandedOver> handed_over_;
  double all_blocks_ = 0;
  double blocks_done_ = 0;
};

}  // namespace

Prediction predict(const Job& job, const PredictOptions& options, Progress& progress,
                   const std::stop_token& stop) {
  const auto completed = [](const Prediction& prediction) {
    return prediction.report.kernels.empty() ||
           prediction.report.kernels.back().status == report::Status::completed;
  };
  std::optional<whatif::Variant> variant;
  if (!options.what_ifs.empty()) variant = whatif::variant_of(job, options, stop);
  const auto predict_seed = [&](uint32_t seeds_done) {
    return Predictor(variant ? variant->job : job, variant ? &*variant : nullptr, options, seeds_done,
                     progress, stop)
        .run();
  };
  Prediction shown = predict_seed(0);
  uint32_t tried = 1;
  for (; tried < options.seed_count && completed(shown); ++tried) {
    Prediction next = predict_seed(tried);
    if (!completed(next)) shown = std::move(next);
  }
  if (options.seed_count > 1) {
    shown.report.notes.push_back(
        completed(shown)
            ? fmt::format("Every launch completed under seeds {} to {}.", options.seed,
                          options.seed + tried - 1)
            : fmt::format("Seed {} was the first, counting from {}, under which a launch did not complete.",
                          *shown.report.seed, options.seed));
  }
  return shown;
}

void with_launch_ready(const Job& job, const PredictOptions& options, size_t launch, bool is_sampled,
                       const std::stop_token& stop, const std::function<void(const ReadyLaunch&)>& use) {
  std::optional<whatif::Variant> variant;
  if (!options.what_ifs.empty()) variant = whatif::variant_of(job, options, stop);
  Progress progress;
  Predictor predictor(variant ? variant->job : job, variant ? &*variant : nullptr, options, 0, progress,
                      stop);
  predictor.hand_over(launch, is_sampled, use);
  predictor.run();
}

PredictOptions with_what_if_of(const report::Finding& finding, PredictOptions options) {
  if (!finding.what_if) throw InputError("this finding has no what-if");
  options.what_ifs.push_back(*finding.what_if);
  return options;
}

}  // namespace warpglass
