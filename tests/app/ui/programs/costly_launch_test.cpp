// Finds the costly launch of a long program, and works on it, with the mouse alone.

#include "app/ui/launch_form/launch_form.h"
#include "core/compile/tools.h"
#include "core/program/build.h"
#include "core/report/derived.h"
#include "tests/app/ui/window_fixture.h"
#include "views/plot/plot.h"

namespace warpglass::ui {
namespace {

// Launch 127 does far more than the others, and the report lists only the first hundred and each slowest.
constexpr auto kLongProgram = R"(__global__ void shift(int* rows) { rows[threadIdx.x] = threadIdx.x * 64; }
__global__ void chase(const int* rows, const float* table, float* sums, int rounds) {
  float sum = 0;
  for (int round = 0; round < rounds; ++round) sum += table[rows[threadIdx.x] + round];
  sums[threadIdx.x] = sum;
}
int main() {
  int* rows;
  float *table, *sums;
  cudaMalloc(&rows, 256);
  cudaMalloc(&table, 1 << 16);
  cudaMalloc(&sums, 256);
  for (int step = 0; step < 70; ++step) {
    shift<<<1, 64>>>(rows);
    chase<<<1, 64>>>(rows, table, sums, step == 63 ? 400 : 1);
  }
}
)";

constexpr size_t kRanking = 0;
constexpr size_t kTimeline = 1;

class CostlyLaunch : public Window {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc") || program::runtime_major() == 0)
      GTEST_SKIP() << "the CUDA Toolkit is not installed";
    open(folder.write("long.cu", kLongProgram));
    click("offer_program");
    click("start_program");
    wait();
    ASSERT_TRUE(QTest::qWaitFor([&] { return find<QPushButton>("open_launch")->isVisible(); }, kPatience))
        << error();
  }

  views::ReportPane& views() { return window->bench().results.pane(); }
  const report::Kernel& shown() { return views().shown()->kernels.at(views().selection().kernel); }

  /// Clicks the first place, from the left, whose tooltip starts with this text.
  void click_in_overview(size_t panel, const std::string& text) {
    QApplication::processEvents();
    for (QWidget* child : views().findChildren<QWidget*>()) {
      auto* plot = dynamic_cast<views::Plot*>(child);
      if (plot == nullptr || !plot->isVisible() || plot->figure().name != "launches") continue;
      const QRect area = plot->panel_area(panel);
      for (QPoint at(area.left() + 1, area.top() + area.height() / 4); at.x() < area.right(); at.rx() += 1) {
        if (plot->probe_at(at).text.starts_with(text)) return QTest::mouseClick(plot, Qt::LeftButton, {}, at);
      }
    }
    FAIL() << "the overview does not show " << text;
  }
};

TEST_F(CostlyLaunch, TheOverviewOpensOnItAndEveryLaunchCanBeAnalysed) {
  EXPECT_EQ(shown().launch_number, 127);
  click_in_overview(kTimeline, "Launch 4: shift");
  EXPECT_EQ(shown().launch_number, 4);
  click_in_overview(kRanking, "chase");
  EXPECT_EQ(shown().launch_number, 127);
  EXPECT_FALSE(find<QPushButton>("analyse_launch")->isVisible());

  click_in_overview(kTimeline, "Launch 111: chase");
  ASSERT_TRUE(find<QPushButton>("analyse_launch")->isVisible());
  click("analyse_launch");
  wait();
  EXPECT_TRUE(QTest::qWaitFor([&] { return shown().launch_number == 111U; }, kPatience)) << error();
}

TEST_F(CostlyLaunch, ItOpensOnItsOwnWithItsDataAndSourceAndLeadsBack) {
  const double sectors = shown().counters.at(report::counter::kLoadSectors);
  click("what_if_launch");
  wait();
  ASSERT_FALSE(views().shown()->program) << error();
  EXPECT_EQ(shown().counters.at(report::counter::kLoadSectors), sectors);
  EXPECT_EQ(window->bench().form.file_to_run().source.filename(), "long.cu");
  ASSERT_TRUE(find<QDialog>("what_if")->isVisible());
  find<QDialog>("what_if")->reject();

  click("back_to_program");
  EXPECT_EQ(shown().launch_number, 127);
  EXPECT_TRUE(window->bench().form.runs_program());
  EXPECT_EQ(views().current_figure().value().name, "launches");
}

}  // namespace
}  // namespace warpglass::ui
