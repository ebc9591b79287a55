#include <gtest/gtest.h>

#include <random>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "tests/core/sim/cache/cache_fixtures.h"

namespace warpglass::cache {
namespace {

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
  EXPECT_EQ(l1.unblocked_at(), kDramLatency);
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

}  // namespace
}  // namespace warpglass::cache
