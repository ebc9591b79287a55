#include "core/sim/events/shape.h"

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>

namespace warpglass::events {
namespace {

Shape shape_of(uint8_t width, const std::function<int64_t(int64_t)>& offset_of, LaneMask mask = kAllLanes) {
  Shape shape{{.mask = mask, .width = width}};
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) shape.offsets[lane] = offset_of(lane);
  return shape;
}

int wavefronts(Shape shape, Banking banking = Banking::broadcast) {
  measure_wavefronts(shape, banking);
  return shape.actual;
}

TEST(Sectors, MatchPlainSetsOnRandomRequests) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const uint8_t width = 1 << random() % 6;
    const int64_t span = 1 << random() % 14;
    Shape shape = shape_of(
        width, [&](int64_t) { return (static_cast<int64_t>(random() % span) - span / 2) * width; },
        random() | 1U << round % 32);
    measure_sectors(shape);

    std::map<int64_t, int> expected;
    std::set<int64_t> addresses;
    for_each_bit(shape.mask, [&](uint32_t lane) {
      expected[shape.offsets[lane] >> 7] |= 1 << (shape.offsets[lane] >> 5 & 3);
      addresses.insert(shape.offsets[lane]);
    });
    std::map<int64_t, int> found;
    for (uint32_t i = 0; i < shape.line_count; ++i) found[shape.lines[i].index] = shape.lines[i].sectors;
    ASSERT_EQ(found, expected);
    ASSERT_EQ(shape.line_count, expected.size());
    ASSERT_EQ(shape.addresses, addresses.size());
    ASSERT_EQ(shape.lowest, *addresses.begin());
    ASSERT_EQ(shape.end, *addresses.rbegin() + width);
  }
}

TEST(Sectors, AShiftedRunTakesOneMoreAndLosesALaneFromItsWindow) {
  Shape shape = shape_of(4, [](int64_t lane) { return 4 * lane + 4; });
  measure_sectors(shape);
  EXPECT_EQ(shape.actual, 5);
  EXPECT_EQ(shape.ideal, 4);
  EXPECT_TRUE(shape.has_no_gaps());
  EXPECT_EQ(shape.strip[0], 0);
  EXPECT_EQ(shape.strip[31], 1);
}

TEST(Sectors, ABroadcastIsIdeal) {
  Shape shape = shape_of(4, [](int64_t) { return 12; });
  measure_sectors(shape);
  EXPECT_EQ(shape.actual, 1);
  EXPECT_EQ(shape.ideal, 1);
  EXPECT_EQ(shape.strip[3], 32);
}

TEST(Wavefronts, WordsConflictByTheStridesCommonFactorWithTheBanks) {
  for (int stride = 1; stride <= 64; ++stride) {
    EXPECT_EQ(wavefronts(shape_of(4, [&](int64_t lane) { return 4 * stride * lane; })), std::gcd(stride, 32))
        << stride;
  }
}

TEST(Wavefronts, LanesOnOneWordShareUnlessTheyAreAtomics) {
  const Shape bytes = shape_of(1, [](int64_t lane) { return lane; });
  EXPECT_EQ(wavefronts(bytes), 1);
  EXPECT_EQ(wavefronts(shape_of(4, [](int64_t) { return 8; }), Banking::serial), 32);
}

TEST(Wavefronts, WideAccessesGoByPartsOfAWarp) {
  EXPECT_EQ(wavefronts(shape_of(8, [](int64_t lane) { return 8 * lane; })), 2);
  EXPECT_EQ(wavefronts(shape_of(8, [](int64_t) { return 0; })), 1);
  EXPECT_EQ(wavefronts(shape_of(16, [](int64_t lane) { return 16 * lane; })), 4);
  EXPECT_EQ(wavefronts(shape_of(16, [](int64_t lane) { return lane / 16 * 64; })), 2);
  EXPECT_EQ(wavefronts(shape_of(16, [](int64_t lane) { return 128 * lane; }, 0xFF), Banking::rows), 8);
}

}  // namespace
}  // namespace warpglass::events
