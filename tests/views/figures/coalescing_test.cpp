#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::HasSubstr;

using CoalescingFigure = Views;

TEST_F(CoalescingFigure, CoalescingDrawsTheWorstLineUnlessAnotherIsChosen) {
  EXPECT_THAT(labels_of(figure("coalescing")), HasSubstr("31 sectors of 32 bytes"));
  EXPECT_THAT(labels_of(figure("coalescing", {}, 1)), HasSubstr("the busiest serves 2 distinct words"));
}

}  // namespace
}  // namespace warpglass::views
