#include <thread>

#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using Predictions = Window;

TEST_F(Predictions, ASourcePredictsAsPrefilledAndAsEdited) {
  open(ptx);
  EXPECT_EQ(window->shown_report(), nullptr);
  EXPECT_EQ(find<QLineEdit>("argument0")->text(), "auto");
  click("predict");
  wait();
  EXPECT_EQ(loads(), 256 * 8) << error();
  predict_with("grid", "3");
  EXPECT_EQ(loads(), 3 * 8) << error();
}

TEST_F(Predictions, BadInputShowsItsMessageAndKeepsTheResult) {
  open(ptx);
  predict_with("grid", "1");
  predict_with("grid", "many");
  EXPECT_THAT(error(), HasSubstr("many"));
  predict_with("grid", "1");
  EXPECT_EQ(error(), "");

  retype(find<QComboBox>("kernel"), "absent");
  click("predict");
  wait();
  EXPECT_THAT(error(), AllOf(HasSubstr("absent"), HasSubstr("gather")));
  for (const char* name : {"bad.json", "bad.toml"}) {
    open(folder.write(name, "{ ?"));
    EXPECT_THAT(error(), HasSubstr(name));
  }
  open(folder.path() / "missing.cu");
  EXPECT_THAT(error(), HasSubstr("missing.cu"));
  EXPECT_EQ(loads(), 8);
}

TEST_F(Predictions, CancelKeepsThePreviousResult) {
  open(ptx);
  predict_with("grid", "1");
  start_long_run();
  click("cancel");
  EXPECT_FALSE(window->is_busy());
  EXPECT_EQ(loads(), 8);
  EXPECT_EQ(error(), "");
}

TEST_F(Predictions, ANewerRequestWinsAndClosingEndsARun) {
  open(ptx);
  start_long_run();
  predict_with("grid", "2");
  EXPECT_EQ(loads(), 16) << error();
  start_long_run();
  EXPECT_TRUE(window->close());
  window.reset();
}

TEST_F(Predictions, AnEstimateIsLabelledAndGoesWithItsRun) {
  open(ptx);
  predict_with("grid", "1");
  Workbench& bench = window->bench();
  bench.start(JobSlot::result, {"Waiting"}, [&bench](TaskContext& context) -> Outcome {
    context.post([&bench] {
      bench.results.set_estimate(std::make_shared<const report::Report>(report::sample_report()));
    });
    while (!context.stop.stop_requested()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return {};
  });
  ASSERT_TRUE(QTest::qWaitFor([&] { return find<QLabel>("estimate")->isVisible(); }, kPatience));
  EXPECT_EQ(loads(), 2);
  click("cancel");
  EXPECT_FALSE(find<QLabel>("estimate")->isVisible());
  EXPECT_EQ(loads(), 8);
}

}  // namespace
}  // namespace warpglass::ui
