#include "views/figures/arrays/dots.h"

#include <gmock/gmock.h>

#include "views/figures/arrays/close_up.h"

namespace warpglass::views {
namespace {

using ::testing::ElementsAre;

TEST(Dots, ShowTheHighestOfTheCellsInEach) {
  Dots dots({{0, 8}, {0, 1}, 2, 1}, {});
  dots.draw({{0, 8}, {0, 1}, {1, 1}, 8, {0, 9, 0, 0, 0, 0, 0, 3}});
  EXPECT_THAT(dots.take().dots, ElementsAre(9, 3));
}

TEST(Dots, WrapARunOfBytesRoundItsRows) {
  Dots dots({{0, 3}, {0, 4}, 3, 4}, {});
  dots.raise_bytes({.bytes = 48, .element_bytes = 4, .columns = 3}, 8, 26, 1);
  EXPECT_THAT(dots.take().dots, ElementsAre(0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0));
}

TEST(Dots, MarkLinesWhereTheyStartInAPaddedRow) {
  constexpr int kPixels = 8;
  Dots dots({{0, 33}, {0, 2}, 33 * kPixels, 2 * kPixels}, {});
  dots.draw_edges({.bytes = 264, .element_bytes = 4, .columns = 33});
  const Raster raster = dots.take();
  const auto edge_at = [&](int row, int column) {
    return raster.dots.at((row * kPixels + 3) * raster.width + column * kPixels);
  };
  EXPECT_EQ(edge_at(0, 32), shade::kLineEdge);
  EXPECT_EQ(edge_at(1, 31), shade::kLineEdge);
  EXPECT_EQ(edge_at(1, 7), shade::kSectorEdge);
  EXPECT_EQ(edge_at(1, 8), shade::kElementEdge);
}

TEST(ArrayCells, AreCutByTheEdgesAndTheShortLastRow) {
  const report::ArrayShape shape{.bytes = 23, .columns = 5};
  EXPECT_EQ(elements_in(shape, {0, 0, 2, 2}), 4U);
  EXPECT_EQ(elements_in(shape, {2, 4, 4, 2}), 2U);
  EXPECT_EQ(elements_in(shape, {2, 2, 4, 2}), 5U);
  EXPECT_EQ(elements_in(shape, {4, 3, 1, 2}), 0U);
}

TEST(CloseUps, AreAskedForOnlyWhereTheWholeMapIsTooCoarse) {
  const report::ArrayShape shape{.bytes = 1 << 28, .columns = 1 << 14};
  const report::ElementGrid whole = report::grid_of(shape, {0, 0, 1 << 14, 1 << 14}, 1 << 20);
  EXPECT_FALSE(close_up_for(whole, {0, 8000}, {0, 8000}, {}));
  const auto near_corner = close_up_for(whole, {16'364, 16'384}, {0, 20}, {});
  EXPECT_EQ(near_corner, (report::Region{0, 16'256, 128, 128}));
  EXPECT_EQ(close_up_for(whole, {16'300, 16'320}, {50, 70}, near_corner), near_corner);
  EXPECT_NE(close_up_for(whole, {16'200, 16'220}, {50, 70}, near_corner), near_corner);
}

}  // namespace
}  // namespace warpglass::views
