#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

using SetsFigure = Views;

TEST_F(SetsFigure, SetsNameTheirUsersAndOwnUpToTheMapping) {
  const Figure sets = figure("sets");
  EXPECT_THAT(sets.title, StartsWith("L2"));
  EXPECT_THAT(sets.note, HasSubstr("the model's"));
  EXPECT_THAT(
      sets.rows.at(0).panels.at(0).probe({150, 1021}).text,
      AllOf(StartsWith("Sets 1,020 to 1,021, model cycles 100 to 199\n1 access"), HasSubstr("k.cu:7")));
  EXPECT_THAT(labels_of(figure("sets", {{"level", "l1"}, {"metric", "misses"}})), HasSubstr("no L1 misses"));
}

}  // namespace
}  // namespace warpglass::views
