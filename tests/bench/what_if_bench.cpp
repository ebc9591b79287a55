#include <benchmark/benchmark.h>

#include <chrono>
#include <filesystem>
#include <regex>

#include "core/base/files.h"
#include "core/base/work_folder.h"
#include "core/predict/predict.h"

namespace warpglass {
namespace {

double seconds_to_predict(const Job& job, const std::vector<std::string>& what_ifs) {
  Progress progress;
  const auto began = std::chrono::steady_clock::now();
  benchmark::DoNotOptimize(predict(job, {.threads = 1, .what_ifs = what_ifs}, progress));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

/// An example, or one with about ten times its work.
Job example_job(const std::string& name, bool is_large) {
  const std::string path = WARPGLASS_SOURCE_DIR "/resources/examples/" + name + ".toml";
  const launch::LaunchFile file = launch::read_launch_file(path);
  if (!is_large) return prepare_job(file);
  std::string text = read_text_file(path, 1 << 20);
  text = std::regex_replace(text, std::regex("20480|100000"), "$&0");
  if (name.starts_with("matmul")) {
    text = std::regex_replace(text, std::regex("256"), "560");
    text = std::regex_replace(text, std::regex("grid = .*"), "grid = [35, 35]");
  }
  const WorkFolder folder;
  std::filesystem::copy(file.source, folder.path());
  write_file(folder.path() / "large.toml", text);
  return prepare_job(launch::read_launch_file(folder.path() / "large.toml"));
}

void usual_and_large(benchmark::internal::Benchmark* timed) {
  timed->Unit(benchmark::kMillisecond)->Arg(1)->Arg(10);
}

/// Target: at most twice the plain prediction.
void what_if(benchmark::State& state, const std::string& example, const std::vector<std::string>& what_ifs) {
  const Job job = example_job(example, state.range() > 1);
  double plain = 0;
  double changed = 0;
  for ([[maybe_unused]] auto turn : state) {
    plain += seconds_to_predict(job, {});
    changed += seconds_to_predict(job, what_ifs);
  }
  state.counters["times_plain"] = changed / plain;
}
BENCHMARK_CAPTURE(what_if, soa, "traffic", {"soa:agents"})->Apply(usual_and_large);
BENCHMARK_CAPTURE(what_if, reorder, "traffic_columns", {"reorder:kind"})->Apply(usual_and_large);
BENCHMARK_CAPTURE(what_if, fuse, "maps", {"fuse:scaled"})->Apply(usual_and_large);
BENCHMARK_CAPTURE(what_if, pad, "matmul_tiled", {"pad:a_tile:64:16"})->Apply(usual_and_large);
BENCHMARK_CAPTURE(what_if, blocks, "matmul", {"blocks:sharing"})->Apply(usual_and_large);

}  // namespace
}  // namespace warpglass
