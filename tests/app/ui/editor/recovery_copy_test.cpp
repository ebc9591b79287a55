#include "tests/app/ui/editor/editor_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using CrashRecovery = EditorWindow;

TEST_F(CrashRecovery, OffersEditsThatACrashLeft) {
  open_stride();
  type_over("128", "4");
  ASSERT_TRUE(soon([&] { return !recovery_copies().empty(); }));
  EXPECT_EQ(contents_of(recovery_copies()[0]), with_stride("4")) << "it is there without any closing";
  start_window();
  open(launch);
  EXPECT_THAT(label("source_notice"), HasSubstr("never saved"));
  start_window();  // an offer that was not answered is made again
  open_stride();
  click_text("Recover");
  EXPECT_TRUE(soon([&] { return sectors() == 4; }));
  EXPECT_EQ(contents_of(stride), kStridePtx);
  save();
  EXPECT_TRUE(recovery_copies().empty());
}

}  // namespace
}  // namespace warpglass::ui
