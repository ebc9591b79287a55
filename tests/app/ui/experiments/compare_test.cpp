#include "core/report/derived.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

using Comparisons = Window;

TEST_F(Comparisons, ImportsAProfileForComparisonAndAsksAboutAnAmbiguousNumber) {
  open(ptx);
  predict_with("grid", "1");
  answer_dialog(Qt::Key_I,
                folder.write("p.csv", std::string(kProfile) + "gather;dram__bytes_read.sum;Kbyte;1.500\n"));
  click("comma");
  wait();
  EXPECT_EQ(loads(), 8);
  EXPECT_THAT(window->bench().results.pane().current_figure()->caption, HasSubstr("Imported: gather"));
  click("swap");
  EXPECT_EQ(window->shown_report()->kernels.at(0).counters.at(report::counter::kDramRead), 1'500'000);
  click("stop_comparing");
  EXPECT_EQ(loads(), 8);

  answer_dialog(Qt::Key_I, folder.write("log.txt", "==ERROR== ERR_NVGPUCTRPERM"));
  EXPECT_THAT(error(), HasSubstr("permission"));
  EXPECT_EQ(loads(), 8);
}

TEST_F(Comparisons, TheResultIsPredictedAgainAtAProfilesClocks) {
  open(ptx);
  predict_with("grid", "1");
  answer_dialog(Qt::Key_I, folder.write("p.csv", std::string(kProfile) + "gather;SM Frequency;Mhz;765\n"));
  wait();
  const report::Report& result = *window->bench().results.result();
  EXPECT_THAT(result.device.settings, ::testing::ElementsAre(::testing::Pair("sm_clock_mhz", "765")));
  EXPECT_THAT(result.notes, ::testing::Contains(HasSubstr("as measured")));
}

TEST_F(Comparisons, ABaselineIsComparedWithLaterResultsUntilItIsRemoved) {
  open(ptx);
  predict_with("grid", "1");
  QTest::keyClick(window.get(), Qt::Key_B, Qt::ControlModifier);
  predict_with("grid", "2");
  EXPECT_EQ(window->bench().results.other_report()->kernels.at(0).grid[0], 1);
  open(folder.write("p.csv", kProfile));
  EXPECT_EQ(loads(), 9);
  ASSERT_NE(window->bench().results.other_report(), nullptr);
  click("stop_comparing");
  EXPECT_EQ(window->bench().results.other_report(), nullptr);
}

}  // namespace
}  // namespace warpglass::ui
