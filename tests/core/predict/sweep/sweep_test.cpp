#include "core/predict/sweep/sweep.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "app/cli/command_line.h"
#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/predict/predict.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::sweep {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

class Sweeps : public ::testing::Test {
 protected:
  struct Ending {
    int status = 0;
    std::string out;
    std::string err;
  };

  static Ending command(Words words) {
    words.insert(words.begin(), "sweep");
    std::ostringstream out;
    std::ostringstream err;
    const int status = cli::run(words, {out, err});
    return {status, out.str(), err.str()};
  }

  Sweep sweep_of(const Words& axes) const {
    Sweep sweep{.base = {launch::read_launch_file(launch_)}};
    for (const std::string& axis : axes) sweep.axes.push_back(parse_axis(axis));
    return sweep;
  }

  Results results_of(const Words& axes) { return run_sweep(sweep_of(axes), progress_); }
  std::string path(const std::string& name) const { return (folder_.path() / name).string(); }
  std::string text(const std::string& name) const { return read_file(path(name), 1 << 20); }

  testing::ScratchFolder folder_;
  fs::path source_ =
      folder_.write("saxpy.ptx", read_file(WARPGLASS_SOURCE_DIR "/resources/examples/saxpy.ptx", 1 << 20));
  std::string launch_ = folder_.write("saxpy.toml", R"(source = "saxpy.ptx"
    [buffers]
    x = "f32:1000"
    y = "f32:1000"
    [[launch]]
    threads = [1000]
    block = [256]
    registers = 16
    args = [1000, 2.0, "x", "y"])");
  Progress progress_;
};

TEST_F(Sweeps, EachPointIsThePredictionOfThatLaunch) {
  const Results results = results_of({"block=64,96", "device=t4,h100", "l1.ways=2"});
  ASSERT_EQ(results.points.size(), 4);
  EXPECT_THAT(results.points[2].values, ElementsAre("96", "t4", "2"));
  launch::LaunchFile file = launch::read_launch_file(launch_);
  file.device = "t4";
  file.settings["l1.ways"] = "2";
  file.launches[0].threads.reset();
  file.launches[0].grid = {11, 1, 1};
  file.launches[0].block = {96, 1, 1};
  const report::Kernel kernel = predict(prepare_job(file), {}, progress_).report.kernels[0];
  const KernelResult& swept = results.points[2].kernels.at(0);
  EXPECT_EQ(swept.grid, kernel.grid);
  EXPECT_EQ(swept.counters.at("model_cycles"), *kernel.model_cycles);
  for (const auto& [name, value] : kernel.counters) EXPECT_EQ(swept.counters.at(name), value) << name;
}

TEST_F(Sweeps, VaryArgumentsSizesAndWhatIfs) {
  const Results results =
      results_of({"arg.0+launch1.threads+count.x+count.y=64,4096", "what-if=none,pad:x:4:28"});
  std::vector<double> sectors;
  sectors.reserve(results.points.size());
  for (const Point& point : results.points)
    sectors.push_back(point.kernels.at(0).counters.at(report::counter::kLoadSectors));
  EXPECT_THAT(sectors, ElementsAre(16, 64 + 8, 1024, 4096 + 512));
}

TEST_F(Sweeps, VaryADefineThatTheFileAlsoGives) {
  folder_.write("stride.cu", "__global__ void stride(float* x) { x[threadIdx.x * STRIDE] = 1; }\n");
  launch_ = folder_.write("stride.toml", R"(source = "stride.cu"
    compile = { flags = ["-DSTRIDE=8"] }
    launch = [{ grid = 1, block = 32, registers = 16, args = ["auto"] }])");
  try {
    const Results results = results_of({"define.STRIDE=1,2"});
    EXPECT_EQ(results.points[0].kernels.at(0).counters.at(report::counter::kStoreSectors), 4);
    EXPECT_EQ(results.points[1].kernels.at(0).counters.at(report::counter::kStoreSectors), 8);
  } catch (const MissingToolError&) {
    GTEST_SKIP() << "nvcc is not installed";
  }
}

TEST_F(Sweeps, APointThatFailsIsARowWithItsReason) {
  const Ending ending =
      command({launch_, "--vary", "block=32,2048", "--vary", "arg.0=1000,1001,=1+1", "--csv"});
  EXPECT_EQ(ending.status, cli::kernel_failed);
  const Words rows = split(trimmed(ending.out), '\n');
  ASSERT_EQ(rows.size(), 7);
  EXPECT_THAT(rows[1], HasSubstr("0,32,1000,completed,,1,saxpy,32x1x1,32x1x1,"));
  EXPECT_THAT(rows[2], AllOf(HasSubstr(",fault,\""), HasSubstr("out of bounds")));
  EXPECT_THAT(rows[3], HasSubstr("2,32,'=1+1,refused,"));
  EXPECT_THAT(rows[4], AllOf(HasSubstr("refused"), HasSubstr("CUDA allows")));
}

TEST_F(Sweeps, KeepEachKernelsWarnings) {
  const std::string source = folder_.write("branch.ptx", R"(.version 8.0
    .target sm_80
    .address_size 64
    .entry branch(.param .u64 flag) {
      .reg .b64 at; .reg .b32 value; .reg .pred is_set;
      ld.param.u64 at, [flag]; ld.global.u32 value, [at]; setp.ne.u32 is_set, value, 0; @is_set trap; ret;
    })");
  const Ending ending = command({source, "--grid", "1", "--block", "32", "--arg", "auto", "--vary",
                                 "block=32,64", "-o", path("all.json")});
  EXPECT_EQ(ending.status, cli::done);
  EXPECT_THAT(split(trimmed(ending.err), '\n'), ElementsAre(HasSubstr("left as zeros")));
  EXPECT_THAT(to_csv(merge_parts({path("all.json")})), HasSubstr("left as zeros"));
}

TEST_F(Sweeps, CsvCellsStayText) {
  const Results results{"", {"@key"}, 1, {{0, {"-2.5"}, "refused", " -cmd \"a\"\r\nb"}}};
  EXPECT_EQ(to_csv(results),
            "point,'@key,status,reason,launch,kernel,launch_grid,launch_block,warnings\n"
            "0,-2.5,refused,\"' -cmd \"\"a\"\" b\",,,,,\n");
}

TEST_F(Sweeps, AFaultOfTheSweepItselfWritesNothing) {
  for (const Words& more : std::vector<Words>{{},
                                              {"--vary", "blocks=32"},
                                              {"--vary", "block=32,wide"},
                                              {"--vary", "block=32", "--vary", "block=64"},
                                              {"--vary", "device=a100,nonesuch"},
                                              {"--vary", "arg.nonesuch=1"},
                                              {"--vary", "launch2.block=32"},
                                              {"--vary", "define.N=1"},
                                              {"--vary", "what-if=soa"},
                                              {"--vary", "seed=1..1000", "--vary", "grid=1..1000"},
                                              {"--vary", "block=32", "--shard", "3/2"}}) {
    Words words{launch_, "-o", path("out.json")};
    words.insert(words.end(), more.begin(), more.end());
    const Ending ending = command(words);
    EXPECT_EQ(ending.status, cli::bad_input) << ending.err;
    EXPECT_FALSE(fs::exists(path("out.json")) || fs::exists(path("out.json.partial")));
  }
}

TEST_F(Sweeps, ResumeUnlessTheInputsHaveChanged) {
  Sweep sweep = sweep_of({"block=32..256*2"});
  sweep.base.options.threads = 1;
  sweep.journal = path("out.json.partial");
  const auto resumed_before_stop = [&](uint64_t last) {
    std::stop_source stop;
    int resumed = 0;
    const auto on_point = [&](const Point& point, bool is_resumed) {
      resumed += is_resumed ? 1 : 0;
      if (point.index == last) stop.request_stop();
    };
    EXPECT_THROW(run_sweep(sweep, progress_, stop.get_token(), on_point), Cancelled);
    return resumed;
  };
  EXPECT_EQ(resumed_before_stop(1), 0);
  std::ofstream(sweep.journal, std::ios::app) << R"({"point":2,"val)";
  EXPECT_EQ(resumed_before_stop(2), 2);
  std::ofstream(source_, std::ios::app) << "\n";
  EXPECT_EQ(resumed_before_stop(2), 0);

  const Ending ending = command({launch_, "--vary", "block=32..256*2", "-o", path("out.json")});
  EXPECT_THAT(ending.err, HasSubstr("took 3 points"));
  EXPECT_FALSE(fs::exists(sweep.journal));
  EXPECT_EQ(text("out.json"), to_json(results_of({"block=32..256*2"})));
}

TEST_F(Sweeps, ShardsMergeOnlyWhenTheyAreAllThere) {
  for (const char* shard : {"0", "1", "2"})
    command({launch_, "--vary", "block=32..512*2", "--shard", fmt::format("{}/3", shard), "-o", path(shard)});
  EXPECT_EQ(command({"--merge", path("2"), path("0"), path("1"), path("1"), "-o", path("all.csv")}).status,
            cli::done);
  EXPECT_EQ(text("all.csv"), to_csv(results_of({"block=32..512*2"})));

  EXPECT_THAT(command({"--merge", path("0"), path("1")}).err, HasSubstr("lack 2 of the 5 points"));
  command({launch_, "--vary", "block=32..512*2", "--seed", "1", "--shard", "2/3", "-o", path("other")});
  EXPECT_THAT(command({"--merge", path("0"), path("1"), path("other")}).err, HasSubstr("different sweeps"));
  for (const std::string& damaged : {text("0").substr(0, 300), std::string(100'000, '['), text("all.csv")})
    EXPECT_THAT(command({"--merge", folder_.write("damaged", damaged)}).err,
                HasSubstr("is not the JSON of a sweep"));
}

TEST_F(Sweeps, RunThroughGnuParallel) {
  const fs::path parallel = "/usr/bin/parallel";
  if (!fs::exists("/usr/bin/parcat"))
    GTEST_SKIP() << "GNU parallel is not installed";  // moreutils has a namesake
  const ProcessResult outcome =
      run_program(parallel,
                  {"-q", WARPGLASS_PROGRAM, "sweep", launch_, "--vary", "block=32..512*2", "--threads", "1",
                   "--shard", "{}/3", "-o", "part-{}.json", ":::", "1", "2", "3"},
                  folder_.path(), std::chrono::minutes(2), {});
  ASSERT_TRUE(outcome.succeeded) << outcome.output;
  EXPECT_EQ(command({"--merge", path("part-1.json"), path("part-2.json"), path("part-3.json"), "--json"}).out,
            to_json(results_of({"block=32..512*2"})));
}

}  // namespace
}  // namespace warpglass::sweep
