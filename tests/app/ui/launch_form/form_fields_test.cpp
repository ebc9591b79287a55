#include "app/ui/launch_form/launch_form.h"
#include "tests/app/spin_lock.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using FormFields = Window;

TEST_F(FormFields, ALaunchFileKeepsTheEditsOfEachLaunch) {
  const std::string launch = "[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = ['auto']\n";
  open(folder.write("two.toml", "source = 'k.ptx'\n" + launch + launch));
  EXPECT_EQ(loads(), 2) << error();
  retype(find<QLineEdit>("grid"), "5");
  QTest::keyClick(find<QComboBox>("launch"), Qt::Key_Down);
  QTest::keyClicks(find<QComboBox>("device"), "t4");
  predict_with("grid", "7");
  ASSERT_EQ(loads(), 5) << error();
  EXPECT_EQ(window->shown_report()->kernels.at(1).grid[0], 7);
  EXPECT_EQ(window->shown_report()->device.name, "t4");
}

TEST_F(FormFields, TheSchedulingBoxFollowsTheFileAndDecidesAHang) {
  folder.write("spin.ptx", testing::kSpinLockPtx);
  open(folder.write("spin.toml", std::string(testing::kSpinLockLaunch) + "[set]\nscheduling = 'lockstep'\n"));
  EXPECT_EQ(find<QComboBox>("scheduling")->currentText(), "Lock-step");
  predict_with("seed", "9");
  ASSERT_EQ(error(), "");
  ASSERT_TRUE(window->shown_report()->kernels.at(0).hang);
  EXPECT_EQ(window->shown_report()->kernels.at(0).hang->seed, 9);

  QTest::keyClick(find<QComboBox>("scheduling"), Qt::Key_Up);
  predict_with("seeds", "2");
  EXPECT_EQ(window->shown_report()->kernels.at(0).status, report::Status::completed);
  predict_with("seeds", "0");
  EXPECT_THAT(error(), HasSubstr("Seed count"));
}

TEST_F(FormFields, TheSamplingBoxChoosesTheSample) {
  open(ptx);
  const LaunchForm& form = window->bench().form;
  EXPECT_EQ(form.options().sample, std::nullopt);
  QTest::keyClick(find<QComboBox>("sampling"), Qt::Key_Down);
  EXPECT_EQ(form.options().sample, 1);
  QTest::keyClick(find<QComboBox>("sampling"), Qt::Key_Down);
  retype(find<QLineEdit>("fraction"), "25 %");
  EXPECT_EQ(form.options().sample, 0.25);
  predict_with("fraction", "25");
  EXPECT_THAT(error(), HasSubstr("up to 1"));
}

}  // namespace
}  // namespace warpglass::ui
