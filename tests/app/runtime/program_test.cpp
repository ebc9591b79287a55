// Whole programs, built by nvcc and run against the stand-in runtime. They are in programs/.

#include "core/program/program.h"

#include <gmock/gmock.h>

#include <fmt/core.h>
#include <cstring>
#include <sstream>

#include "app/cli/command_line.h"
#include "core/base/child_process.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/fatbin.h"
#include "core/compile/tools.h"
#include "core/predict/predict.h"
#include "core/program/build.h"
#include "core/report/json.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::program {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using testing::ScratchFolder;
using ::testing::ThrowsMessage;
using Words = std::vector<std::string>;
using namespace report::counter;

fs::path source_named(const char* name) {
  return fs::path(WARPGLASS_SOURCE_DIR "/tests/app/runtime/programs") / name;
}

Request scene(Words arguments, Filter filter = {}) {
  return {.files = {source_named("scenes.cu")},
          .arguments = std::move(arguments),
          .settings = {{"sm_count", "2"}, {"l2.kib", "256"}},
          .predict = {.threads = 1},
          .filter = std::move(filter)};
}

struct Ran {
  report::Report report;
  std::string output;

  const report::Program& ending() const { return *report.program; }
};

Ran ran(const Request& request) {
  Ran result;
  Progress progress;
  result.report =
      run(request, {.on_output = [&](std::string_view text) { result.output += text; }}, progress);
  return result;
}

struct Said {
  int status = 0;
  std::string out;
  std::string err;
};

/// With --json the program's output goes to `err`.
Said run_scenes(Words more) {
  more.insert(more.begin(), {"run", source_named("scenes.cu").string(), "--json", "--set", "l2.kib=256"});
  std::ostringstream out;
  std::ostringstream err;
  const int status = cli::run(more, {out, err});
  return {status, out.str(), err.str()};
}

class Programs : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc") || runtime_major() == 0)
      GTEST_SKIP() << "the CUDA Toolkit is not installed";
  }

  ProcessResult in_folder(const fs::path& program, const Words& words) const {
    return run_program(program, words, folder.path(), std::chrono::minutes(5), {});
  }

  ScratchFolder folder;
};

TEST_F(Programs, TheRuntimeBehavesAsCudasWhetherLaunchesAreAnalysedOrNot) {
  for (const Filter& filter : {Filter{}, Filter{.count = 0}}) {
    const Ran result = ran(scene({"runtime"}, filter));
    EXPECT_EQ(result.output, "before\nthread 0 of 2\nthread 1 of 2\nafter\ncudaSuccess\n");
    EXPECT_EQ(result.ending().exit_status, 0);
    EXPECT_EQ(result.ending().launches, 9);
    EXPECT_EQ(result.report.kernels.size(), filter.count.value_or(9));
    EXPECT_THAT(result.ending().unsupported, IsEmpty());
    EXPECT_THAT(result.report.notes, Contains(HasSubstr("with blocks of (2048, 1, 1)")));
  }
}

TEST_F(Programs, LaunchesPastTheHundredthAreSummarised) {
  const Ran result = ran(scene({"repeat", "4200"}, {.kernels = {"regex:^ad"}, .skip = 10, .count = 120}));
  EXPECT_EQ(result.ending().exit_status, 0) << result.output;
  ASSERT_EQ(result.report.kernels.size(), kMaxListedLaunches);
  EXPECT_EQ(result.report.kernels[0].launch_number, 10);
  EXPECT_EQ(result.report.kernels[0].buffers.at(0).name, "numbers");
  const report::LaunchSummary& summary = result.report.summaries->at(0);
  EXPECT_EQ(summary.launches, 4200);
  EXPECT_EQ(summary.analysed, 120);
  EXPECT_EQ(summary.counters.at(kLoadSectors), 120 * 8);
  EXPECT_DOUBLE_EQ(summary.counters.at(kActiveLanes), 32);
  EXPECT_THAT(ran(scene({"repeat", "1"}, {{"walk"}})).report.notes, Contains(HasSubstr("matches 'walk'")));
}

TEST_F(Programs, SavedLaunchesReplayWithThePointersInTheirData) {
  Request request = scene({"list"});
  request.save_folder = folder.path() / "saved";
  const Ran result = ran(request);
  ASSERT_EQ(result.ending().exit_status, 0) << result.output;
  for (const int turn : {0, 1}) {
    const Job job =
        prepare_job(launch::read_launch_file(request.save_folder / fmt::format("0000000{}-walk.toml", turn)));
    const auto& buffers = job.workload.buffers;
    EXPECT_EQ(std::ranges::find(buffers, "given.0", &launch::Buffer::name)->pointers,
              std::vector<uint64_t>{16});
    Progress progress;
    const Prediction replay = predict(job, {.kept_buffers = {"given.2"}}, progress);
    int32_t total = 0;
    std::memcpy(&total, replay.kept_buffers.at("given.2").data(), sizeof total);
    EXPECT_EQ(total, -53 * (turn + 1));
    EXPECT_EQ(replay.report.kernels.at(0).counters.at(kLoadSectors),
              result.report.kernels.at(turn).counters.at(kLoadSectors));
  }
  EXPECT_THAT([&] { ran(request); }, ThrowsMessage<InputError>(HasSubstr("an earlier run")));
}

TEST_F(Programs, SeveralSeedsAreTriedOnACopyOfTheMemory) {
  Request request = scene({"list"});
  request.predict.seed_count = 3;
  const Ran result = ran(request);
  EXPECT_EQ(result.ending().exit_status, 0) << result.output;
  EXPECT_GT(result.report.kernels.at(1).counters.at(kLoadSectors), 0);
}

TEST_F(Programs, AWhatIfChangesTheReportAndNotTheProgram) {
  Request request = scene({"repeat", "2"});
  request.predict.what_ifs = {"soa:numbers:8"};
  const Ran changed = ran(request);
  EXPECT_EQ(changed.ending().exit_status, 0) << changed.output;
  EXPECT_TRUE(changed.report.kernels.at(1).what_ifs) << joined(changed.report.notes);
  request.predict.what_ifs = {"soa:absent:8"};
  EXPECT_THAT(ran(request).report.notes, Contains(AllOf(HasSubstr("as it stands"), HasSubstr("numbers"))));
}

TEST_F(Programs, AKernelThatFailsIsListedAndGivesTheProgramCudasError) {
  for (const auto& [name, error, cause] :
       {std::array{"overrun", "cudaErrorIllegalAddress", "byte 4 of 'numbers'"},
        {"stale", "cudaErrorIllegalAddress", "(freed)"},
        {"host", "cudaErrorIllegalAddress", "ordinary host memory"},
        {"assert", "cudaErrorAssert", "room[0] > 0"}}) {
    const Ran result = ran(scene({name}, {.count = 0}));
    EXPECT_THAT(result.output, HasSubstr(error));
    EXPECT_THAT(result.report.kernels.at(0).fault->message, AllOf(HasSubstr("scenes.cu:"), HasSubstr(cause)));
  }
  const Ran hung = ran(scene({"hang"}, {.count = 0}));
  EXPECT_EQ(hung.output, "cudaErrorLaunchTimeout\n");
  EXPECT_EQ(hung.report.kernels.at(0).status, "deadlock");
  Request padded = scene({"overrun"});
  padded.padding_bytes = 4;
  EXPECT_EQ(ran(padded).output, "cudaSuccess\n");
}

TEST_F(Programs, ACrashOrAStopKeepsTheLaunchesSoFar) {
  const Ran crashed = ran(scene({"crash"}));
  EXPECT_EQ(crashed.ending().exit_status, 137);
  EXPECT_TRUE(crashed.ending().signal);
  EXPECT_EQ(crashed.report.kernels.size(), 2);

  std::stop_source stop;
  Progress progress;
  const report::Report stopped =
      run(scene({"sleep"}), {.on_output = [&](std::string_view) { stop.request_stop(); }}, progress,
          stop.get_token());
  EXPECT_TRUE(stopped.program->interrupted);
  EXPECT_FALSE(stopped.program->exit_status);
  EXPECT_EQ(stopped.kernels.size(), 2);
}

TEST_F(Programs, TheCommandPassesArgumentsOnAndTellsHowTheProgramEnded) {
  const Said echo = run_scenes({"--", "echo", "", "--json", "[a,b]", "--", "x y"});
  EXPECT_EQ(echo.status, 1);
  EXPECT_THAT(echo.err, AllOf(HasSubstr("<><--json><[a,b]><--><x y>"), HasSubstr("status 42")));
  EXPECT_EQ(report::read_report(folder.write("out.json", echo.out)).program->exit_status, 42);

  const Said graph = run_scenes({"--", "graph"});
  EXPECT_EQ(graph.status, 2);
  EXPECT_EQ(graph.out, "");
  EXPECT_THAT(graph.err, HasSubstr("cudaGraphCreate is not supported"));
  EXPECT_EQ(run_scenes({"--fail-if", "footprint_bytes>255", "--", "repeat", "1"}).status, 1);
  EXPECT_EQ(run_scenes({"--fail-if", "footprint_bytes>256", "--", "repeat", "1"}).status, 0);
  EXPECT_THAT(run_scenes({"-k", "regex:("}).err, HasSubstr("not a regular expression"));
  const fs::path dump = folder.path() / "numbers.npy";
  EXPECT_EQ(run_scenes({"--dump", "numbers=" + dump.string(), "--", "repeat", "4"}).status, 0);
  EXPECT_TRUE(read_file(dump, 1000).ends_with(std::string("\3\0\0\0", 4)));
  EXPECT_THAT(run_scenes({"40"}).err, HasSubstr("cannot read 40"));
}

TEST_F(Programs, FilesAreLinkedWithRelocatableDeviceCodeAndOddNames) {
  const fs::path odd = "a $(touch b) `c`";
  Request request{
      .files = {folder.write(odd / "main.cu", R"(
      #include <cstdio>
      extern "C" int from_c();
      extern __device__ int base;
      __device__ int twice(int);
      __global__ void show(int x) { printf("%d", base + twice(x)); }
      int main() { show<<<1, 1>>>(from_c()); return cudaThreadSynchronize(); })"),
                folder.write(odd / "other.cu",
                             "__device__ int base = 100;\n__device__ int twice(int x) { return 2 * x; }"),
                folder.write(odd / "plain.c", "int from_c(void) { int new = SEED; return new; }")},
      .compile = {.flags = {"-rdc=true", "-DSEED=21", "-lm", "-lcuda"}},
      .save_folder = folder.path() / "saved"};
  EXPECT_EQ(ran(request).output, "142");
  Progress progress;
  const Job job = prepare_job(launch::read_launch_file(request.save_folder / "00000000-show.toml"));
  EXPECT_EQ(predict(job, {.compute_all = true}, progress).report.kernels.at(0).output, "142");
}

TEST_F(Programs, ALibraryThatNeedsAGpuIsNamed) {
  const Request request{.files = {folder.write(
                            "main.c", "int cublasCreate_v2(void); int main() { return cublasCreate_v2(); }")},
                        .compile = {.flags = {"-lcublas"}}};
  EXPECT_THAT([&] { ran(request); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("cublasCreate_v2"), HasSubstr("cuBLAS"))));
}

TEST_F(Programs, TheUsersOwnBuildIsPreloadedOrStartsWarpglassItself) {
  folder.write("own.cu",
               "__global__ void mark(int* x) { *x = 7; }\n"
               "int main() { int* x; cudaMallocManaged(&x, 4); mark<<<1, 1>>>(x); return *x; }");
  const ProcessResult built = in_folder(
      *compile::find_tool("nvcc"), {"-cudart=shared", "--default-stream=per-thread", "own.cu", "-o", "own"});
  ASSERT_TRUE(built.succeeded) << built.output;
  EXPECT_EQ(ran({.files = {folder.path() / "own"}}).ending().exit_status, 7);

  const ProcessResult alone =
      in_folder("/usr/bin/env", {"LD_LIBRARY_PATH=" WARPGLASS_BINARY_DIR "/lib/warpglass",
                                 "WARPGLASS_OPTIONS=--device t4 -o 'a b.json'", "./own"});
  const report::Report report = report::read_report(folder.path() / "a b.json");
  EXPECT_THAT(alone.output, HasSubstr("1 of 1 launches"));
  EXPECT_EQ(report.device.name, "t4");
  EXPECT_EQ(report.kernels.size(), 1);
  EXPECT_EQ(report.program->exit_status, 7);
  EXPECT_THAT(ran({.files = {"/bin/true"}}).ending().unsupported, Contains(HasSubstr("-cudart shared")));
}

TEST_F(Programs, TheRuntimeChecksItsArgumentsAsDocumented) {
  EXPECT_EQ(ran({.files = {source_named("checks.cu")}, .filter = {.count = 0}}).output, "checked\n");
}

TEST_F(Programs, LinkedFilesShareWeakVariablesAndALaunchFromAKernelIsRefusedOnlyWhenReached) {
  const std::string shared =
      "#include <cstdio>\ninline __device__ int total;\ntemplate <class T> __device__ T scale;\n";
  Request request{.files = {folder.write("a b/main.cu", shared + R"(void write();
__global__ void child() {}
__global__ void read(int count) { printf("%d %d\n", total, scale<int>); if (count > 1) child<<<1, 1>>>(); }
int main(int count, char**) { write(); read<<<1, 1>>>(count); })"),
                            folder.write("writer.cu",
                                         shared + R"(__global__ void writer() { total = 11; scale<int> = 22; }
void write() { writer<<<1, 1>>>(); })")},
                  .compile = {.flags = {"-rdc=true"}},
                  .filter = {.count = 0}};
  const Ran unreached = ran(request);
  EXPECT_EQ(unreached.output, "11 22\n");
  EXPECT_THAT(unreached.ending().unsupported, IsEmpty());
  request.arguments = {"launch"};
  EXPECT_THAT(ran(request).ending().unsupported, Contains(HasSubstr("main.cu:6")));
}

TEST_F(Programs, ABuiltProgramKeepsItsOptionsAndRunsOnlyPtxThatTheDeviceCould) {
  folder.write("own.cu", R"(__global__ void rotate(volatile float* a, const float* twice) {
  float kept[64];
#pragma unroll
  for (int i = 0; i < 64; ++i) kept[i] = a[i];
#pragma unroll
  for (int i = 0; i < 64; ++i) a[i] = kept[63 - i] + twice[0];
}
int main() { float* a; cudaMalloc(&a, 512); rotate<<<1, 1>>>(a, a + 64); })");
  const ProcessResult built = in_folder(
      *compile::find_tool("nvcc"),
      {"-cudart=shared", "-arch=compute_90", "-maxrregcount=32", "-Xptxas=-dlcm=cg", "own.cu", "-o", "own"});
  ASSERT_TRUE(built.succeeded) << built.output;
  const report::Report report = ran({.files = {folder.path() / "own"}, .device = "h100"}).report;
  EXPECT_EQ(report.kernels.at(0).occupancy->registers, 32);
  EXPECT_EQ(report.kernels.at(0).counters.at(kLoadHits), 0);
  EXPECT_THAT(ran({.files = {folder.path() / "own"}}).ending().unsupported,
              Contains(HasSubstr("9.0 or later")));
}

TEST_F(Programs, AnNvccOfAnotherMajorVersionIsNamed) {
  const std::string script =
      fmt::format("#!/bin/sh\n[ \"$1\" = --version ] && exec echo 'release 99.0'\nexec '{}' \"$@\"\n",
                  compile::find_tool("nvcc")->string());
  fs::permissions(folder.write("bin/nvcc", script), fs::perms::owner_all);
  folder.write(
      "main.c",
      "int cudaGetDeviceProperties_v9(void);\nint main(void) { return cudaGetDeviceProperties_v9(); }");
  EXPECT_THAT(in_folder("/usr/bin/env", {"CUDA_HOME=" + folder.path().string(),
                                         WARPGLASS_BINARY_DIR "/bin/warpglass", "run", "main.c"})
                  .output,
              AllOf(HasSubstr("is from CUDA 99"), HasSubstr("CUDA_HOME")));
}

TEST_F(Programs, TensorCoresMultiply) {
  const Ran result = ran({.files = {source_named("matrices.cu")}, .filter = {.count = 0}});
  EXPECT_EQ(result.output, "cudaSuccess\n");
  EXPECT_EQ(result.ending().launches, 8);
}

TEST_F(Programs, ThrustReducesScansAndSorts) {
  EXPECT_EQ(ran({.files = {source_named("algorithms.cu")}, .filter = {.count = 3}}).output,
            "reduce 1\nscan 1\nsort 1\n");
}

TEST(HasMain, SeesOnlyADefinition) {
  const ScratchFolder folder;
  for (const char* text : {"int main() {}", "\xEF\xBB\xBFint\r\nmain (int, char**)\r\n{",
                           "char c = '\"'; auto main() -> int {}"})
    EXPECT_TRUE(has_main(folder.write("a.cu", text))) << text;
  for (const char* text :
       {"// int main() {}", "/* int main() {", "f(\"\\\" int main() {\");", "int main();", "int domain() {}"})
    EXPECT_FALSE(has_main(folder.write("a.cu", text))) << text;
  EXPECT_FALSE(has_main(folder.path() / "absent.cu"));
}

TEST(Fatbins, ThatAreCutShortAreRefused) {
  const std::string header("\x50\xED\x55\xBA\1\0\x10\0\x40\0\0\0\0\0\0\0", 16);
  Words notes;
  for (const size_t bytes : {0, 10, 64})
    EXPECT_THROW(compile::ptx_in_fatbins(header + std::string(bytes, '\0'), 80, notes), InputError);
}

}  // namespace
}  // namespace warpglass::program
