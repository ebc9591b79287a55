#include "core/analysis/reuse/sector_set.h"

#include <gtest/gtest.h>

#include <thread>

namespace warpglass::analysis {
namespace {

constexpr uint64_t kSectorPageBytes = 8 << 20;
constexpr uint64_t kEveryLine = uint64_t{1} << 31;

TEST(SectorSet, HoldsTheSectorsOfAnyOfTheBytes) {
  SectorSet set;
  set.add_bytes(31, 33);
  set.add_bytes(2047, 2049);
  set.add_line(16, 0b1000);
  EXPECT_EQ(set.sectors_of(0), 0b0011);
  EXPECT_EQ(set.sectors_of(1), 0);
  EXPECT_EQ(set.sectors_of(15), 0b1000);
  EXPECT_EQ(set.sectors_of(16), 0b1001);
  EXPECT_EQ(set.size_between(0, kEveryLine).sectors, 5);
  EXPECT_EQ(set.size_between(0, kEveryLine).lines, 3);
  EXPECT_EQ(set.size_between(1, 16).sectors, 1);
  EXPECT_EQ(set.size_between(15, 15).sectors, 0);
}

TEST(SectorSet, FindsTheNextLineAcrossEmptyPages) {
  SectorSet set;
  EXPECT_FALSE(set.next_line(0));
  set.add_line(5, 0b0100);
  set.add_line(kEveryLine - 1, 0b1000);
  EXPECT_EQ(set.next_line(5), 5);
  EXPECT_EQ(set.next_line(6), kEveryLine - 1);
  EXPECT_FALSE(set.next_line(kEveryLine));
  EXPECT_EQ(set.sectors_of(kEveryLine), 0);
}

TEST(SectorSet, FillsWholePagesWhetherOrNotTheyWereInUse) {
  SectorSet set;
  set.add_bytes(2 * kSectorPageBytes + 64, 2 * kSectorPageBytes + 65);
  set.add_bytes(kSectorPageBytes - 32, 5 * kSectorPageBytes - 32);
  set.add_line(3 * kSectorPageBytes / kLineBytes, 0b0001);
  EXPECT_EQ(set.size_between(0, kEveryLine).sectors, 4 * kSectorPageBytes / kSectorBytes);
  EXPECT_EQ(set.sectors_of(5 * kSectorPageBytes / kLineBytes - 1), 0b0111);
}

TEST(SectorSet, ContainsAnotherOnlyWithAllItsSectors) {
  SectorSet whole;
  SectorSet most;
  EXPECT_TRUE(most.contains(whole));
  whole.add_bytes(0, kSectorPageBytes);
  EXPECT_FALSE(most.contains(whole));
  most.add_bytes(32, kSectorPageBytes);
  EXPECT_TRUE(whole.contains(most));
  EXPECT_FALSE(most.contains(whole));
  most.add_line(0, 0b0001);
  EXPECT_TRUE(most.contains(whole));
}

TEST(SectorSet, LosesNothingThatThreadsAddAtOnce) {
  constexpr events::LineId kLines = 100'000;
  SectorSet set;
  std::vector<std::jthread> threads;
  threads.reserve(kSectorsPerLine);
  for (uint32_t sector = 0; sector < kSectorsPerLine; ++sector) {
    threads.emplace_back([&set, sector] {
      for (events::LineId line = 0; line < kLines; ++line) set.add_line(3 * line, 1U << sector);
    });
  }
  threads.clear();
  EXPECT_EQ(set.size_between(0, kEveryLine).sectors, kSectorsPerLine * kLines);
}

}  // namespace
}  // namespace warpglass::analysis
