// The real `warpglass measure --serve`, behind a prefix, on the stand-in for the driver and CUPTI.
#ifdef WARPGLASS_CUDA_DOUBLE

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/device/device_file.h"
#include "core/measure/client/measure.h"
#include "core/measure/client/server_process.h"
#include "core/report/json.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr auto kCollectedPtx = R"(.version 8.0
.target sm_80
.address_size 64
.global .align 8 .u64 slot;
.visible .entry bump(.param .u64 words) {
  .reg .b32 %r; .reg .b64 %d;
  .loc 1 7 0
  ld.param.u64 %d, [words];
  ld.global.u32 %r, [%d+1000];
  ret;
}
.visible .entry chase(.param .u64 pointers) { ret; }
.visible .entry together(.param .u64 words) { .reg .b32 %r; mov.u32 %r, %envreg1; ret; }
.file 1 "kernel.cu"
)";

class Collector : public ::testing::Test {
 protected:
  void SetUp() override { use(""); }

  void use(const std::string& settings) {
    options.target = {fmt::format("env 'LD_LIBRARY_PATH={}' 'DOUBLE_LOG={}' {}", WARPGLASS_CUDA_DOUBLE,
                                  (folder.path() / "log").string(), settings),
                      WARPGLASS_PROGRAM};
  }

  report::Report measure(const std::string& kernel = "bump", const std::string& argument = "words",
                         int launches = 1, const std::stop_token& stop = {}) {
    folder.write("kernel.ptx", kCollectedPtx);
    folder.write("log", "");
    std::string text =
        "source = 'kernel.ptx'\n[buffers]\nwords = { type = 'u32', count = 512, fill = 'iota' }\n"
        "pointers = { values = ['words+20', 'i32:0', 'i32:4224'] }\n" +
        more_buffers + "[variables]\nslot = { values = ['words+36'] }\n";
    for (int launch = 0; launch < launches; ++launch)
      text +=
          fmt::format("[[launch]]\nkernel = '{}'\ngrid = [1]\nblock = [32]\nregisters = 32\nargs = ['{}']\n",
                      kernel, argument);
    Progress progress;
    return measure::measure(prepare_job(launch::read_launch_file(folder.write("launch.toml", text))), options,
                            progress, stop);
  }

  /// The noted calls that start with any of these.
  std::vector<std::string> calls(const std::vector<std::string>& starts) const {
    std::vector<std::string> found = split(read_file(folder.path() / "log", 1 << 24), '\n');
    std::erase_if(found, [&](const std::string& call) {
      return std::ranges::none_of(starts, [&](const std::string& start) { return call.starts_with(start); });
    });
    return found;
  }

  ScratchFolder folder;
  std::string more_buffers;
  measure::Options options{.repeats = 1};
};

TEST_F(Collector, RestoresAndEvictsOutsideEachPass) {
  measure();
  std::vector<std::string> expected{
      "kernel saw 0", "cuptiRangeProfilerEnable", "cuptiRangeProfilerGetCounterDataSize",
      "cuptiRangeProfilerCounterDataImageInitialize", "cuptiRangeProfilerSetConfig"};
  for (int pass = 0; pass < 3; ++pass)
    expected.insert(expected.end(),
                    {"evict", "cuptiRangeProfilerStart", "kernel saw 0", "cuptiRangeProfilerStop"});
  expected.insert(expected.end(), {"cuptiRangeProfilerDecodeData", "cuptiRangeProfilerGetCounterDataInfo",
                                   "cuptiRangeProfilerDisable", "cuptiSassMetricsEnable", "kernel saw 0",
                                   "cuptiSassMetricsDisable"});
  EXPECT_EQ(calls({"kernel", "evict", "cuptiRange", "cuptiSassMetricsEnable", "cuptiSassMetricsDisable"}),
            expected);
}

TEST_F(Collector, ALaunchSeesTheLastOnesMemoryInEveryPass) {
  std::vector<size_t> published;
  options.on_launch = [&](const report::Report& report) { published.push_back(report.kernels.size()); };
  const report::Report report = measure("bump", "words", 2);
  std::vector<std::string> expected(4, "kernel saw 0");
  expected.insert(expected.end(), 4, "kernel saw 1");
  expected.insert(expected.end(), {"kernel saw 0", "kernel saw 1"});
  EXPECT_EQ(calls({"kernel"}), expected);
  EXPECT_THAT(published, ElementsAre(1, 2, 2, 2));
  EXPECT_THAT(report.kernels.at(1).warnings, Contains(HasSubstr("L2 was emptied")));
}

TEST_F(Collector, KeepsTheSnapshotOnTheHostIfTheGpuIsFull) {
  use("DOUBLE_FAIL=cuMemAlloc_v2:2:3");
  measure();
  EXPECT_THAT(calls({"kernel"}), ElementsAre("kernel saw 0", "kernel saw 0", "kernel saw 0", "kernel saw 0"));
}

TEST_F(Collector, ReportsStallsAndClocksAndDoesWithoutMetricsOfTimeThatAreRefused) {
  const report::Kernel whole = measure().kernels.at(0);
  EXPECT_THAT(whole.stalls.value_or(report::Stalls{}), Contains(::testing::Pair("long_scoreboard", 900)));
  EXPECT_FALSE(whole.counters.contains("smsp__warps_issue_stalled_long_scoreboard.sum"));
  EXPECT_TRUE(whole.counters.contains(report::counter::kSmThroughput));

  use("DOUBLE_NO_THROUGHPUT=1");
  const report::Kernel reduced = measure().kernels.at(0);
  EXPECT_FALSE(reduced.counters.contains(report::counter::kSmThroughput));
  EXPECT_TRUE(reduced.counters.contains("gpc__cycles_elapsed.avg.per_second"));
  EXPECT_THAT(reduced.warnings, Contains(HasSubstr("no stall reasons")));
}

TEST_F(Collector, ReportsTheMedianItsSpreadAndTheLines) {
  options.repeats = 3;
  const report::Report report = report::read_report(folder.write("report.json", report::to_json(measure())));
  EXPECT_EQ(report.origin, report::Origin::measured);
  EXPECT_EQ(report.device.name, "h200");
  const report::Kernel& kernel = report.kernels.at(0);
  EXPECT_EQ(kernel.counters.at("gpu__time_duration.sum"), 103);
  EXPECT_EQ(kernel.measurement->spread.at("gpu__time_duration.sum"), 900 - 102);
  EXPECT_EQ(kernel.measurement->passes, 3);
  EXPECT_THAT(kernel.measurement->modelled, ElementsAre("occupancy.shared_carve_out"));
  EXPECT_EQ(kernel.occupancy->registers, 18);
  EXPECT_EQ(kernel.output, "printed\n");
  EXPECT_FALSE(kernel.reuse || kernel.sets || kernel.locks || kernel.footprint_bytes);
  ASSERT_EQ(kernel.lines.size(), 1);
  EXPECT_EQ(kernel.lines[0].line, 7);
  EXPECT_EQ(kernel.lines[0].counters.at(report::counter::kGlobalSectors), 77 + 5);
  EXPECT_EQ(kernel.lines[0].counters.at(report::counter::kLoadSectors), 77);
  EXPECT_EQ(kernel.lines[0].counters.at(report::counter::kStoreSectors), 5);
  EXPECT_THAT(kernel.warnings, ElementsAre());
}

TEST_F(Collector, SaysWhatTheLinesLack) {
  use("DOUBLE_UNPATCHED=1");
  const report::Kernel kernel = measure().kernels.at(0);
  EXPECT_THAT(kernel.warnings, ElementsAre(HasSubstr("no counts by line")));
  EXPECT_FALSE(kernel.counters.contains(report::counter::kGlobalSectors)) << "0 would be no measurement";
  use("DOUBLE_FAIL=cuptiGetSassToSourceCorrelation:1");
  EXPECT_THAT(measure().kernels.at(0).warnings, ElementsAre(HasSubstr("-lineinfo")));
  use("DOUBLE_FAIL=cuptiGetSassToSourceCorrelation:1:1");
  EXPECT_THAT(measure().kernels.at(0).warnings, ElementsAre(HasSubstr("CUPTI gave no line")));
  use("DOUBLE_FAIL=cuptiSassMetricsGetProperties:1:2");
  EXPECT_THAT(measure().kernels.at(0).warnings, ElementsAre(HasSubstr("does not count shared wavefronts")));
}

TEST_F(Collector, RelocatesPointersAndNothingThatLooksLikeOne) {
  std::string kept;
  options.kept_buffers = {"pointers"};
  options.on_buffer = [&](const std::string&, std::string bytes) { kept = std::move(bytes); };
  measure("chase", "pointers");
  EXPECT_THAT(calls({"kernel"}), Each("kernel saw 5"));
  EXPECT_EQ(kept.substr(8), std::string("\0\0\0\0\x80\x10\0\0", 8));
  measure("chase", "slot");
  EXPECT_THAT(calls({"kernel"}), Each("kernel saw 9"));
  measure("bump", "words+12");
  EXPECT_THAT(calls({"kernel"}), Each("kernel saw 3"));
}

TEST_F(Collector, RelocatesThePointersInASavedBuffer) {
  more_buffers =
      "old = { type = 'u32', count = 8, fill = 'iota', address = 65536 }\n"
      "saved = { type = 'u64', values = [65560, 7], pointers = true }\n";
  measure("chase", "saved");
  EXPECT_THAT(calls({"kernel"}), AllOf(Contains("kernel saw 6"), Each("kernel saw 6")));
}

TEST_F(Collector, SizesAnAutoBufferByPredicting) {
  measure("bump", "auto");
  EXPECT_THAT(calls({"allocated", "kernel"}), AllOf(Contains("allocated 1004"), Contains("kernel saw 0")));
}

TEST_F(Collector, LaunchesCooperativelyOnlyWhatMaySynchroniseItsGrid) {
  measure("together");
  EXPECT_EQ(calls({"cuLaunchCooperative"}).size(), 5);
  measure();
  EXPECT_EQ(calls({"cuLaunchCooperative"}).size(), 0);
}

TEST_F(Collector, EachMissingRequirementHasItsOwnMessage) {
  for (const auto& [settings, message] : std::vector<std::pair<std::string, std::string>>{
           {"DOUBLE_FAIL=cuInit:34", "no NVIDIA driver"},
           {"DOUBLE_FAIL=cuInit:100", "finds no GPU"},
           {"DOUBLE_FAIL=cuInit:803", "different versions"},
           {"DOUBLE_FAIL=cuInit:999", "failed in cuInit: a made-up error"},
           {"DOUBLE_FAIL=cuDevicePrimaryCtxRetain:46", "GPU is busy"},
           {"DOUBLE_FAIL=cuModuleLoadDataEx:222", "newer than the NVIDIA driver"},
           {"DOUBLE_FAIL=cuMemAlloc_v2:2:1", "not have enough memory for the buffer 'words'"},
           {"DOUBLE_FAIL=cuptiProfilerInitialize:999", "failed in cuptiProfilerInitialize"},
           {"DOUBLE_FAIL=cuptiProfilerGetCounterAvailability:35", "no permission"},
           {"DOUBLE_FAIL=cuptiRangeProfilerEnable:26", "counters are busy"},
           {"DOUBLE_FAIL=cuptiRangeProfilerEnable:43", "MIG"},
           {"DOUBLE_FAIL=cuptiProfilerHostInitialize:46", "does not support the GPU"},
           {"DOUBLE_VIRTUAL=1", "this virtual GPU"},
           {"DOUBLE_DROPS=1", "dropped 1"},
           {"DOUBLE_FAIL=cuptiRangeProfilerStart:crash", "was killed"}}) {
    use(settings);
    EXPECT_THAT([&] { measure(); }, ThrowsMessage<MissingToolError>(HasSubstr(message))) << settings;
  }
}

TEST_F(Collector, StopsAtTheFirstErrorAndLetsGoOfTheCounters) {
  use("DOUBLE_FAIL=cuptiRangeProfilerStop:9");
  EXPECT_THROW(measure(), MissingToolError);
  const auto made = calls({"cuptiRange"});
  EXPECT_THAT(std::vector(made.end() - 2, made.end()),
              ElementsAre("cuptiRangeProfilerStop", "cuptiRangeProfilerDisable"));
}

TEST_F(Collector, BadInputIsNotTheMachinesFault) {
  use("DOUBLE_FAIL=cuModuleLoadDataEx:218:1");
  EXPECT_THAT([&] { measure(); }, ThrowsMessage<InputError>(HasSubstr("cannot assemble")));
  use("");
  options.target.gpu = 4;
  EXPECT_THAT([&] { measure(); }, ThrowsMessage<InputError>(HasSubstr("no GPU 4")));
}

TEST_F(Collector, AFaultOrAHangEndsTheReport) {
  use("DOUBLE_FAIL=cuCtxSynchronize:700:7");
  const report::Report faulted = measure("bump", "words", 3);
  ASSERT_EQ(faulted.kernels.size(), 2);
  EXPECT_EQ(faulted.kernels[0].status, report::Status::completed);
  EXPECT_EQ(faulted.kernels[1].status, report::Status::fault);

  use("DOUBLE_FAIL=cuCtxSynchronize:hang");
  options.time_limit = std::chrono::seconds(1);
  EXPECT_EQ(measure().kernels.at(0).hang.value().cause, report::HangCause::time_limit);
}

TEST_F(Collector, ACrashOverTheLinesKeepsTheCounters) {
  use("DOUBLE_FAIL=cuptiSassMetricsEnable:crash");
  const report::Kernel kernel = measure().kernels.at(0);
  EXPECT_EQ(kernel.counters.at(report::counter::kDramRead), 900);
  EXPECT_THAT(kernel.warnings, ElementsAre(HasSubstr("no counts by line")));
}

TEST_F(Collector, ATraceAloneNeedsNoCupti) {
  options.trace = true;
  options.counters = false;
  options.trace_bytes = 4096;
  const report::Kernel kernel = measure().kernels.at(0);
  EXPECT_THAT(calls({"cupti"}), ElementsAre());
  EXPECT_THAT(kernel.measurement->modelled, Contains("sets"));
  EXPECT_FALSE(kernel.counters.contains(report::counter::kL1HitRate));
}

TEST_F(Collector, AStopEndsAHungKernel) {
  use("DOUBLE_FAIL=cuCtxSynchronize:hang");
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    stop.request_stop();
  });
  EXPECT_THROW(measure("bump", "words", 1, stop.get_token()), Cancelled);
}

TEST_F(Collector, SurvivesARemoteShellAndItsBanner) {
  namespace fs = std::filesystem;
  const fs::path ssh = folder.write("ssh", "#!/bin/sh\necho Welcome\nshift\nexec sh -c \"$*\"\n");
  fs::permissions(ssh, fs::perms::owner_all);
  const fs::path program = folder.path() / "it's $a `program`;";
  fs::create_symlink(WARPGLASS_PROGRAM, program);
  options.target = {fmt::format("{} '{}' host", options.target.via, ssh.string()), program};
  EXPECT_EQ(measure().kernels.at(0).status, report::Status::completed);
  options.target.program = folder.path() / "absent";
  EXPECT_THAT([&] { measure(); }, ThrowsMessage<MissingToolError>(HasSubstr("--remote-program")));
}

TEST_F(Collector, SurvivesAPrefixThatPassesOnOnlyWholeLinesAsSrunDoes) {
  options.target.via += R"( sh -c '"$@" | LC_ALL=C sed -u ""' srun)";
  EXPECT_EQ(measure().kernels.at(0).status, report::Status::completed);
}

TEST_F(Collector, ExplainsAPrefixThatIsNoServer) {
  for (const auto& [via, message] : std::vector<std::pair<std::string, std::string>>{
           {"/no/such/prefix", "cannot start"},
           {"sh -c 'echo refused >&2; exit 255'", "refused"},
           {"sh -c 'echo warpglass-serve 0'", "different version"},
           {"sh -c 'printf \"warpglass-serve 3\\r\\n\"'", "terminal"},
           {"sh -c 'echo warpglass-serve 3; echo nonsense; cat'", "damaged"},
           {"sh -c yes", "did not start a Warpglass server"}}) {
    options.target.via = via;
    EXPECT_THAT([&] { measure(); }, ThrowsMessage<MissingToolError>(HasSubstr(message))) << via;
  }
  for (const char* via : {"ssh 'host", "a; b", "a $(b)"})
    EXPECT_THROW(measure::server_command({via}), InputError) << via;
  EXPECT_THAT(measure::server_command({"ssh a", "~/my bin/w"}),
              ElementsAre("ssh", "a", "~/'my bin/w'", "measure", "--serve"));
}

TEST_F(Collector, WritesADeviceFileThatLoads) {
  use("DOUBLE_SMS=60");
  const device::Device device =
      device::load_device(folder.write("own.toml", measure::device_file_from_gpu(options.target)));
  EXPECT_EQ(device.title, "NVIDIA H200 double");
  EXPECT_EQ(device.sm_count, 60);
  EXPECT_EQ(device.l2.bytes, 1 << 20);
  EXPECT_EQ(device.shared_carve_outs.back(), 150 << 10);
  EXPECT_EQ(device.sm_clock_mhz, 1000);
  EXPECT_EQ(device.dram.bytes_per_cycle, 1440) << "nine tenths of 5,120 bits, twice per cycle of 1,250 MHz";
  EXPECT_EQ(device.origins.at("sm_count"), "documented");
  EXPECT_EQ(measure().device.name, "NVIDIA H200 double") << "no preset has 60 SMs";
}

}  // namespace
}  // namespace warpglass::testing

#endif
