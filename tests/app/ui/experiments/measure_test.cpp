#include "core/measure/client/measure.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using Measurements = Window;

TEST_F(Measurements, AFailedMeasurementSaysWhyAndThePredictionStays) {
  open(ptx);
  predict_with("grid", "1");
  click("measure");
  const bool has_gpu = !measure::local_obstacle();
  EXPECT_EQ(find<QPushButton>("start_measuring")->isEnabled(), has_gpu);
  EXPECT_EQ(find<QPushButton>("measure")->text().contains("no GPU"), !has_gpu);
  retype(find<QLineEdit>("via"), (folder.path() / "no-such-prefix").c_str());
  click("start_measuring");
  wait();
  EXPECT_THAT(error(), HasSubstr("no-such-prefix"));
  EXPECT_EQ(loads(), 8);
  EXPECT_EQ(window->bench().results.other_report(), nullptr);
}

TEST_F(Measurements, CancelEndsAMeasurementThatWaitsInAQueue) {
  open(ptx);
  const fs::path started = folder.path() / "started";
  const fs::path queue = folder.write("queue.sh", "touch '" + started.string() + "'\nexec sleep 600\n");
  click("measure");
  retype(find<QLineEdit>("via"), ("sh " + queue.string()).c_str());
  click("start_measuring");
  ASSERT_TRUE(QTest::qWaitFor([&] { return fs::exists(started) && window->shown_report(); }, kPatience))
      << error();
  EXPECT_TRUE(window->is_busy());
  click("cancel");
  EXPECT_FALSE(window->is_busy());
  EXPECT_EQ(error(), "");
}

}  // namespace
}  // namespace warpglass::ui
