#include <benchmark/benchmark.h>

#include <QApplication>
#include <QImage>
#include <array>
#include <random>

#include "views/figures/catalogue.h"
#include "views/plot/page.h"

namespace warpglass::views {
namespace {

constexpr std::array<const char*, 3> kRowChoices = {"lock", "warp", "thread"};

/// Made up: 16,384 threads take 64 locks a million times, each after a long wait.
report::Report million_spans() {
  constexpr uint64_t kLocks = 64;
  std::mt19937_64 random(1);
  report::Kernel kernel;
  kernel.grid = {64, 1, 1};
  kernel.block = {256, 1, 1};
  kernel.locks.emplace(kLocks);
  for (report::Lock& lock : *kernel.locks) {
    uint64_t now = 0;
    while (lock.spans.size() < 1'000'000 / kLocks) {
      const uint64_t acquired = now + random() % 400;
      now = acquired + 200 + random() % 800;
      const uint64_t waited = std::min(acquired, random() % 200'000);
      lock.spans.push_back({random() % 16'384, acquired - waited, acquired, now, waited / 400});
    }
  }
  return {.kernels = {std::move(kernel)}};
}

Figure timeline_of(const report::Report& report, benchmark::State& state) {
  state.SetLabel(kRowChoices.at(state.range()));
  return make_figure(figure_kind_named("locks"), {report, {}}, {{"rows", kRowChoices.at(state.range())}});
}

void arrange_million_spans(benchmark::State& state) {
  const report::Report report = million_spans();
  while (state.KeepRunning()) benchmark::DoNotOptimize(timeline_of(report, state));
}
BENCHMARK(arrange_million_spans)->DenseRange(0, 2)->Unit(benchmark::kMillisecond);

/// With every span in view, which is the slowest case.
void redraw_million_spans(benchmark::State& state) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  std::string name = "bench";
  std::array<char*, 2> argv = {name.data(), nullptr};
  int argc = 1;
  const QApplication application(argc, argv.data());
  const report::Report report = million_spans();
  const Figure figure = timeline_of(report, state);
  const PageStyle style{.height = 570 * pixel_millimetres(PageStyle().font_points)};
  while (state.KeepRunning())
    benchmark::DoNotOptimize(image_of_page(lay_out_page(figure, style), {1000, 570}));
}
BENCHMARK(redraw_million_spans)->DenseRange(0, 2)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace warpglass::views
