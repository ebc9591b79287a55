#include <QMimeData>
#include <QProcess>
#include <QTabWidget>
#include <QToolButton>
#include <future>

#include "app/ui/launch_form/launch_form.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/device/device_file.h"
#include "core/measure/client/measure.h"
#include "core/report/document/readable.h"
#include "core/report/json.h"
#include "tests/app/spin_lock.h"
#include "tests/app/ui/window_fixture.h"
#include "tests/core/report/sample_report.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr auto kProfile =
    "Kernel Name;Metric Name;Metric Unit;Metric "
    "Value\ngather;l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum;;9\n";

TEST_F(Window, PredictsAnExampleFromItsButtonAndFitsASmallScreen) {
  click("example_saxpy");
  wait();
  ASSERT_GT(loads(), 0) << error();
  auto* tabs = window->findChild<QTabWidget*>();
  for (int i = 0; i < tabs->count(); ++i) {
    QTest::keyClick(tabs, Qt::Key_Tab, Qt::ControlModifier);
    QApplication::processEvents();
    EXPECT_EQ(window->size(), QSize(1280, 720)) << "tab " << tabs->currentIndex();
  }
}

TEST_F(Window, ASourcePredictsAsPrefilledAndAsEdited) {
  open(ptx);
  EXPECT_EQ(window->shown_report(), nullptr);
  EXPECT_EQ(find<QLineEdit>("argument0")->text(), "auto");
  click("predict");
  wait();
  EXPECT_EQ(loads(), 256 * 8) << error();
  predict_with("grid", "3");
  EXPECT_EQ(loads(), 3 * 8) << error();
}

TEST_F(Window, AnotherKernelGetsItsOwnLaunch) {
  open(ptx);
  QTest::keyClick(find<QComboBox>("kernel"), Qt::Key_Down);
  EXPECT_EQ(find<QLineEdit>("block")->text(), "16,16");
  EXPECT_EQ(find<QLineEdit>("argument0")->text(), "256");
  EXPECT_EQ(find<QLineEdit>("argument1")->text(), "1.0");
}

TEST_F(Window, WhatWasTypedOutlastsTheWheelAndAVisitToAnotherKernel) {
  open(ptx);
  retype(find<QLineEdit>("grid"), "7");
  auto* kernel = find<QComboBox>("kernel");
  QWheelEvent wheel({5, 5}, {}, {}, {0, -120}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(kernel, &wheel);
  EXPECT_EQ(kernel->currentText(), "gather");
  QTest::keyClick(kernel, Qt::Key_Down);
  EXPECT_NE(find<QLineEdit>("grid")->text(), "7");
  QTest::keyClick(kernel, Qt::Key_Up);
  EXPECT_EQ(find<QLineEdit>("grid")->text(), "7");
}

TEST_F(Window, ALaunchFileKeepsTheEditsOfEachLaunch) {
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

TEST_F(Window, BadInputShowsItsMessageAndKeepsTheResult) {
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

TEST_F(Window, CancelKeepsThePreviousResult) {
  open(ptx);
  predict_with("grid", "1");
  start_long_run();
  click("cancel");
  EXPECT_FALSE(window->is_busy());
  EXPECT_EQ(loads(), 8);
  EXPECT_EQ(error(), "");
}

TEST_F(Window, ANewerRequestOvertakesAndClosingEndsARun) {
  open(ptx);
  start_long_run();
  predict_with("grid", "2");
  EXPECT_EQ(loads(), 16) << error();
  start_long_run();
  EXPECT_TRUE(window->close());
  window.reset();
}

TEST_F(Window, OpensADroppedReportThenSavesAndExportsIt) {
  const std::string json = report::to_json(report::sample_report());
  QMimeData dropped;
  dropped.setUrls({QUrl::fromLocalFile(folder.write("in.json", json).c_str())});
  QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QDropEvent drop({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QApplication::sendEvent(window.get(), &enter);
  QApplication::sendEvent(window.get(), &drop);
  QApplication::processEvents();
  wait();

  answer_dialog(Qt::Key_S, folder.path() / "out");
  EXPECT_EQ(read_file(folder.path() / "out.json", 1 << 20), json);
  QTest::keyClick(window->findChild<QTabWidget*>(), Qt::Key_Backtab, Qt::ControlModifier | Qt::ShiftModifier);
  press(Qt::Key_E, Qt::ControlModifier);
  click("export_save");
  answer_dialog(folder.path() / "last.svg");
  EXPECT_THAT(read_file(folder.path() / "last.svg", 1 << 24), HasSubstr("NVIDIA A100"));
}

TEST_F(Window, TheSchedulingBoxFollowsTheFileAndDecidesAHang) {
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

TEST_F(Window, LeadsFromAHangToItsLockAndItsLineAndShowsTheCure) {
  press(Qt::Key_O, Qt::ControlModifier);
  answer_dialog(fs::path(kExamples) / "bank.toml");
  QTest::keyClick(find<QComboBox>("scheduling"), Qt::Key_End);
  click("predict");
  wait();
  const views::ReportPane& pane = window->bench().results.pane();
  ASSERT_EQ(pane.subject()->kernel().name, "transfer_naive") << "the launch that hangs comes up by itself";
  EXPECT_THAT(summary().toPlainText().toStdString(), AllOf(HasSubstr("Deadlock"), HasSubstr("To change")));

  const report::Wait& first = pane.subject()->kernel().hang->waits.at(0);
  click_link(views::qt_text(report::readable_location(first.file, first.line)));
  ASSERT_TRUE(pane.selection().line && pane.selection().lock);
  EXPECT_THAT(pane.subject()->kernel().lines.at(*pane.selection().line).text, HasSubstr("atomicCAS"));
  EXPECT_EQ(find<QComboBox>("source_file")->currentText(), "spin_locks.cuh");
  click_tab("Locks");
  EXPECT_FALSE(pane.current_figure()->rows.at(0).panels.at(0).highlights.empty());

  press(Qt::Key_B, Qt::ControlModifier);
  QTest::keyClick(find<QComboBox>("scheduling"), Qt::Key_Up);
  press(Qt::Key_F5);
  wait();
  EXPECT_THAT(summary().toPlainText().toStdString(), HasSubstr("Baseline: deadlock. Here: completed."));
}

TEST_F(Window, SavingCutsLockSpansAndSaysSo) {
  report::Report report = report::sample_report();
  report.kernels[0].locks = {{report::Lock{.spans = std::vector<report::LockSpan>(12'005)}}};
  open(folder.write("long.json", report::to_json(report)));
  answer_dialog(Qt::Key_S, folder.path() / "out");
  EXPECT_EQ(report::read_report(folder.path() / "out.json").kernels.at(0).locks->at(0).spans_cut, 5);
  EXPECT_THAT(window->statusBar()->currentMessage().toStdString(), HasSubstr("lock spans"));
}

TEST_F(Window, ImportsAProfileBesideThePredictionAndAsksAboutAnAmbiguousNumber) {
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

TEST_F(Window, ABaselineStaysBesideLaterResultsUntilItIsRemoved) {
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

TEST_F(Window, AnEstimateIsLabelledAndGoesWithItsRun) {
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

TEST_F(Window, TheWorkBoxChoosesTheSample) {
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

TEST_F(Window, TheDeviceEditorChecksSavesAndUsesADevice) {
  open(ptx);
  QTest::mouseClick(find<QToolButton>("edit_device"), Qt::LeftButton);
  EXPECT_EQ(find<QComboBox>("sm_count:origin")->currentText(), "documented");
  retype(find<QLineEdit>("sm_count"), "0");
  EXPECT_FALSE(find<QPushButton>("save_device")->isEnabled());
  EXPECT_TRUE(std::ranges::any_of(window->findChildren<QLabel*>("problem"), [](const QLabel* label) {
    return label->isVisible() && label->text().startsWith("sm_count must be");
  }));
  retype(find<QLineEdit>("sm_count"), "3");
  retype(find<QLineEdit>("device_title"), "My \"GPU\" \\");
  folder.write("mine.toml", "# my notes");
  click("save_device");
  answer_dialog(folder.path() / "mine");
  ASSERT_EQ(error(), "");
  EXPECT_EQ(read_file(folder.path() / "mine.toml.bak", 100), "# my notes");
  EXPECT_EQ(window->shown_report()->device.title, "My \"GPU\" \\");

  device::Device wanted = device::load_device("a100");
  wanted.figures["sm_count"] = "3";
  wanted.origins["sm_count"] = "assumed";
  const device::Device saved = device::load_device(folder.path() / "mine.toml");
  EXPECT_EQ(saved.figures, wanted.figures);
  EXPECT_EQ(saved.origins, wanted.origins);
}

TEST_F(Window, AFailedMeasurementSaysWhyAndThePredictionStays) {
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

TEST_F(Window, CancelEndsAMeasurementThatWaitsInAQueue) {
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

TEST(Worker, DeliversWhatAFailingTaskPostedBeforeItsError) {
  std::vector<std::string> delivered;
  Worker worker([&](const std::string& message) { delivered.push_back(message); });
  worker.start([&](TaskContext& context) -> Outcome {
    context.post([&] { delivered.emplace_back("first launch"); });
    throw std::runtime_error("second launch");
  });
  while (!worker.is_idle()) worker.poll();
  EXPECT_THAT(delivered, ::testing::ElementsAre("first launch", "second launch"));
}

TEST(Worker, DropsTheOutcomeOfATaskThatFinishesAfterItWasOvertaken) {
  std::vector<std::string> delivered;
  std::promise<void> release;
  Worker worker([&](const std::string& message) { delivered.push_back(message); });
  worker.start([&](TaskContext&) {
    release.get_future().wait();
    return [&] { delivered.emplace_back("stale"); };
  });
  worker.start([](TaskContext&) -> Outcome { throw std::runtime_error("newest"); });
  while (worker.is_busy()) worker.poll();
  release.set_value();
  while (!worker.is_idle()) worker.poll();
  EXPECT_THAT(delivered, ::testing::ElementsAre("newest"));
}

/// The status of the program run with no display, then all that it printed.
std::string run_program(const fs::path& folder, const QString& words) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) environment.remove(name);
  QProcess program;
  program.setProcessEnvironment(environment);
  program.setProcessChannelMode(QProcess::MergedChannels);
  program.setWorkingDirectory(folder.c_str());
  program.start(WARPGLASS_UI, words.split(' '));
  program.waitForFinished(kPatience);
  return std::to_string(program.exitCode()) + ' ' + program.readAll().toStdString();
}

TEST_F(Window, TheProgramNeedsNoDisplayToExportOrToRefuse) {
  folder.write(
      "k.toml",
      "source = 'k.ptx'\n[[launch]]\nkernel = 'gather'\ngrid = [2]\nblock = [32]\nargs = ['auto']\n");
  EXPECT_EQ(run_program(folder.path(), "k.toml --export sets=a.svg --level l1"), "0 ");
  EXPECT_THAT(read_file(folder.path() / "a.svg", 1 << 24), HasSubstr("L1 heatmap"));
  folder.write("p.csv", kProfile);
  EXPECT_EQ(run_program(folder.path(), "k.toml --against p.csv --export compare=c.svg"), "0 ");
  EXPECT_THAT(read_file(folder.path() / "c.svg", 1 << 24), HasSubstr("+350%"));

  for (const auto& [words, start, cause] : std::vector<std::array<const char*, 3>>{
           {"--help", "0 ", "VIEW=PATH"},
           {"--version", "0 ", "warpglass-ui"},
           {"k.toml", "3 ", "no display"},
           {"k.toml --export reuse=b.png --export sets=absent/b.png", "2 ", "absent/b.png"},
           {"k.toml --export heat=b.png", "2 ", "reuse, sets"},
           {"k.toml --export sets=b.gif", "2 ", ".svg"},
           {"k.toml --export sets=b.png --level l3", "2 ", "l3"},
           {"k.toml --export sets=b.png --launch 2", "2 ", "no launch 2"},
           {"k.toml --export compare=b.png", "2 ", "--against"},
           {"k.ptx --export sets=b.png", "2 ", "launch file"}}) {
    EXPECT_THAT(run_program(folder.path(), words), AllOf(StartsWith(start), HasSubstr(cause))) << words;
  }
  EXPECT_FALSE(fs::exists(folder.path() / "b.png"));

  const std::string help = run_program(folder.path(), "--help");
  for (const std::string& option :
       split(trimmed(read_file(WARPGLASS_SOURCE_DIR "/tests/formats/1/window_options.txt", 1 << 12)), ' '))
    EXPECT_THAT(help, HasSubstr(" " + option + " "));
}

}  // namespace
}  // namespace warpglass::ui
