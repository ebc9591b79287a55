#include <gmock/gmock.h>

#include "core/import/import.h"
#include "core/report/compare/conditions.h"

namespace warpglass::ncu {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

report::Kernel timed_kernel(const std::string& rows) {
  return import_text("Kernel Name,Metric Name,Metric Unit,Metric Value\n" + rows, "f.csv").kernels.at(0);
}

TEST(ImportedTime, TheDetailsPageGivesThePredictionsCountersAndStalls) {
  const report::Kernel kernel = import_text(R"(
  k() (4, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 7.5
    DRAM Frequency          cycle/nsecond      5.00
    SM Frequency            cycle/usecond    584.90
    Elapsed Cycles                  cycle     11698
    Duration                      usecond     20.00
    SOL DRAM                            %     30.61
    Stall Long Scoreboard            inst      7.50
    Stall MIO Throttle               inst      0.25
    Selected                         inst      1.00
    Issued Instructions              inst      2000
)",
                                            "f.txt")
                                    .kernels.at(0);
  EXPECT_EQ(kernel.counters.at(report::counter::kDuration), 20'000);
  EXPECT_EQ(kernel.counters.at(report::counter::kElapsedCycles), 11'698);
  EXPECT_EQ(kernel.counters.at(report::counter::kDramThroughput), 30.61);
  EXPECT_EQ(report::clocks_of(kernel), (report::Clocks{585, 5000}));
  EXPECT_EQ(kernel.stalls,
            (report::Stalls{{"long_scoreboard", 15'000}, {"mio_throttle", 500}, {"selected", 2000}}));
}

TEST(ImportedTime, SharesAndSamplesAreScaledToTheWarpsCycles) {
  const std::string cycles = "k,smsp__warps_active.sum,warp,8000\n";
  const std::string share = "k,smsp__warp_issue_stalled_barrier_per_warp_active.pct,%,25\n";
  EXPECT_EQ(timed_kernel(cycles + share).stalls, (report::Stalls{{"barrier", 2000}}));
  EXPECT_EQ(
      timed_kernel(cycles + "k,smsp__pcsamp_sample_count,,40\n"
                            "k,smsp__pcsamp_warps_issue_stalled_no_instructions,warp,10 {8}\n"
                            "k,smsp__pcsamp_warps_issue_stalled_no_instructions_not_issued,warp,9 {8}\n")
          .stalls,
      (report::Stalls{{"no_instruction", 2000}}));
  EXPECT_EQ(timed_kernel(share).stalls, std::nullopt);
}

TEST(ImportedTime, CacheControlIsKnownOnlyWhereTheTextStatesIt) {
  const auto flushed = [](const std::string& above) {
    return import_text(above + "\nKernel Name,Metric Name,Metric Unit,Metric Value\nk,Duration,us,5\n",
                       "f.csv")
        .flushed_caches;
  };
  EXPECT_EQ(flushed(""), std::nullopt);
  EXPECT_EQ(flushed("==WARNING== Note: Running with uncontrolled GPU caches."), false);
  EXPECT_EQ(flushed("$ ncu --cache-control=none ./a.out"), false);
  EXPECT_EQ(flushed("$ ncu --cache-control all ./a.out"), true);
}

TEST(ImportedTime, AnAppendedSourcePageGivesEachLaunchItsLines) {
  const std::string table =
      "\"File Path\",\"/src/k.cu\"\r\n\"Function Name\",\"k(float *)\"\r\n"
      "\"Line No\",\"Source\",\"Address\",\"Instructions Executed\",\"stall_long_sb\",\"stall_long_sb (Not "
      "Issued)\"\r\n";
  const report::Report report =
      import_text("ID,Kernel Name,smsp__warps_active.sum\r\n0,k(float *),800\r\n1,k(float *),50\r\n" + table +
                      "\"7\",\"a[i] = "
                      "b[i];\r\",\"-\",\"1,024\",\"3\",\"2\"\r\n\"\",\"\",\"0x10\",\"1,024\",\"3\",\"2\"\r\n"
                      "\"9\",\"puts(\"a\",\"b\");\",\"-\",\"32\",\"1\",\"1\"\r\n" +
                      table + "\"7\",\"a[i] = b[i];\",\"-\",\"8\",\"5\",\"0\"\r\n",
                  "f.csv");
  ASSERT_EQ(report.kernels.size(), 2);
  const auto stalls_of = [&](size_t launch) {
    std::map<uint32_t, uint64_t> by_line;
    for (const report::Line& line : report.kernels[launch].lines)
      by_line[line.line] = line.stalls.value_or(report::Stalls{})["long_scoreboard"];
    return by_line;
  };
  EXPECT_THAT(stalls_of(0), ElementsAre(Pair(7, 600), Pair(9, 200)));
  EXPECT_THAT(stalls_of(1), ElementsAre(Pair(7, 50)));
  EXPECT_EQ(report.kernels[0].lines.at(0).counters.at(report::counter::kInstructions), 1024);
}

}  // namespace
}  // namespace warpglass::ncu
