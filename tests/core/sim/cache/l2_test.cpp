#include <gtest/gtest.h>

#include <random>

#include "core/base/errors.h"
#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "tests/core/sim/cache/cache_fixtures.h"

namespace warpglass::cache {
namespace {

struct Served {
  events::L2Access access;
  events::Cycle answered_at = 0;
};

Served serve(L2& l2, events::Cycle time, uint16_t sm, events::Shape::Line line,
             Operation operation = Operation::load) {
  Transfer transfer{.who = {.time = time, .operation = operation},
                    .line = static_cast<uint32_t>(line.index),
                    .words = line.words,
                    .sm = sm,
                    .sectors = line.sectors};
  const events::L2Access served = l2.serve({&transfer, 1})[0];
  return {served, transfer.answered_at};
}

TEST(L2, WritesADirtyLineBackOnceItHasAgedAndKeepsIt) {
  L2 l2(device::load_device("a100", {{"l2.sets", "1"}, {"l2.ways", "16"}, {"l2.write_back_age", "3"}}));
  serve(l2, 0, 0, {0, 0b11, 0xFFFF}, Operation::store);
  for (int32_t line = 1; line < 6; ++line)
    EXPECT_EQ(serve(l2, 0, 0, {line, 1}).access.onward.dram_bytes_written, line == 3 ? 64 : 0) << line;
  EXPECT_EQ(serve(l2, 0, 0, {0, 0b11}).access.missed, 0);
}

TEST(L2, MakesAReadWaitForAFillAtAnyTime) {
  const auto waits_from = [](events::Cycle start) {
    L2 l2(device::load_device("a100"));
    serve(l2, 0, 0, {1, 1});
    const events::Cycle filled = serve(l2, start, 0, {2, 1}).answered_at;
    EXPECT_EQ(serve(l2, start + 10, 0, {2, 1}).answered_at, filled) << start;
    return serve(l2, start + 20, 0, {1, 1}).answered_at - start;
  };
  // Slots keep their times in 32 bits.
  for (const events::Cycle start : {(uint64_t{1} << 31) - 5, (uint64_t{1} << 32) - 5, uint64_t{1} << 40})
    EXPECT_EQ(waits_from(start), waits_from(10'000)) << start;
}

TEST(L2, RefusesAQueueThatItCannotTime) {
  L2 l2(device::load_device("a100", {{"l2.atomic_cycles", "1000"}}));
  std::vector<Transfer> atomics(100'000,
                                {.who = {.operation = Operation::reduction, .turns = 64}, .sectors = 1});
  l2.serve(std::span(atomics).first(30'000));
  EXPECT_GE(atomics[29'999].answered_at, uint64_t{30'000} * 64 * 1000);
  EXPECT_THROW(l2.serve(atomics), InputError);
}

TEST(L2, MatchesANaiveCacheOnRandomTraces) {
  std::mt19937 random(3);
  for (const CacheGeometry& geometry : kGeometries) {
    std::vector<Transfer> even;
    std::vector<Transfer> odd;
    for (events::Cycle time = 0; time < 20'000; ++time) {
      Transfer transfer{{.time = time, .operation = static_cast<Operation>(random() % 4)}};
      transfer.line = random() % (3 * geometry.lines());
      transfer.sectors = 1 + random() % 15;
      (random() % 2 == 0 ? even : odd).push_back(transfer);
    }
    L2 l2(plain_device(geometry));
    NaiveCache naive(geometry.ways);
    events::Cycle time = 0;
    Crossbar crossbar;
    crossbar.send(even);
    crossbar.send(odd);
    for (const events::L2Access& access : l2.serve(crossbar)) {
      auto& line = naive.use(access.set, access.line, false);
      ASSERT_EQ(access.time, time++);
      ASSERT_EQ(access.missed, access.operation == Operation::store ? 0 : access.sectors & ~line.valid);
      ASSERT_EQ(access.onward.dram_bytes_written, 32 * std::popcount(naive.displaced));
      line.valid |= access.sectors;
      line.dirty |= access.operation == Operation::load ? 0 : access.sectors;
    }
    EXPECT_EQ(time, 20'000U);
  }
}

TEST(L2, FetchesTheOtherHalfOfSixtyFourBytes) {
  L2 l2(plain_device({4, 4}, {{"dram.fetch_bytes", "64"}}));
  EXPECT_EQ(serve(l2, 0, 0, {1, 0b0100}).access.onward.dram_bytes_read, 64);
  EXPECT_EQ(serve(l2, 1, 0, {1, 0b1001}).access.missed, 0b0001);
}

TEST(L2, WithCheckBitsAPartialWriteCostsARead) {
  L2 l2(plain_device({4, 4}, {{"dram.ecc_bytes", "4"}, {"dram.partial_writes", "filled_at_once"}}));
  EXPECT_EQ(serve(l2, 0, 0, {1, 1, 0xFF}, Operation::store).access.onward.dram_bytes_read, 0);
  EXPECT_EQ(serve(l2, 1, 0, {2, 1, 0x0F}, Operation::store).access.onward.dram_bytes_read, 36);
}

TEST(L2, ASectorIsFilledOnEvictionOnlyIfItIsStillPartlyWritten) {
  L2 l2(plain_device({1, 1}, {{"dram.partial_writes", "filled_on_eviction"}}));
  serve(l2, 0, 0, {1, 0b11, 0x0F0F}, Operation::store);
  serve(l2, 1, 0, {1, 0b01, 0x00F0}, Operation::store);
  const events::Onward onward = serve(l2, 2, 0, {2, 1, 0xFF}, Operation::store).access.onward;
  EXPECT_EQ(onward.dram_bytes_read, 32);
  EXPECT_EQ(onward.dram_bytes_written, 64);
}

TEST(L2, ALineThatBothPartitionsReadIsFetchedOnceAndCrossesOnce) {
  L2 l2(plain_device({8, 4}, {{"l2.partitions", "2"}}));
  std::array<int, 3> totals{};
  for (uint16_t sm = 0; sm < 8; ++sm) {
    const events::Onward onward = serve(l2, sm, sm, {3, 1}).access.onward;
    totals = {totals[0] + onward.dram_bytes_read, totals[1] + onward.crossed,
              totals[2] + onward.missed_nearby};
  }
  EXPECT_EQ(totals[0], 32);
  EXPECT_EQ(totals[1], 1);
  EXPECT_LE(totals[2], 2);
}

TEST(L2, MissesQueueForDramsBandwidth) {
  L2 l2(plain_device({4, 4}, {{"dram.bytes_per_cycle", "2"}}));
  EXPECT_EQ(serve(l2, 0, 0, {1, 0b1111}).answered_at, kDramLatency);
  EXPECT_EQ(serve(l2, 0, 0, {2, 0b1111}).answered_at, 64 + kDramLatency);
}

}  // namespace
}  // namespace warpglass::cache
