#include "core/predict/sampling/sampler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/predict/sampling/strata.h"
#include "core/report/document/readable.h"
#include "core/sim/events/unobserved.h"

namespace warpglass {
namespace {

using analysis::Sums;
using sim::Pace;

constexpr double kSurveyShare = 0.15;     // of the budget
constexpr double kWarmUpShare = 1.0 / 3;  // of a window
constexpr double kMinWavesOfWindow = 6;
constexpr double kMaxWindows = 3;
constexpr double kMaxWork = 1e16;
/// Executing without timing costs about a fifth as much, so this is a budget's worth.
constexpr double kMaxFastForward = 5;

bool has_completed(const sim::Outcome& outcome) { return outcome.status == sim::Outcome::Status::completed; }

void add_issued(std::vector<events::Issued>& sums, const std::vector<events::Issued>& more, double factor) {
  using events::Issued;
  sums.resize(more.size());
  for (size_t location = 0; location < more.size(); ++location) {
    for (auto count : {&Issued::warp_instructions, &Issued::thread_instructions, &Issued::branches,
                       &Issued::divergent_branches, &Issued::idle_lanes})
      sums[location].*count += analysis::scaled(more[location].*count, factor);
  }
}

/// A run that met a fault or a hang is reported as far as it went.
Modelled cut_short(std::unique_ptr<analysis::Profile> profile, Sums sums, sim::Outcome outcome,
                   double whole_work) {
  const double fraction = std::min(1.0, static_cast<double>(outcome.tally.work + 1) / whole_work);
  return {std::move(profile), std::move(sums), std::move(outcome), fraction,
          report::Sampling{
              "It stopped in a sample of its blocks. The values are that sample's, and are not scaled."}};
}

}  // namespace

struct Sampler::Survey {
  std::array<Sums, 2> halves;  ///< Each stands for the whole grid.
  std::vector<events::Issued> issued;
  double work = 0;  ///< Of the whole grid, as are the steps.
  double steps = 0;
  uint64_t blocks_run = 0;
  std::set<uint32_t> deciding_defaults;
  std::optional<Modelled> failure;
};

struct Sampler::Window {
  uint64_t first_dispatch_index = 0;
  uint64_t untimed_steps = 0;
  double work = 0;
  std::vector<Sums> parts;  ///< The warm-up, then what is measured.
  std::unique_ptr<analysis::Profile> profile;
  sim::Outcome outcome;
};

bool can_skip_blocks(const sim::Program& program) {
  const auto waits_for_others = [](const sim::Op& op) { return op.access.is_polled; };
  return (program.written & program.needed & (sim::origin::kBuffers | sim::origin::kGridWorkspace)) == 0 &&
         program.needed != sim::origin::kAnywhere && !program.uses_heap &&
         std::ranges::none_of(program.ops, waits_for_others);
}

Sampler::Sampler(Subject subject) : subject_(std::move(subject)) {}

sim::Outcome Sampler::run(events::Observer& observer, sim::RunOptions options) {
  options.steer = [this, steer = options.steer](const sim::Tally& tally) {
    if (on_work_) on_work_(work_done_ + static_cast<double>(tally.work));
    return steer ? steer(tally) : Pace::timed;
  };
  sim::Outcome outcome = subject_.gpu.run(subject_.program, subject_.launch, observer, options);
  work_done_ += static_cast<double>(outcome.tally.work);
  return outcome;
}

std::unique_ptr<analysis::Profile> Sampler::new_profile(analysis::DeviceHistory* history) {
  return std::make_unique<analysis::Profile>(subject_.described, subject_.threads,
                                             history != nullptr ? *history : histories_.emplace_back(), 0);
}

std::optional<double> Sampler::guess_work() {
  constexpr uint64_t kPilotBlocks = 4;
  events::Unobserved nobody;
  // What L2 holds makes no difference to the amount of work, and a small one is quicker to build.
  device::Device device = subject_.gpu.device();
  device.l2.sets = device.l2.ways = 16;
  cache::L2 l2(device);
  const Dim3& grid = subject_.launch.grid;
  const std::vector<uint64_t> blocks = spread_over({.size = grid}, grid, kPilotBlocks, 0);
  sim::RunOptions options = subject_.options;
  options.dispatch_indices = blocks;
  options.l2 = &l2;
  const sim::Outcome outcome = run(nobody, options);
  if (!has_completed(outcome)) return std::nullopt;
  block_work_ = std::max(1.0, static_cast<double>(outcome.tally.work) / static_cast<double>(blocks.size()));
  const double work = block_work_ * static_cast<double>(volume(grid));
  if (work > kMaxWork)
    throw InputError(fmt::format(
        "the launch has about {:.0e} units of work, and its counts would overflow; the limit is {:.0e}", work,
        kMaxWork));
  return work;
}

Sampler::Survey Sampler::survey(double budget) {
  const Dim3& grid = subject_.launch.grid;
  Survey found{.halves = {Sums(subject_.described), Sums(subject_.described)}};
  cache::L2 l2(subject_.gpu.device());
  auto profile = new_profile(nullptr);
  sim::RunOptions options = subject_.options;
  options.l2 = &l2;
  for (const Stratum& stratum : strata_of(grid)) {
    const auto size = static_cast<double>(volume(stratum.size));
    const auto due = static_cast<uint64_t>(budget / block_work_ * size / static_cast<double>(volume(grid)));
    // The difference between two halves shows the error. A stratum with few blocks due has little weight.
    const uint32_t runs = due >= 4 && due < volume(stratum.size) ? 2 : 1;
    for (uint32_t half = 0; half < runs; ++half) {
      const std::vector<uint64_t> blocks =
          spread_over(stratum, grid, runs == 2 ? due / 4 * 2 : std::max<uint64_t>(due, 2), half);
      options.dispatch_indices = blocks;
      sim::Outcome outcome = run(*profile, options);
      Sums sums = profile->take_sums();
      if (!has_completed(outcome)) {
        found.failure = cut_short(std::move(profile), std::move(sums), std::move(outcome),
                                  block_work_ * static_cast<double>(volume(grid)));
        return found;
      }
      const double weight = size / static_cast<double>(blocks.size());
      found.halves[half].add_scaled(sums, weight);
      if (runs == 1) found.halves[1].add_scaled(sums, weight);
      add_issued(found.issued, outcome.issued, weight / runs);
      found.work += static_cast<double>(outcome.tally.work) * weight / runs;
      found.steps += static_cast<double>(outcome.tally.steps) * weight / runs;
      found.deciding_defaults.merge(outcome.deciding_defaults);
      found.blocks_run += blocks.size();
    }
  }
  return found;
}

std::vector<Sampler::Window> Sampler::plan_windows(const Survey& survey, double budget) const {
  const events::LaunchInfo& launch = subject_.described;
  const uint64_t blocks = volume(launch.grid);
  const double wave_share =
      std::min(1.0, launch.sm_count * launch.blocks_per_sm / static_cast<double>(blocks));
  const double wave = survey.work * wave_share;
  std::vector<Window> windows;
  if (wave > budget && wave < kMaxFastForward * budget) {
    // The first window ends inside the first wave, so a second one takes in that wave's end.
    const double skipped = 1 - budget / 2 * (1 + kWarmUpShare) / 2 / wave;
    windows.push_back({.work = budget / 2});
    windows.push_back(
        {.untimed_steps = static_cast<uint64_t>(survey.steps * wave_share * skipped), .work = budget / 2});
    return windows;
  }
  const double count = std::clamp(std::floor(budget / wave / kMinWavesOfWindow), 1.0, kMaxWindows);
  const uint64_t row = launch.grid[0] < blocks / 8 ? launch.grid[0] : 1;
  for (uint32_t number = 0; number < count; ++number) {
    // The last window lies at the grid's end, short of the tail in which SMs go idle.
    const double last_start = std::max(0.0, 1 - budget / count / survey.work - wave_share);
    const double start = number == 0 ? 0 : last_start * number / (count - 1);
    windows.push_back(
        {.first_dispatch_index = static_cast<uint64_t>(start * static_cast<double>(blocks)) / row * row,
         .work = budget / count});
  }
  return windows;
}

void Sampler::run_window(Window& window, cache::L2 l2, analysis::DeviceHistory* history) {
  window.profile = new_profile(history);
  sim::RunOptions options = subject_.options;
  options.l2 = &l2;
  options.first_dispatch_index = window.first_dispatch_index;
  options.is_timed = window.untimed_steps == 0;
  bool has_stopped = false;
  options.steer = [&](const sim::Tally& tally) {
    const double done = static_cast<double>(tally.work) / window.work;
    if (tally.steps < window.untimed_steps) return Pace::untimed;
    // L2's events trail the SMs', so each part has to end between epochs for the two to match.
    if (done >= 1 || done >= kWarmUpShare + (1 - kWarmUpShare) / 2 * static_cast<double>(window.parts.size()))
      window.parts.push_back(window.profile->take_sums());
    has_stopped = done >= 1;
    return has_stopped ? Pace::stop : Pace::timed;
  };
  window.outcome = run(*window.profile, options);
  if (!has_stopped) window.parts.push_back(window.profile->take_sums());
}

Modelled Sampler::combine(Survey& survey, std::vector<Window>& windows, analysis::DeviceHistory* history) {
  const events::LaunchInfo& launch = subject_.described;
  Window& first = windows.front();
  Sums counts(launch);
  for (const Sums& half : survey.halves) counts.add_scaled(half, 0.5);
  Sums opening(launch);
  for (const Sums& part : first.parts) opening.merge(part);
  Sums measured(launch);
  std::vector<Sums> pieces;  // each window, or each half of the only one
  for (const Window& window : windows) {
    for (size_t part = 1; part < window.parts.size(); ++part) {
      measured.merge(window.parts[part]);
      if (part == 1 || windows.size() == 1) pieces.emplace_back(launch);
      pieces.back().merge(window.parts[part]);
    }
  }
  const analysis::Evidence evidence{counts, first.parts.front(), measured, opening};
  Sums estimate = analysis::estimate_whole(launch, evidence);

  report::Sampling sampling{fmt::format(
      "Counts are scaled from {}, spread over the grid and its edges. Hit rates come from {} with "
      "warm caches, and first touches from the buffers' address ranges. Heatmaps over time and pairs of "
      "blocks show the first window.",
      report::counted(survey.blocks_run, "block"), report::counted(windows.size(), "window"))};
  const report::Counters central = analysis::outline_of(launch, estimate, survey.issued).counters;
  for (size_t piece = 0; piece < pieces.size(); ++piece) {
    const Sums other = analysis::estimate_whole(
        launch, {survey.halves[piece % 2], first.parts.front(), pieces[piece], opening});
    for (const auto& [name, value] : analysis::outline_of(launch, other, survey.issued).counters) {
      if (central.contains(name))
        sampling.errors[name] = std::max(sampling.errors[name], std::abs(value - central.at(name)));
    }
  }

  if (history != nullptr) {
    // What was there before stays, unless this launch alone fills L2.
    if (!analysis::fits_in_l2(launch, estimate)) subject_.gpu.l2() = cache::L2(subject_.gpu.device());
    for (const analysis::LineRange& range : analysis::left_in_l2(launch, evidence)) {
      subject_.gpu.l2().preload(range.first, range.count, range.copied_share);
      history->assume_touched(range.first, range.count);
    }
  }
  const double first_share =
      std::min(0.999, static_cast<double>(first.outcome.tally.work + 1) / (survey.work + 1));
  first.profile->stand_for_whole(first_share);
  first.outcome.issued = survey.issued;
  first.outcome.deciding_defaults.merge(survey.deciding_defaults);
  const uint64_t cycles = analysis::scaled(first.outcome.cycles, 1 / first_share);
  return {std::move(first.profile), std::move(estimate),
          std::move(first.outcome), std::min(0.999, work_done_ / (survey.work + 1)),
          std::move(sampling),      cycles};
}

Modelled Sampler::sample(double budget, analysis::DeviceHistory* history,
                         const std::function<void(double)>& on_progress) {
  work_done_ = 0;
  on_work_ = [&](double work) { on_progress(std::min(1.0, work / budget)); };
  Survey surveyed = survey(budget * kSurveyShare);
  if (surveyed.failure) return std::move(*surveyed.failure);
  std::vector<Window> windows = plan_windows(surveyed, std::max(budget - work_done_, budget / 2));
  // What earlier launches left is still there for a later window only if this launch evicts nothing.
  const bool keeps_l2 = analysis::fits_in_l2(subject_.described, surveyed.halves[0]);
  for (Window& window : windows) {
    const bool is_first = &window == &windows.front();
    run_window(window, is_first || keeps_l2 ? subject_.gpu.l2() : cache::L2(subject_.gpu.device()),
               is_first ? history : nullptr);
    if (!has_completed(window.outcome)) {
      for (const Sums& part : std::span(window.parts).subspan(1)) window.parts.front().merge(part);
      return cut_short(std::move(window.profile), std::move(window.parts.front()), std::move(window.outcome),
                       surveyed.work);
    }
    if (!is_first) window.profile.reset();
  }
  return combine(surveyed, windows, history);
}

}  // namespace warpglass
