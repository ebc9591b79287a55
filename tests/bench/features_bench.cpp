// Each command as a user runs it, at a usual size and at ten times that.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "app/cli/command_line.h"
#include "core/base/allocator.h"
#include "core/base/files.h"
#include "core/base/work_folder.h"

namespace warpglass {
namespace {

using Words = std::vector<std::string>;

constexpr auto kSaxpy = WARPGLASS_SOURCE_DIR "/resources/examples/saxpy.ptx";

bool succeeds(const Words& words) {
  std::ostringstream out;
  return cli::run(words, {out, out}) == cli::done;
}

/// Writes a command's inputs.
class Inputs {
 public:
  std::string path(const std::string& name) const { return folder_.path() / name; }

  std::string write(const std::string& name, const std::string& text) const {
    write_file(path(name), text);
    return path(name);
  }

  std::string launches(int64_t count, int threads) const {
    std::string text =
        fmt::format("source = '{0}'\n[buffers]\nx = 'f32:{1}'\ny = 'f32:{1}'\n", kSaxpy, threads);
    for (int64_t launch = 0; launch < count; ++launch)
      text +=
          fmt::format("[[launch]]\nthreads = [{0}]\nblock = [64]\nargs = [{0}, 2.0, 'x', 'y']\n", threads);
    return write("launches.toml", text);
  }

  std::string report_of(const std::string& launch_file) const {
    succeeds({"predict", launch_file, "-o", path("report.json")});
    return path("report.json");
  }

  std::string kernels(int64_t count) const {
    std::string text = ".version 8.0\n.target sm_80\n.address_size 64\n";
    for (int64_t kernel = 0; kernel < count; ++kernel) {
      text += fmt::format(".visible .entry k{}(.param .u64 x) {{\n", kernel) +
              ".reg .b32 %r<3>; .reg .b64 %d<2>;\nld.param.u64 %d0, [x];\nmov.u32 %r0, %tid.x;\n";
      for (int load = 1; load <= 50; ++load) {
        text += fmt::format(
            "mad.wide.u32 %d1, %r0, {}, %d0;\nld.global.u32 %r1, [%d1];\nadd.u32 %r2, %r2, %r1;\n", 4 * load);
      }
      text += "st.global.u32 [%d0], %r2;\nret;\n}\n";
    }
    return write("kernels.ptx", text);
  }

  std::string profile(int64_t count) const {
    std::string text =
        "ID,Kernel Name,Block Size,Grid Size,Section Name,Metric Name,Metric Unit,Metric Value\n";
    for (int64_t launch = 0; launch < count; ++launch) {
      for (int metric = 0; metric < 20; ++metric) {
        text += fmt::format(
            "{},saxpy,\"(64, 1, 1)\",\"(16, 1, 1)\",Command line profiler metrics,{},byte,{}\n", launch,
            metric == 0 ? "dram__bytes_read.sum" : fmt::format("lts__m{}.sum", metric), launch + metric);
      }
    }
    return write("profile.csv", text);
  }

 private:
  WorkFolder folder_;
};

void command(benchmark::State& state, const std::function<Words(const Inputs&, int64_t scale)>& words_for) {
  keep_freed_memory();
  const Inputs inputs;
  const Words words = words_for(inputs, state.range());
  for ([[maybe_unused]] auto turn : state) {
    if (!succeeds(words)) state.SkipWithError("the command failed");
  }
}

void at_two_sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Unit(benchmark::kMillisecond)
      ->MeasureProcessCPUTime()
      ->UseRealTime()
      ->Iterations(1)
      ->Arg(1)
      ->Arg(10);
}

Words list_kernels(const Inputs& in, int64_t scale) { return {"kernels", in.kernels(100 * scale)}; }
BENCHMARK_CAPTURE(command, kernels, list_kernels)->Apply(at_two_sizes);

Words import_profile(const Inputs& in, int64_t scale) {
  return {"import", in.profile(1000 * scale), "-o", in.path("out.json")};
}
BENCHMARK_CAPTURE(command, import, import_profile)->Apply(at_two_sizes);

Words predict_tiny(const Inputs& in, int64_t scale) {
  return {"predict", in.launches(1000 * scale, 64), "-o", in.path("out.json")};
}
BENCHMARK_CAPTURE(command, tiny_launches, predict_tiny)->Apply(at_two_sizes);

Words predict_and_save(const Inputs& in, int64_t scale) {
  return {"predict", in.launches(10 * scale, 1 << 18), "-o", in.path("out.json")};
}
BENCHMARK_CAPTURE(command, predict_and_save, predict_and_save)->Apply(at_two_sizes);

Words load_and_compare(const Inputs& in, int64_t scale) {
  const std::string report = in.report_of(in.launches(10 * scale, 1 << 18));
  return {"compare", report, report};
}
BENCHMARK_CAPTURE(command, load_and_compare, load_and_compare)->Apply(at_two_sizes);

Words sweep_blocks(const Inputs& /*in*/, int64_t scale) {
  return {"sweep", WARPGLASS_SOURCE_DIR "/resources/examples/maps.toml", "--vary",
          fmt::format("block=32..{}", 31 + 8 * scale)};
}
BENCHMARK_CAPTURE(command, sweep, sweep_blocks)->Apply(at_two_sizes);

/// Target: 0.3 ms per launch. Each also has an allocation, a copy and a release.
Words run_tiny(const Inputs& /*in*/, int64_t scale) {
  constexpr auto kScenes = WARPGLASS_SOURCE_DIR "/tests/app/runtime/programs/scenes.cu";
  Words words{"run", kScenes, "--", "repeat", "1"};
  succeeds(words);  // fills the compile cache
  words.back() = std::to_string(1000 * scale);
  return words;
}
BENCHMARK_CAPTURE(command, run_tiny_launches, run_tiny)->Apply(at_two_sizes);

}  // namespace
}  // namespace warpglass
