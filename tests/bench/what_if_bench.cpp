#include <benchmark/benchmark.h>

#include <chrono>

#include "core/predict/predict.h"

namespace warpglass {
namespace {

double seconds_to_predict(const Job& job, const std::vector<std::string>& what_ifs) {
  Progress progress;
  const auto began = std::chrono::steady_clock::now();
  benchmark::DoNotOptimize(predict(job, {.threads = 1, .what_ifs = what_ifs}, progress));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

/// Target: at most twice the plain prediction.
void what_if(benchmark::State& state, const std::string& example, const std::vector<std::string>& what_ifs) {
  const Job job =
      prepare_job(launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + example + ".toml"));
  double plain = 0;
  double changed = 0;
  for ([[maybe_unused]] auto turn : state) {
    plain += seconds_to_predict(job, {});
    changed += seconds_to_predict(job, what_ifs);
  }
  state.counters["times_plain"] = changed / plain;
}
BENCHMARK_CAPTURE(what_if, soa, "traffic", {"soa:agents"})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(what_if, reorder, "traffic_columns", {"reorder:kind"})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(what_if, fuse, "maps", {"fuse:scaled"})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(what_if, pad, "matmul_tiled", {"pad:a_tile:64:16"})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(what_if, blocks, "matmul", {"blocks:sharing"})->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace warpglass
