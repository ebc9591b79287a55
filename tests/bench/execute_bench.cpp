#include <benchmark/benchmark.h>

#include "core/predict/job.h"
#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"

namespace warpglass {
namespace {

/// A launch as a whole program runs one that is not analysed: every value, and no timing, on two threads.
/// Target: 2,000 million thread instructions per second for dense kernels, and 600 million for sparse ones.
void execute_only(benchmark::State& state, const std::string& example) {
  const Job job =
      prepare_job(launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + example));
  const launch::BoundLaunch& launch = job.workload.launches.at(0);
  const sim::Program program =
      sim::decode(job.source.module, job.workload, launch, job.device, sim::origin::kAnywhere);
  sim::Gpu gpu(job.device, job.workload, 2);
  events::Unobserved nobody;
  uint64_t instructions = 0;
  for (const events::Issued& issued : gpu.run(program, launch, nobody, {.step_budget = UINT64_MAX}).issued)
    instructions += issued.thread_instructions;

  for ([[maybe_unused]] auto turn : state) {
    const sim::Outcome outcome =
        gpu.run(program, launch, nobody, {.step_budget = UINT64_MAX, .is_timed = false});
    if (outcome.status != sim::Outcome::Status::completed) state.SkipWithError("the launch did not complete");
  }
  state.counters["thread_instructions"] = {static_cast<double>(instructions),
                                           benchmark::Counter::kIsIterationInvariantRate};
}
BENCHMARK_CAPTURE(execute_only, naive_product, "matmul.toml")->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK_CAPTURE(execute_only, tiled_product, "matmul_tiled.toml")
    ->Unit(benchmark::kMillisecond)
    ->UseRealTime();
BENCHMARK_CAPTURE(execute_only, sparse_product, "spmv.toml")->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace warpglass
