#include <QListWidget>

#include "core/compile/tools.h"
#include "core/program/build.h"
#include "tests/app/ui/window_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr auto kProgram = R"(#include <cstdio>
#include <cstdlib>
#include <unistd.h>
__global__ void fill(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = VALUE; }
int main(int argc, char** argv) {
  int* data;
  int last = 0;
  cudaMalloc(&data, 4096);
  for (int blocks = 1; blocks <= 3; ++blocks) fill<<<blocks, 32>>>(data);
  cudaMemcpy(&last, data + 95, 4, cudaMemcpyDeviceToHost);
  printf("%s <b>%d</b>\n", argv[1], last);
  if (argc < 3) pause();
  return atoi(argv[2]);
}
)";

using ProgramRuns = Window;

TEST_F(ProgramRuns, OffersAProgramThenRunsItListsItsLaunchesAndCancelsIt) {
  if (!compile::find_tool("nvcc") || program::runtime_major() == 0)
    GTEST_SKIP() << "the CUDA Toolkit is not installed";
  const auto output = [&] { return find<QPlainTextEdit>("program_output")->toPlainText().toStdString(); };
  const auto state = [&] { return find<QLabel>("program_state")->text().toStdString(); };
  const auto run = [&](const QString& arguments) {
    retype(find<QLineEdit>("program_arguments"), arguments);
    click("start_program");
  };
  open(folder.write("my main.cu", kProgram));
  ASSERT_TRUE(find<QPushButton>("offer_program")->isVisible());
  click("offer_program");
  run("a 0");
  wait();
  EXPECT_THAT(error(), HasSubstr("VALUE"));

  press(Qt::Key_R, Qt::ControlModifier);
  retype(find<QLineEdit>("program_flags"), "-DVALUE=7");
  run("\"two words\" 3");
  wait();
  EXPECT_EQ(output(), "two words <b>7</b>\n") << error();
  EXPECT_THAT(state(), HasSubstr("status 3"));
  auto* launches = find<QListWidget>("program_launches");
  ASSERT_EQ(launches->count(), 3);
  QTest::mouseClick(launches->viewport(), Qt::LeftButton, {},
                    launches->visualItemRect(launches->item(2)).center());
  EXPECT_EQ(window->shown_report()->kernels.at(window->bench().results.pane().selection().kernel).grid[0], 3);

  press(Qt::Key_R, Qt::ControlModifier);
  run("waits");
  ASSERT_TRUE(
      QTest::qWaitFor([&] { return output() == "waits <b>7</b>\n" && launches->count() == 3; }, kPatience));
  EXPECT_THAT(state(), Not(HasSubstr("status")));
  click("cancel_program");
  ASSERT_TRUE(QTest::qWaitFor([&] { return window->shown_report()->program.has_value(); }, kPatience));
  EXPECT_THAT(state(), HasSubstr("Stopped"));
  EXPECT_EQ(window->shown_report()->kernels.size(), 3);

  open(ptx);
  EXPECT_FALSE(find<QPushButton>("offer_program")->isVisible());
  EXPECT_FALSE(launches->isVisible());
}

}  // namespace
}  // namespace warpglass::ui
