#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <random>

#include "core/import/import.h"
#include "core/report/compare/basis.h"
#include "core/report/derived.h"
#include "core/report/json.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::ncu {
namespace {

using namespace report::counter;
using report::kDuration;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::ThrowsMessage;

constexpr auto kLong = R"x(==PROF== Connected to process 7 (./a.out)
sum = 3, "ok
"ID","Process ID","Kernel Name","Block Size","Grid Size","CC","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name"
"10","7","second()","(32, 1, 1)","(1, 1, 1)","12.0","","dram__bytes_op_read.sum","Kbyte","1.50",
"2","7","void <unnamed>::copy<float, (int)4>(T1 *, void (*)(int))","(32, 8, 1)","(4, 2, 1)","12.0","","dram__bytes_op_read.sum","byte","19,001,600",
"2","7","void <unnamed>::copy<float, (int)4>(T1 *, void (*)(int))","(32, 8, 1)","(4, 2, 1)","12.0","Memory","L2 Hit Rate","%","86.12",
"2","7","void <unnamed>::copy<float, (int)4>(T1 *, void (*)(int))","(32, 8, 1)","(4, 2, 1)","12.0","","lts__t_bytes.sum","","n/a",
"2","7","void <unnamed>::copy<float, (int)4>(T1 *, void (*)(int))","(32, 8, 1)","(4, 2, 1)","12.0","Memory","","","","Advice"
done, 1, 2
)x";

constexpr auto kWide =
    "ID,Kernel "
    "Name,device__attribute_display_name,gpu__time_duration.sum,launch__grid_size,dram__bytes.sum.per_"
    "second\n"
    ",,,usecond,,Gbyte/s\n"
    "0,_Z4flipPf,NVIDIA L4,741.86,\"4,096\",1.5\n";

constexpr auto kConsole = R"(Duration ms 99
[7] a.out@127.0.0.1
  ns::copy<4>(float *, int) (8, 2, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.6
    Section: GPU Speed Of Light Throughput
    ----------------- ----------- ------------
    Metric Name       Metric Unit Metric Value
    ----------------- ----------- ------------
    Memory Throughput           %        94.76
    Duration                   ms         1.25
    Memory Throughput     Gbyte/s        16.03
    Threads per something                   12
    Hit Rate (lts__t_sector_hit_rate.pct) %  5
    OPT   Duration of 3 cycles, says the rule.

  old(int, float *), 2022-Jun-08 17:30:39, Context 1, Stream 7
    l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum sector 4,194,304
)";

report::Kernel first_of(const std::string& text, std::optional<Decimal> decimal = {}) {
  return import_text(text, "f.csv", decimal).kernels.at(0);
}

/// A spreadsheet's table of one value.
std::string sheet(const std::string& name, const std::string& unit, const std::string& value) {
  return fmt::format("Kernel Name;Metric Name;Metric Unit;Metric Value\nk;{};{};{}\n", name, unit, value);
}

auto refused_with(const std::string& cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); }

TEST(Import, ReadsLongCsvInTheOrderOfItsIds) {
  const report::Report report = import_text(kLong, "f.csv");
  EXPECT_EQ(report.origin, report::Origin::imported);
  EXPECT_EQ(report.device.compute_capability, "12.0");
  ASSERT_EQ(report.kernels.size(), 2);
  const report::Kernel& copy = report.kernels[0];
  EXPECT_EQ(copy.name, "copy<float, (int)4>");
  EXPECT_EQ(copy.grid, (Dim3{4, 2, 1}));
  EXPECT_EQ(copy.block, (Dim3{32, 8, 1}));
  EXPECT_THAT(copy.counters, ElementsAre(Pair(kDramRead, 19'001'600), Pair(kL2HitRate, 86.12)));
  EXPECT_EQ(report.kernels[1].counters.at(kDramRead), 1500);
  EXPECT_THAT(report.notes, AllOf(Contains(HasSubstr("n/a")), Contains(HasSubstr("--print-units base"))));
  EXPECT_EQ(import_text(std::string(kLong) + kLong, "f.csv").kernels.size(), 4);
}

TEST(Import, ReadsWideCsvAndLeavesAnUnknownShapeOut) {
  const report::Report report = import_text(kWide, "f.csv");
  const report::Kernel& kernel = report.kernels.at(0);
  EXPECT_EQ(report.device.title, "NVIDIA L4");
  EXPECT_EQ(kernel.name, "flip");
  EXPECT_THAT(kernel.counters, ElementsAre(Pair("dram__bytes.sum.per_second", 1.5e9),
                                           Pair(kDuration, 741'860), Pair("launch__grid_size", 4096)));
  const std::string json = report::to_json(report);
  EXPECT_THAT(json, ::testing::Not(::testing::AnyOf(HasSubstr("\"grid\""), HasSubstr("\"sm_count\""))));
  const testing::ScratchFolder folder;
  EXPECT_EQ(read_report_or_profile(folder.write("saved", json)).kernels.at(0).grid, report::kUnknownSize);
}

TEST(Import, ReadsTheWindowsExportOfSeveralLaunches) {
  const report::Report report = import_text(
      "ID,0,1\nFunction Name,a,b\nDevice Name,NVIDIA H800,NVIDIA H800\nGrid Size,\"16384,  2,  1\",\"1, 1, "
      "1\"\n"
      "dram__bytes_read.sum [Gbyte],1.07,2\nmemory_l1_wavefronts_shared,66 {21},0 {21}\n",
      "f.csv");
  ASSERT_EQ(report.kernels.size(), 2);
  EXPECT_EQ(report.kernels[0].grid, (Dim3{16384, 2, 1}));
  EXPECT_THAT(report.kernels[0].counters, ElementsAre(Pair(kDramRead, 1.07e9), Pair(kWavefronts, 66)));
  EXPECT_EQ(report.kernels[1].counters.at(kDramRead), 2e9);
}

TEST(Import, ASummaryGivesItsAverageAndItsSpread) {
  for (const char* text :
       {"Process ID,Kernel Name,Invocations,Metric Name,Metric "
        "Unit,Minimum,Maximum,Average\n7,k(),3,Duration,us,1.00,5.00,2.00\n",
        "  k() (1, 1, 1)x(32, 1, 1), Device 0, CC 8.6, Invocations 3\n    Duration   us 1.00 5.00 2.00\n",
        "  k(), Block Size 32, Grid Size 1, Device 0, 3 invocations\n    Duration   usecond   1.00   5.00   "
        "2.00\n"}) {
    const report::Kernel kernel = first_of(text);
    EXPECT_EQ(kernel.name, "k") << text;
    EXPECT_EQ(kernel.counters.at(kDuration), 2000);
    EXPECT_EQ(kernel.measurement->repeats, 3);
    EXPECT_EQ(kernel.measurement->spread.at(kDuration), 4000);
  }
}

TEST(Import, ReadsConsoleTextByLabelsAndNames) {
  const report::Report report = import_text(kConsole, "f.txt");
  ASSERT_EQ(report.kernels.size(), 2);
  EXPECT_EQ(report.kernels[0].name, "ns::copy<4>");
  EXPECT_EQ(report.kernels[0].grid, (Dim3{8, 2, 1}));
  EXPECT_THAT(report.kernels[0].counters,
              ElementsAre(Pair("dram__bytes.sum.per_second", 16.03e9),
                          Pair("gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", 94.76),
                          Pair(kDuration, 1'250'000), Pair(kL2HitRate, 5)));
  EXPECT_EQ(report.kernels[1].name, "old");
  EXPECT_EQ(report.kernels[1].counters.at(kLoadSectors), 4'194'304);
}

TEST(Import, ReadsNumbersOfAnyLocale) {
  for (const char* text :
       {"1234567.5", "1,234,567.5", "1.234.567,5", "1 234 567,5", "1\u202f234\u202f567,50",
        "1\u00a0234\u00a0567,5", "1'234'567.5", "1’234’567.5", "12,34,567.5", "1,2345675E+06"}) {
    EXPECT_EQ(first_of(sheet("a__b.avg", "", text)).counters.at("a__b.avg"), 1234567.5) << text;
  }
}

TEST(Import, AnAmbiguousNumberIsSettledByItsFileOrRefused) {
  const std::string ambiguous = sheet(kDramRead, "Mbyte", "1.234");
  EXPECT_THAT([&] { first_of(ambiguous); },
              ThrowsMessage<AmbiguousNumber>(AllOf(HasSubstr("f.csv:2"), HasSubstr("'1.234'"))));
  EXPECT_EQ(first_of(ambiguous, Decimal::point).counters.at(kDramRead), 1'234'000);
  EXPECT_EQ(first_of(ambiguous + "k;a__b.pct;%;12,5\n").counters.at(kDramRead), 1234e6);
  EXPECT_EQ(first_of(sheet(kLoadSectors, "sector", "1.234")).counters.at(kLoadSectors), 1234);
  EXPECT_THROW(first_of(ambiguous + "k;a__b.pct;%;12,5\nk;a__c.pct;%;12.5\n"), AmbiguousNumber);
}

TEST(Import, AValueThatASpreadsheetMadeADateIsLeftOutWithAWarning) {
  const report::Kernel kernel = first_of(sheet(kLoadSectors, "", "8") + "k;a__b.pct;%;12. Jun\n");
  EXPECT_EQ(kernel.counters.size(), 1);
  EXPECT_THAT(kernel.warnings, ElementsAre(HasSubstr("12. Jun")));
}

TEST(Import, AFileSavedOnWindowsReadsTheSame) {
  std::string marked = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string_view(kWide))
    marked += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const char letter : marked.substr(3)) utf16 += {letter, '\0'};
  const testing::ScratchFolder folder;
  for (const std::string& bytes : {marked, utf16})
    EXPECT_EQ(report::to_json(import_file(folder.write("f.csv", bytes))),
              report::to_json(import_text(kWide, "")));
}

TEST(Import, AFileWithNoCountersNamesTheCause) {
  const std::string whole = kLong;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"==ERROR== ERR_NVGPUCTRPERM - no\n", "permission"},
           {"==WARNING== No kernels were profiled.\n", "--target-processes"},
           {"==ERROR== Something new.\n", "Something new"},
           {"hello\n", "ncu --csv"},
           {sheet("a__b.sum", "", "n/a"), "n/a"},
           {whole.substr(0, whole.find("001,600")), "f.csv:5: the file ends"},
           {"Kernel Name,Metric Name,Metric Value\nk,a__b.sum,1,024\n",
            "f.csv:2: this row has more cells"}}) {
    const std::string& input = text;
    EXPECT_THAT([&] { first_of(input); }, refused_with(cause));
  }
}

TEST(Import, DamagedTextIsReadOrRefused) {
  std::mt19937 random(6);
  size_t read = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = std::array{kLong, kWide, kConsole}[round % 3];
    for (int cut = 0; cut < 4; ++cut) {
      text.replace(random() % text.size(), random() % 12, 1, "\",;()[]\n 0.x_"[random() % 13]);
    }
    try {
      read += import_text(text, "f").kernels.empty() ? 0 : 1;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), ::testing::StartsWith("f"));
    }
  }
  EXPECT_GT(read, 1000);
}

TEST(Import, ABinaryReportGoesThroughNcu) {
  const testing::ScratchFolder folder;
  const auto saved = folder.write("a $b.ncu-rep", std::string("NVR\0", 4) + kWide);
  // A stand-in that prints the "report" into the file after --log-file, as ncu does.
  const auto ncu =
      folder.write("bin/ncu", "#!/bin/sh\n[ \"$8\" = --log-file ] && tail -c +5 \"$2\" >\"$9\"\n");
  std::filesystem::permissions(ncu, std::filesystem::perms::owner_all);
  const char* home = std::getenv("CUDA_HOME");
  const std::string old_home = home ? home : "";
  setenv("CUDA_HOME", folder.path().c_str(), 1);
  EXPECT_EQ(import_file(saved).kernels.at(0).counters.at(kDuration), 741'860);
  folder.write("bin/ncu", "#!/bin/sh\necho '==ERROR== too new'\nexit 1\n");
  std::filesystem::permissions(ncu, std::filesystem::perms::owner_all);
  EXPECT_THAT([&] { import_file(saved); }, refused_with("too new"));
  setenv("CUDA_HOME", old_home.c_str(), 1);
}

}  // namespace
}  // namespace warpglass::ncu
