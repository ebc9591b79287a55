#include "app/cli/watcher.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kQuietTime = 700ms;
constexpr unsigned kGraceSeconds = 2;
constexpr size_t kBarWidth = 40;

std::atomic<int> caught_signal = 0;

std::string progress_line(const Progress& progress, std::chrono::seconds elapsed) {
  const Progress::Stage stage = progress.stage;
  if (stage != Progress::Stage::running) {
    return fmt::format("{}  {} s", stage == Progress::Stage::compiling ? "compiling" : "reporting",
                       elapsed.count());
  }
  const double fraction = std::clamp(progress.fraction.load(), 0.0, 1.0);
  return fmt::format("running [{:<{}}] {:3.0f}%  {} s",
                     std::string(static_cast<size_t>(fraction * kBarWidth), '#'), kBarWidth, 100 * fraction,
                     elapsed.count());
}

}  // namespace

void catch_interrupts() {
  const auto on_interrupt = [](int number) {
    if (caught_signal.exchange(number) == 0) alarm(kGraceSeconds);
  };
  std::signal(SIGALRM, [](int) { raise_caught_interrupt(); });
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_interrupt) == SIG_IGN) std::signal(number, SIG_IGN);  // nohup still holds
  }
}

void raise_caught_interrupt() {
  if (caught_signal == 0) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

Watcher::Watcher(const Console& console)
    : thread_([this, console](const std::stop_token& finished) { watch(finished, console); }) {}

void Watcher::watch(const std::stop_token& finished, const Console& console) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any tick;
  bool has_drawn = false;
  while (!tick.wait_for(lock, finished, 100ms, [&] { return finished.stop_requested(); })) {
    if (caught_signal != 0) work_.request_stop();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    if (!console.shows_progress || elapsed < kQuietTime) continue;
    console.err << '\r' << progress_line(progress_, std::chrono::floor<std::chrono::seconds>(elapsed))
                << "\x1b[K" << std::flush;
    has_drawn = true;
  }
  if (has_drawn) console.err << "\r\x1b[K" << std::flush;
}

}  // namespace warpglass::cli
