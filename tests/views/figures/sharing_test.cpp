#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::ElementsAre;

using SharingFigure = Views;

TEST_F(SharingFigure, TheSharingMatrixIsSymmetricAndNamesItsBlocks) {
  const Figure sharing = figure("sharing");
  const Panel& blocks = sharing.rows.at(1).panels.at(0);
  EXPECT_THAT(blocks.map.shares, ElementsAre(0, 0, 1, 0, 0, 0, 1, 0, 0));
  EXPECT_EQ(blocks.probe({2.5, 0.5}).text, "Blocks 0 and 7 both touch 12 sectors");
}

}  // namespace
}  // namespace warpglass::views
