#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "app/cli/layout.h"
#include "core/base/files.h"
#include "core/launch/npy.h"
#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/spin_lock.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string example(const std::string& name) { return WARPGLASS_SOURCE_DIR "/resources/examples/" + name; }

/// 64 threads on 48 elements.
Words saxpy(const std::string& y = "f32:48:1") {
  return {"predict", example("saxpy.ptx"), "--grid", "1", "--block",     "64", "--arg", "48", "--arg", "-2.5",
          "--arg",   "f32:48:iota",        "--arg",  y,   "--registers", "16"};
}

TEST(CommandLine, HelpAndVersionSucceedAndMisuseIsStatusTwo) {
  EXPECT_THAT(warpglass({"--version"}).out, StartsWith("warpglass "));
  EXPECT_THAT(warpglass({"predict", "--help"}).out, HasSubstr("--fail-if"));
  for (const std::string command :
       {"predict", "measure", "import", "compare", "sweep", "run", "kernels", "devices"})
    EXPECT_THAT(warpglass({command, "--help"}).out, HasSubstr("Examples:\n  warpglass " + command));
  for (const Words& words : std::vector<Words>{{},
                                               {"predicts"},
                                               {"predict"},
                                               {"devices", "--nonesuch"},
                                               {"predict", example("saxpy.ptx")},
                                               {"predict", example("saxpy.toml"), "--grid", "1"}}) {
    const Result result = warpglass(words);
    EXPECT_EQ(result.status, bad_input) << result.err;
    EXPECT_EQ(result.out, "");
    EXPECT_NE(result.err, "");
  }
}

TEST(Devices, ListsPresetsAndShowsOrigins) {
  EXPECT_THAT(warpglass({"devices"}).out, AllOf(HasSubstr("rtx5090"), HasSubstr("40 MiB")));
  EXPECT_THAT(warpglass({"devices", "t4", "--set", "sm_count=3", "--json"}).out,
              AllOf(HasSubstr("\"sm_count\": 3"), HasSubstr("\"l2.ways\": \"assumed\"")));
}

TEST(Kernels, ShowsParametersAndAddressesWithNoLaunch) {
  const Result result = warpglass({"kernels", example("transpose.ptx"), "-k", "transpose_naive"});
  EXPECT_THAT(result.out, AllOf(StartsWith("transpose_naive(const float* in, float* out, int n)"),
                                HasSubstr("transpose.cu:11  global store, 4 B, strided"),
                                HasSubstr("threadIdx.x"), Not(HasSubstr("transpose_tiled"))));
  EXPECT_THAT(warpglass({"kernels", example("triton_softmax.toml"), "--json"}).out,
              AllOf(HasSubstr("\"required_block\""), HasSubstr("\"hidden\": true")));
}

TEST(Predict, WritesTheReportAndTheDump) {
  const testing::ScratchFolder folder;
  const std::string path = folder.path() / "report.json";
  const std::string dump = folder.path() / "y.npy";
  const Result result =
      warpglass(saxpy(), {"--exact", "--json", "-o", path, "--dump", "y=" + dump, "--device", "t4"});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_EQ(result.out, read_file(path, 1 << 24));
  const report::Report report = report::read_report(path);
  EXPECT_EQ(report.device.name, "t4");
  EXPECT_EQ(report.kernels.at(0).counters.at(report::counter::kLoadSectors), 12);
  float last = 0;
  std::memcpy(&last, &read_file(dump, 1024).at(launch::read_npy_header(dump).data_offset + 47 * sizeof last),
              sizeof last);
  EXPECT_EQ(last, -2.5F * 47 + 1);
}

TEST(Predict, FailIfComparesACounter) {
  const std::string counter = report::counter::kLoadSectors;
  for (const char* test : {">11", ">=12", " == 12", "<=12", "<1e3"}) {
    const Result result = warpglass(saxpy(), {"--fail-if", "findings>99", "--fail-if", counter + test});
    EXPECT_EQ(result.status, kernel_failed) << test;
    EXPECT_THAT(result.err, HasSubstr("the value is 12"));
  }
  for (const char* test : {">12", "<12", "==13"}) {
    EXPECT_EQ(warpglass(saxpy(), {"--fail-if", counter + test}).status, done) << test;
  }
}

TEST(Predict, BadInputKeepsTheOldReport) {
  const testing::ScratchFolder folder;
  const std::string old = folder.write("report.json", "kept");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"--fail-if", "nonesuch>1"}, "unknown counter 'nonesuch'"},
      {{"--fail-if", "findings=>1"}, "--fail-if takes"},
      {{"--fail-if", "findings"}, "--fail-if takes"},
      {{"--dump", "z=" + old + ".npy"}, "the buffers are x, y"},
      {{"--dump", "y=" + old + "/y.npy"}, "cannot write"},
      {{"--set", "l1.ways"}, "KEY=VALUE"},
      {{"--threads", "-1"}, "--threads"},
      {{"--seeds", "0"}, "--seeds"},
      {{"--spans", "many"}, "--spans"},
      {{"-k", "\x1b[2J"}, "\\x1b[2J"},
  };
  for (const auto& [words, cause] : cases) {
    Words more = words;
    more.insert(more.end(), {"-o", old});
    const Result result = warpglass(saxpy(), more);
    EXPECT_EQ(result.status, bad_input) << cause;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(read_file(old, 100), "kept");
  }
  EXPECT_EQ(warpglass(saxpy(), {"-o", folder.write("kernel.cu", "")}).status, bad_input);
  EXPECT_EQ(warpglass(saxpy(), {"-o", folder.write("main.cpp", "")}).status, bad_input);
  EXPECT_THAT(warpglass({"kernels", old, "-o", old}).err, HasSubstr("over the input"));
  EXPECT_THAT(warpglass({"measure", old, "--fail-if", "findings>0"}).err, HasSubstr("needs --trace"));
  EXPECT_EQ(warpglass(saxpy(), {"--fail-if", std::string(report::counter::kAsyncCopies) + "==0"}).status,
            kernel_failed);
}

TEST(Predict, AFaultLeadsTheSummaryAndTheReportIsStillWritten) {
  const testing::ScratchFolder folder;
  const Result result = warpglass(
      saxpy("f32:40"), {"-o", folder.path() / "r.json", "--dump", "y=" + (folder.path() / "y.npy").string()});
  EXPECT_EQ(result.status, kernel_failed);
  EXPECT_THAT(result.out.substr(0, result.out.find("Occupancy")),
              AllOf(HasSubstr("\nFault\n"), HasSubstr("saxpy.cu:5")));
  EXPECT_EQ(report::read_report(folder.path() / "r.json").kernels.at(0).status, report::Status::fault);
  EXPECT_FALSE(fs::exists(folder.path() / "y.npy"));
}

class SpinLock : public ::testing::Test {
 protected:
  SpinLock() { folder.write("spin.ptx", testing::kSpinLockPtx); }

  testing::ScratchFolder folder;
  Words words = {"predict", folder.write("spin.toml", testing::kSpinLockLaunch)};
};

TEST_F(SpinLock, TheSummaryListsLocksAndAtomicsAndSpansAreBounded) {
  const std::string path = folder.path() / "r.json";
  const Result result = warpglass(words, {"--spans", "100", "--seeds", "2", "-o", path});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("model cycles"), HasSubstr("lock+0  CAS"), HasSubstr("Lock tables"),
                                HasSubstr("total+0")));
  const report::Lock lock = report::read_report(path).kernels.at(0).locks->at(0);
  EXPECT_EQ(lock.spans.size(), 100);
  EXPECT_EQ(lock.spans_cut, 28);
}

TEST_F(SpinLock, AHangLeadsTheSummaryWithItsChainAndSeed) {
  const Result result = warpglass(words, {"--set", "scheduling=lockstep", "--seed", "5", "--seeds", "3"});
  EXPECT_EQ(result.status, kernel_failed);
  EXPECT_THAT(result.out.substr(0, result.out.find("Occupancy")),
              AllOf(HasSubstr("\nDeadlock\n"), HasSubstr(". spin.cu:3: Thread"), HasSubstr("--seed 5 ")));
}

class Example : public ::testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(Example, ShowsItsLessonOnOnePageWidth) {
  const Result result = warpglass({"predict", example(std::string(GetParam().first) + ".toml")});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("predicted"), HasSubstr(GetParam().second), Not(HasSubstr("Warnings"))));
  for (const std::string& line : split(result.out, '\n')) EXPECT_EQ(clipped(line, kPageWidth), line);
}

INSTANTIATE_TEST_SUITE_P(Bundled, Example,
                         ::testing::Values(std::pair("saxpy", "No findings"),
                                           std::pair("transpose", "Uncoalesced at transpose.cu:11"),
                                           std::pair("transpose_tiled", "Bank conflict at transpose.cu:27"),
                                           std::pair("transpose_padded", "No findings"),
                                           std::pair("matmul", "sum += a[y * n + k]"),
                                           std::pair("matmul_tiled", "wavefronts"),
                                           std::pair("reduction", "grid 1, block 1024"),
                                           std::pair("spmv", "depend on the data"),
                                           std::pair("spmv_cached", "cached_x[column]"),
                                           std::pair("histogram", "histogram.cu:10*"),
                                           std::pair("triton_softmax", "softmax.py:12")),
                         [](const auto& one) { return std::string(one.param.first); });

TEST(Layout, CountsCharactersAndNotBytes) {
  EXPECT_EQ(clipped("ééééé", 4), "ééé…");
  Table table("<>");
  table.add({"é", "1"});
  table.add({"ab", "\x1b"});
  EXPECT_EQ(table.text(), "  é      1\n  ab  \\x1b\n");
  const std::string word(96, 'a');
  EXPECT_EQ(wrapped("- ", word + " b c", 2), "- " + word + " b\n  c\n");
}

}  // namespace
}  // namespace warpglass::cli
