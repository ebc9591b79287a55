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
  looked.arrival = l1.access({{.time = time, .operation = operation}, &shape}, 0, 0, policy, &looked);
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
      const Looked access =
          look_up(l1, wanted, time, operation, evicts_first ? Policy::evict_first : Policy::normal);

      auto& line = naive.use(set, access.line, evicts_first);
      ASSERT_EQ(access.set, set);
      ASSERT_EQ(access.missed, access.sectors & ~line.valid);
      ASSERT_EQ(access.lookup == events::Lookup::present, line.valid != 0);
      const std::span<const Transfer> transfers = l1.hand_over();
      const int sent = transfers.empty() ? 0 : transfers.back().sectors;
      ASSERT_EQ(sent, operation == Operation::store ? access.sectors : access.missed);
      line.valid |= access.sectors;
    }
  }
}

TEST(PendingFills, ALoadOfASectorOnItsWayHitsButWaitsForDram) {
  L1 l1(plain_device({}), {4, 4}, 0);
  L2 l2(plain_device({4, 4}));
  const Looked first = look_up(l1, {5, 1}, 10);
  const std::span<Transfer> sent = l1.hand_over();
  l1.begin_turn(0);
  const Looked second = look_up(l1, {5, 1}, 150);
  EXPECT_EQ(first.missed, 1);
  EXPECT_EQ(second.missed, 0);
  EXPECT_GE(l1.resolve(second.arrival), kInFlight);
  EXPECT_EQ(l1.horizon(150), 10 + plain_device({}).l2.latency);
  l2.serve(sent);
  l1.begin_turn(100);
  EXPECT_EQ(l1.horizon(250), 10 + kDramLatency);
  for (Arrival arrival : {first.arrival, second.arrival, look_up(l1, {5, 1}, 250).arrival})
    EXPECT_EQ(l1.resolve(arrival), 10 + kDramLatency);
  l1.advance_to(600);
  EXPECT_EQ(look_up(l1, {5, 1}, 600).arrival, 600 + kL1Latency);
  EXPECT_FALSE(l1.awaits_answers());
}

TEST(PendingFills, AHitWaitsForItsOwnFillUnderEveryPolicy) {
  for (const Policy policy : {Policy::normal, Policy::evict_first, Policy::no_allocate}) {
    L1 l1(plain_device({}), {4, 4}, 0);
    L2 l2(plain_device({4, 4}));
    const Arrival fill = look_up(l1, {5, 1}, 0).arrival;
    look_up(l1, {6, 1}, 1);
    EXPECT_EQ(look_up(l1, {5, 1}, 2, Operation::load, policy).arrival, fill);
    l2.serve(l1.hand_over());
    l1.begin_turn(kNever);
    l1.advance_to(5000);
    EXPECT_EQ(look_up(l1, {5, 1}, 5000, Operation::load, policy).arrival, 5000 + kL1Latency);
  }
}

TEST(PendingFills, TooManyBackTheCacheUpUntilTheFirstArrives) {
  L1 l1(plain_device({}, {{"l1.lines_in_flight", "2"}}), {4, 4}, 0);
  L2 l2(plain_device({4, 4}));
  for (int32_t line = 0; line < 3; ++line) {
    EXPECT_FALSE(l1.is_backed_up());
    look_up(l1, {line, 1}, 10 * line);
  }
  EXPECT_TRUE(l1.is_backed_up());
  l2.serve(l1.hand_over());
  l1.begin_turn(100);
  EXPECT_EQ(l1.unblocked_at(), kDramLatency);
  l1.advance_to(kDramLatency);
  EXPECT_FALSE(l1.is_backed_up());
}

TEST(L1, AStoreJoinsTheOneJustBeforeItAndMissesBehindOneThatStillWaits) {
  L1 l1(plain_device({}, {{"l1.merge_lines", "1"}, {"l1.queue_lines", "4"}}), {4, 4}, 0);
  look_up(l1, {7, 1, 0x0F}, 0, Operation::store);
  look_up(l1, {7, 1, 0xF0}, 1, Operation::store);
  look_up(l1, {8, 1}, 2);
  EXPECT_EQ(look_up(l1, {7, 1, 0x01}, 3, Operation::store).missed, 1);
  EXPECT_EQ(look_up(l1, {7, 1, 0x01}, 1000, Operation::store).missed, 0);
  const std::span<const Transfer> sent = l1.hand_over();
  ASSERT_EQ(sent.size(), 4U);
  EXPECT_EQ(sent[0].words, 0xFFU);
}

}  // namespace
}  // namespace warpglass::cache
