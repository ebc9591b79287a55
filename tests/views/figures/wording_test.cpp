#include "views/figures/wording.h"

#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::ElementsAre;

TEST(FigureWording, ReplacesEachLabelOnceAndLeavesTheCaption) {
  const Panel map{.title = "a", .x = {.label = "Time"}};
  const Panel totals{.x = {.label = "Count"}};
  const Figure plain{
      .title = "Old", .caption = "a", .legend = {{"a"}, {"b"}}, .rows = {{0, {map, totals, map}}}};
  EXPECT_THAT(editable_labels(plain), ElementsAre("Time", "Count", "a", "b"));
  const Figure own = reworded(plain, {.title = "New", .x_label = "t", .labels = {{"a", "b"}, {"b", "c"}}});
  EXPECT_THAT(editable_labels(own), ElementsAre("t", "Count", "b", "c"));
  EXPECT_EQ(own.title, "New");
  EXPECT_EQ(own.caption, "a");
}

}  // namespace
}  // namespace warpglass::views
