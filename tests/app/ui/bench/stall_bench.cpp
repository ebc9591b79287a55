#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QElapsedTimer>
#include <QSettings>
#include <QTemporaryDir>
#include <QTimer>
#include <array>

#include "app/ui/shell/main_window.h"
#include "core/base/files.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

/// Twenty launches of a kernel with a strided load on each of its 2,000 source lines, and 10,000 lines of
/// PTX.
std::filesystem::path write_long_kernel(const std::filesystem::path& folder) {
  std::string source;
  std::string ptx = R"(.version 8.0
.target sm_80
.address_size 64
.file 1 "long.cu"
.visible .entry sum_rows(.param .u64 in) {
.reg .b32 %r<4>; .reg .b64 %rd<3>;
ld.param.u64 %rd0, [in]; mov.u32 %r0, %tid.x; mov.u32 %r3, 0;
)";
  for (int line = 1; line <= 2000; ++line) {
    source += fmt::format("sum += in[{} * threadIdx.x + {}];\n", line % 37, line);
    ptx += fmt::format(
        ".loc 1 {1} 1\nmad.lo.u32 %r1, %r0, {0}, {1};\nmad.wide.u32 %rd1, %r1, 4, %rd0;\n"
        "ld.global.u32 %r2, [%rd1];\nadd.u32 %r3, %r3, %r2;\n",
        line % 37, line);
  }
  std::string launches = "source = 'long.ptx'\n[buffers]\nin = 'u32:65536'\n";
  for (int launch = 0; launch < 20; ++launch)
    launches += "[[launch]]\ngrid = [16]\nblock = [64]\nregisters = 32\nargs = ['in']\n";
  write_file(folder / "long.cu", source);
  write_file(folder / "long.ptx", ptx + "ret;\n}\n");
  write_file(folder / "long.toml", launches);
  return folder / "long.toml";
}

/// The longest that the event loop waits, from `act` until its jobs have ended and the window is painted.
double longest_stall_ms(const MainWindow& window, const std::function<void()>& act) {
  constexpr int kQuietTicks = 50;
  QEventLoop loop;
  QElapsedTimer since_tick;
  qint64 longest = 0;
  int quiet_ticks = 0;
  QTimer ticks;
  QObject::connect(&ticks, &QTimer::timeout, &loop, [&] {
    longest = std::max(longest, since_tick.restart());
    quiet_ticks = window.is_busy() ? 0 : quiet_ticks + 1;
    if (quiet_ticks == kQuietTicks) loop.quit();
  });
  since_tick.start();
  act();
  ticks.start(1);
  loop.exec();
  return static_cast<double>(longest);
}

/// Target: no action holds the window for over 100 ms. Each counter is an action, in milliseconds.
void window_stalls(benchmark::State& state) {
  const QTemporaryDir folder;
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("XDG_DATA_HOME", folder.path().toLocal8Bit());
  QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder.path());
  std::string name = "bench";
  std::array<char*, 2> argv = {name.data(), nullptr};
  int argc = 1;
  const QApplication application(argc, argv.data());
  set_up_application();
  MainWindow window;
  window.showNormal();
  window.resize(1280, 720);
  longest_stall_ms(window, [] {});

  const auto time = [&](const std::string& label, const std::function<void()>& act) {
    benchmark::Counter& counter = state.counters[label];
    counter.value = std::max(counter.value, longest_stall_ms(window, act));
  };
  const auto time_entry = [&](const char* label, const QString& entry) {
    for (QAction* action : window.findChildren<QAction*>()) {
      if (action->text().remove('&').startsWith(entry)) return time(label, [action] { action->trigger(); });
    }
    state.SkipWithError("a menu entry is missing");
  };
  views::ReportPane& pane = window.bench().results.pane();
  const std::filesystem::path launches = write_long_kernel(folder.path().toStdString());
  for ([[maybe_unused]] auto iteration : state) {
    time("open", [&] { window.open(launches); });
    if (window.shown_report() == nullptr) return state.SkipWithError("there is no result");
    time_entry("baseline", "Keep as baseline");
    time_entry("predict", "Predict");
    for (const views::ListedView& listed : pane.views()) {
      const std::string label = listed.label.toStdString();
      time(label, [&] { pane.show_view(listed.name); });
      time_entry(label.c_str(), "Next line by wasted bytes");
      time_entry(label.c_str(), "Next launch");
      if (!pane.shows_figure()) continue;
      time_entry("export", "Export figure…");
      if (QWidget* dialog = QApplication::activeModalWidget()) dialog->close();
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    pane.show_view("summary");
    pane.select_launch(0);
    time("split", [&] { pane.set_split(views::Split::side_by_side, "coalescing"); });
    time_entry("split", "Next line by wasted bytes");
    for (size_t step = 0; step < pane.subject()->kernel().lines.size(); step += 250)
      time("cursor", [&] { pane.pick({.cursor = views::Cursor{step, 0, step}}, views::Gesture::step); });
    time_entry("source", "Show PTX");
    time_entry("source", "Wrap long lines");
    time_entry("theme", "Dark");
  }
}
BENCHMARK(window_stalls)->Unit(benchmark::kSecond)->UseRealTime()->Iterations(1);

}  // namespace
}  // namespace warpglass::ui
