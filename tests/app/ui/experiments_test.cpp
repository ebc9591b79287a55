#include <QInputDialog>
#include <QListWidget>

#include "app/ui/experiments/sweep_dialog.h"
#include "core/base/files.h"
#include "core/compile/tools.h"
#include "core/program/build.h"
#include "core/report/json.h"
#include "tests/app/ui/window_fixture.h"
#include "views/source/line_notes.h"

// What-ifs, sweeps and whole programs.
namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class WhatIfs : public Window {
 protected:
  void open_example(const char* name) { open(fs::path(kExamples) / name); }

  void type_what_if(const QString& spec) {
    auto* dialog = find<QInputDialog>("what_if");
    // The window gets the keyboard back from a closed dialog only after a few events.
    ASSERT_TRUE(QTest::qWaitFor([&] {
      if (!dialog->isVisible()) press(Qt::Key_F7);
      return dialog->isVisible();
    }));
    auto* field = dialog->findChild<QLineEdit*>();
    retype(field, spec);
    ASSERT_EQ(dialog->textValue().toStdString(), spec.toStdString());
    QTest::keyClick(field, Qt::Key_Return);
    wait();
  }

  views::Figure comparison() const { return window->bench().results.pane().current_figure().value(); }
  const SharedReport& after() const { return window->bench().results.other_report(); }
};

TEST_F(WhatIfs, OneClickOnAFindingOpensBeforeBesideAfter) {
  open_example("transpose_tiled.toml");
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Estimate: Shared wavefronts"));
  retype(find<QLineEdit>("grid"), "1");  // not predicted, so no part of the what-if
  click_link("Try pad:tile");
  ASSERT_TRUE(after()) << error();
  const report::Kernel& padded = after()->kernels.at(0);
  EXPECT_EQ(padded.grid, window->bench().results.result()->kernels.at(0).grid);
  EXPECT_EQ(padded.counters.at(report::counter::kWavefronts),
            padded.counters.at(report::counter::kIdealWavefronts));
  EXPECT_EQ(comparison().legend.at(0).label, "Before");
  EXPECT_EQ(comparison().legend.at(1).label, "After");
  std::vector<std::string> changes;
  for (const auto& [line, note] : views::ptx_notes(*window->bench().results.pane().subject()).by_line) {
    if (!note.change.text.empty()) changes.push_back(note.change.marked());
  }
  EXPECT_EQ(changes, std::vector<std::string>(4, "−96.9% ✓"))
      << "each load of the unrolled loop, and nothing else";
  press(Qt::Key_1, Qt::ControlModifier);
  EXPECT_EQ(window->shown_report(), after().get()) << "so that \"better\" stands beside the new values";
  EXPECT_THAT(summary().toPlainText().toStdString(),
              AllOf(HasSubstr("· After"), HasSubstr("from Before to After"), HasSubstr("Before: ")));
  EXPECT_FALSE(find<QLabel>("source_notice")->isVisible()) << "the source can still be edited";

  click("predict");
  wait();
  EXPECT_FALSE(after());
  answer_next(QMessageBox::Discard);
  open(folder.write("saved.json", report::to_json(*window->shown_report())));
  click_link("Try pad:tile");
  EXPECT_THAT(error(), HasSubstr("--what-if pad:tile"));
}

TEST_F(WhatIfs, TypedOnesShowTheirFieldsAndGroupsOrTheirRefusal) {
  open_example("traffic.toml");
  window->bench().results.pane().select_launch(1);
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Times a warp parted"));
  type_what_if("sao:agents");
  EXPECT_THAT(error(), AllOf(HasSubstr("sao:agents"), HasSubstr("soa:BUFFER")));
  EXPECT_FALSE(after());
  type_what_if("soa:agents + reorder:agents");
  ASSERT_EQ(error(), "");
  EXPECT_THAT(summary().toPlainText().toStdString(),
              AllOf(HasSubstr("16 to 19"), HasSubstr("16,384"), HasSubstr("No branch diverges")));

  open_example("transpose_tiled.toml");
  type_what_if("reorder:in");
  EXPECT_THAT(error(), HasSubstr("reorder:in"));
  EXPECT_FALSE(after());
}

TEST_F(WhatIfs, AFusedLaunchIsComparedWithTheSumOfItsParts) {
  open_example("maps.toml");
  type_what_if("fuse:scaled");
  ASSERT_EQ(error(), "");
  std::vector<std::string> labels;
  const views::Figure figure = comparison();
  for (const views::Label& label : figure.rows.at(0).panels.at(0).labels) labels.push_back(label.text);
  // 3,125 warps load three times, and twice once fused.
  EXPECT_THAT(labels, ::testing::IsSupersetOf({"9,375", "6,250"}));
}

class Sweeps : public Window {
 protected:
  Sweeps() {
    open(ptx);
    find<QComboBox>("sampling")->setCurrentText("Exact");
    press(Qt::Key_F8);
  }

  void vary(int row, const QString& key, const QString& values) {
    window->findChild<QComboBox*>(QString("sweep_key%1").arg(row))->setEditText(key);
    retype(window->findChild<QLineEdit*>(QString("sweep_values%1").arg(row)), values);
  }

  const SweepDialog& dialog() const { return dynamic_cast<const SweepDialog&>(*find<QDialog>("sweep")); }
  const views::Panel& panel() const { return dialog().figure().rows.at(0).panels.at(0); }

  std::vector<double> heights() const {
    std::vector<double> all;
    for (const views::Dot& dot : panel().dots) all.push_back(dot.at.y);
    return all;
  }
};

TEST_F(Sweeps, PlotAnyCounterAgainstEitherKeyAndSaveIt) {
  vary(0, "grid", "1..3");
  vary(1, "block", "32,64,2048");
  click("start_sweep");
  wait();
  QTest::keyClick(find<QComboBox>("sweep_counter"), Qt::Key_Home);
  EXPECT_EQ(dialog().figure().title, "Global load requests against grid");
  EXPECT_THAT(heights(), ::testing::ElementsAre(1, 2, 3, 2, 4, 6));
  EXPECT_THAT(dialog().figure().remarks.at(0).text, HasSubstr("grid=1, block=2048"));
  QTest::keyClick(find<QComboBox>("sweep_across"), Qt::Key_Down);
  EXPECT_THAT(heights(), ::testing::ElementsAre(1, 2, 2, 4, 3, 6));

  click("save_sweep");
  answer_dialog(folder.path() / "points");
  const std::string csv = read_file(folder.path() / "points.csv", 1 << 20);
  EXPECT_EQ(std::ranges::count(csv, '\n'), 1 + 9);
  EXPECT_THAT(csv, HasSubstr("4,2,64,completed"));
  click("export_sweep");
  click("export_save");
  answer_dialog(folder.path() / "plot.svg");
  EXPECT_THAT(read_file(folder.path() / "plot.svg", 1 << 24), HasSubstr("against block"));

  vary(0, "gird", "1");
  click("start_sweep");
  wait();
  EXPECT_THAT(dialog().findChild<QLabel*>("problem")->text().toStdString(), HasSubstr("gird"));
  EXPECT_EQ(heights().size(), 6);
}

TEST(SweepFigure, RemarksOnRefusalsAndWarnings) {
  sweep::Results results{.keys = {"block"}, .total_points = 2};
  results.points = {
      {.index = 0,
       .values = {"32"},
       .status = "completed",
       .kernels = {{.counters = {{"findings", 1}}, .warnings = {"doubt"}}}},
      {.index = 1, .values = {"2048"}, .status = "refused", .reason = "k.toml:8: a/b is too large"}};
  const views::Figure figure = sweep_figure({sweep::parse_axis("block=32,2048")}, results, {"findings"}, "k");
  EXPECT_EQ(figure.remarks.at(0).text, "block=2048: k.toml:8: a/b is too large");
  EXPECT_EQ(figure.remarks.at(1).text, "doubt");
}

TEST_F(Sweeps, FillInAsPointsFinishAndKeepThemAfterACancel) {
  vary(0, "grid", "1,2,2000000000x1000");
  click("start_sweep");
  ASSERT_TRUE(QTest::qWaitFor([&] { return panel().boxes.size() == 2; }, kPatience));
  EXPECT_TRUE(window->is_busy());
  click("cancel_sweep");
  EXPECT_FALSE(window->is_busy());
  EXPECT_EQ(find<QLabel>("sweep_state")->text(), "Stopped at 2 of 3");
  EXPECT_THAT(dialog().figure().caption, HasSubstr("2 of 3 points"));
}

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

TEST_F(Window, OffersAProgramThenRunsItListsItsLaunchesAndCancelsIt) {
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
