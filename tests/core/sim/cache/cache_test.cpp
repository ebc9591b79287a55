#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <random>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"

namespace warpglass::cache {
namespace {

using device::CacheGeometry;
using device::SetIndex;
using events::Operation;

constexpr uint32_t kL1Latency = 30;
constexpr uint32_t kL2Latency = 200;
constexpr uint32_t kDramLatency = 500;

/// One plain L2 with bandwidth to spare, and then the given settings.
device::Device plain_device(const CacheGeometry& l2, const device::Settings& more = {}) {
  device::Settings settings = more;
  settings.insert({{"l1.latency", std::to_string(kL1Latency)},
                   {"l2.latency", std::to_string(kL2Latency)},
                   {"dram.latency", std::to_string(kDramLatency)},
                   {"l2.sets", std::to_string(l2.sets)},
                   {"l2.ways", std::to_string(l2.ways)},
                   {"l2.index", l2.index == SetIndex::hashed ? "hashed" : "modulo"},
                   {"l1.merge_lines", "0"},
                   {"l1.queue_lines", "0"},
                   {"dram.partial_writes", "masked"},
                   {"l1.replacement", "lru"},
                   {"dram.fetch_bytes", "32"},
                   {"dram.bytes_per_cycle", "1000000"},
                   {"l2.crossing_latency", "100"}});
  return device::load_device("a100", settings);
}

struct Looked : events::LineAccess {
  Arrival arrival = 0;
};

Looked look_up(L1& l1, events::Shape::Line line, events::Cycle time, Operation operation = Operation::load,
               Policy policy = Policy::normal) {
  events::Shape shape{{.line_count = 1}, {line}};
  Looked looked;
  looked.arrival = l1.access({{.time = time, .operation = operation}, &shape}, 0, 0, policy,
                             operation == Operation::load, &looked);
  return looked;
}

/// Returns the access as L2 served it, and when it was answered.
Transfer serve(L2& l2, events::Cycle time, uint16_t sm, events::Shape::Line line,
               Operation operation = Operation::load) {
  std::vector<Transfer> outbox{
      {.access = {{.time = time, .operation = operation},
                  {.line = static_cast<uint32_t>(line.index), .sectors = line.sectors},
                  0,
                  sm},
       .words = line.words}};
  const events::L2Access served = l2.serve(std::array{&outbox})[0];
  return {served, outbox[0].answered_at};
}

/// Each set is a list, newest first.
class NaiveCache {
 public:
  struct Line {
    events::LineId id = 0;
    int valid = 0;
    int dirty = 0;
  };

  explicit NaiveCache(uint32_t ways) : ways_(ways) {}

  Line& use(uint32_t set, events::LineId id, bool is_evicted_first) {
    auto& lines = sets_[set];
    const auto found = std::ranges::find(lines, id, &Line::id);
    const Line line = found != lines.end() ? *found : Line{id};
    displaced = 0;
    if (found != lines.end()) {
      lines.erase(found);
    } else if (lines.size() == ways_) {
      displaced = lines.back().dirty;
      lines.pop_back();
    }
    return *lines.insert(is_evicted_first ? lines.end() : lines.begin(), line);
  }

  /// A set that is not yet full would take a marked line's place last, where the real one takes it first.
  bool is_full(uint32_t set) { return sets_[set].size() == ways_; }

  unsigned displaced = 0;

 private:
  uint32_t ways_;
  std::map<uint32_t, std::list<Line>> sets_;
};

const std::vector<CacheGeometry> kGeometries{
    {1, 1}, {8, 4}, {3, 40}, {4, 100, SetIndex::hashed}, {20, 16, SetIndex::hashed}};

TEST(L1, MatchesANaiveCacheOnRandomTraces) {
  std::mt19937 random(2);
  for (const CacheGeometry& geometry : kGeometries) {
    L1 l1(plain_device({}), geometry, 0);
    NaiveCache naive(geometry.ways);
    const SetMap set_of(geometry);
    for (events::Cycle time = 0; time < 20'000; ++time) {
      const events::Shape::Line wanted{static_cast<int32_t>(random() % (3 * geometry.lines())),
                                       static_cast<uint8_t>(1 + random() % 15)};
      const uint32_t set = set_of(wanted.index);
      const bool evicts_first = random() % 8 == 0 && naive.is_full(set);
      const Operation operation = random() % 4 == 0 ? Operation::store : Operation::load;
      const size_t sent_before = l1.sent_in(0).size();
      const Looked access =
          look_up(l1, wanted, time, operation, evicts_first ? Policy::evict_first : Policy::normal);

      auto& line = naive.use(set, access.line, evicts_first);
      ASSERT_EQ(access.set, set);
      ASSERT_EQ(access.missed, access.sectors & ~line.valid);
      ASSERT_EQ(access.lookup == events::Lookup::present, line.valid != 0);
      const int sent = l1.sent_in(0).size() == sent_before ? 0 : l1.sent_in(0).back().access.sectors;
      ASSERT_EQ(sent, operation == Operation::store ? access.sectors : access.missed);
      line.valid |= access.sectors;
    }
  }
}

TEST(L2, MatchesANaiveCacheOnRandomTraces) {
  std::mt19937 random(3);
  for (const CacheGeometry& geometry : kGeometries) {
    std::vector<Transfer> even;
    std::vector<Transfer> odd;
    for (events::Cycle time = 0; time < 20'000; ++time) {
      events::L2Access access{{.time = time, .operation = static_cast<Operation>(random() % 4)}};
      access.line = random() % (3 * geometry.lines());
      access.sectors = 1 + random() % 15;
      (random() % 2 == 0 ? even : odd).push_back({access});
    }
    L2 l2(plain_device(geometry));
    NaiveCache naive(geometry.ways);
    events::Cycle time = 0;
    for (const events::L2Access& access : l2.serve(std::array{&even, &odd})) {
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

TEST(L2Tags, KeepTheOrderOfUseWithLinesMarkedToGoFirst) {
  std::mt19937 random(4);
  for (const CacheGeometry& geometry : kGeometries) {
    L2Tags tags(geometry);
    NaiveCache naive(geometry.ways);
    const SetMap set_of(geometry);
    for (int step = 0; step < 20'000; ++step) {
      const events::LineId id = random() % (2 * geometry.lines());
      const uint32_t set = set_of(id);
      const bool evicts_first = random() % 4 == 0 && naive.is_full(set);
      const auto taken = tags.take(id, set, evicts_first ? Policy::evict_first : Policy::normal);
      ASSERT_EQ(taken.was_present, std::exchange(naive.use(set, id, evicts_first).valid, 1) != 0);
      ASSERT_EQ(taken.slot / geometry.ways, set);
      ASSERT_EQ(tags.find(id, set), taken.slot);
    }
  }
}

TEST(TagStore, KeepsItsOrderWhenItsClockRunsOut) {
  std::mt19937 random(5);
  for (const uint32_t uses_left : {0U, 7U, 100U, 1000U}) {
    TagStore<uint16_t, int> tags({2, 12}, UINT32_MAX - uses_left);
    NaiveCache naive(12);
    for (int step = 0; step < 2000; ++step) {
      const events::LineId id = random() % 40;
      const bool evicts_first = random() % 4 == 0 && naive.is_full(id % 2);
      auto* const found = tags.find(id);
      ASSERT_EQ(found != nullptr, std::exchange(naive.use(id % 2, id, evicts_first).valid, 1) != 0);
      tags.mark_used(found != nullptr ? *found : tags.allocate(id),
                     evicts_first ? Policy::evict_first : Policy::normal);
    }
  }
}

TEST(Divisor, AgreesWithDivision) {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 10'000; ++trial) {
    const auto value = std::max<uint32_t>(1, random() >> (32 + trial % 32));
    const uint64_t dividend = random() >> (1 + trial % 63);
    const auto [quotient, remainder] = Divisor(value).divide(dividend);
    ASSERT_EQ(quotient, dividend / value);
    ASSERT_EQ(remainder, dividend % value);
  }
}

TEST(SetIndex, TheHashFillsSetsEvenlyAndScattersStrides) {
  const SetMap set_of({48, 16, SetIndex::hashed});
  std::map<uint32_t, int> in_a_row;
  std::map<uint32_t, int> strided;
  for (uint32_t line = 0; line < 48 * 10; ++line) {
    ++in_a_row[set_of(line)];
    ++strided[set_of(line * 48 * 64)];
  }
  for (uint32_t set = 0; set < 48; ++set) EXPECT_EQ(in_a_row[set], 10);
  EXPECT_GE(strided.size(), 44U);
}

TEST(PendingFills, ALoadOfASectorOnItsWayHitsButWaitsForDram) {
  L1 l1(plain_device({}), {4, 4}, 0);
  L2 l2(plain_device({4, 4}));
  l1.begin_epoch(0);
  const Looked first = look_up(l1, {5, 1}, 10);
  l1.begin_epoch(1);
  const Looked second = look_up(l1, {5, 1}, 150);
  EXPECT_EQ(first.missed, 1);
  EXPECT_EQ(second.missed, 0);
  EXPECT_GE(l1.resolve(second.arrival), kInFlight);
  l2.serve(std::array{&l1.sent_in(0)});
  l1.begin_epoch(2);
  for (Arrival arrival : {first.arrival, second.arrival, look_up(l1, {5, 1}, 250).arrival})
    EXPECT_EQ(l1.resolve(arrival), 10 + kDramLatency);
  l1.advance_to(600);
  EXPECT_EQ(look_up(l1, {5, 1}, 600).arrival, 600 + kL1Latency);
  EXPECT_FALSE(l1.has_transfers());
}

TEST(PendingFills, TooManyBackTheCacheUpUntilTheFirstArrives) {
  L1 l1(plain_device({}, {{"l1.lines_in_flight", "2"}}), {4, 4}, 0);
  L2 l2(plain_device({4, 4}));
  for (int32_t line = 0; line < 3; ++line) {
    EXPECT_FALSE(l1.is_backed_up());
    look_up(l1, {line, 1}, 10 * line);
  }
  EXPECT_TRUE(l1.is_backed_up());
  l2.serve(std::array{&l1.sent_in(0)});
  l1.begin_epoch(2);
  EXPECT_EQ(l1.room_at(), kDramLatency);
  l1.advance_to(kDramLatency);
  EXPECT_FALSE(l1.is_backed_up());
}

TEST(L1, AStoreJoinsTheOneJustBeforeItAndMissesBehindOneThatStillWaits) {
  L1 l1(plain_device({}, {{"l1.merge_lines", "1"}, {"l1.queue_lines", "4"}}), {4, 4}, 0);
  look_up(l1, {7, 1, 0x0F}, 0, Operation::store);
  look_up(l1, {7, 1, 0xF0}, 1, Operation::store);
  ASSERT_EQ(l1.sent_in(0).size(), 1U);
  EXPECT_EQ(l1.sent_in(0)[0].words, 0xFFU);
  look_up(l1, {8, 1}, 2);
  EXPECT_EQ(look_up(l1, {7, 1, 0x01}, 3, Operation::store).missed, 1);
  EXPECT_EQ(look_up(l1, {7, 1, 0x01}, 1000, Operation::store).missed, 0);
  EXPECT_EQ(l1.sent_in(0).size(), 4U);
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
