#include "core/predict/sampling/windows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "core/predict/sampling/rates.h"
#include "core/predict/sampling/warm_up.h"

namespace warpglass::sampling {
namespace {

double steps_in(const sim::Placement& placement) {
  double steps = 0;
  for (const auto& residents : placement.sms) {
    for (const sim::Resident& one : residents) steps += static_cast<double>(one.steps);
  }
  return steps;
}

class WindowRunner {
 public:
  WindowRunner(const Subject& subject, const Census& census, double work, double budget,
               const std::function<void(double)>& on_progress, sim::Machine& machine, cache::L2& l2,
               Timeline& timeline)
      : subject_(subject),
        census_(census),
        steps_per_work_(census.steps() / work),
        budget_(budget),
        on_progress_(on_progress),
        machine_(machine),
        l2_(l2),
        timeline_(timeline),
        schedule_(subject, census, {subject.options.seed}),
        full_(static_cast<double>(schedule_.resident())) {}

  void run() {
    begin();
    // A launch's start is seldom like the rest, so the first strides are short.
    for (double share = 1.0 / 16; !has_ended_ && !machine_.has_failed(); share = std::min(4 * share, 1.0))
      advance(share * longest_stride());
    timeline_.cycles_error = std::sqrt(variance_);
  }

 private:
  struct Size {
    double steps = 0;
    bool has_whole_blocks = false;  ///< Its warm-up replaces every resident block.
  };

  /// The first window runs from the launch's start, and goes on for a while if its pace has not settled.
  void begin() {
    constexpr int kMaxExtensions = 2;
    constexpr double kSettled = 1.1;
    const Size size = size_of_window();
    Window& first = timeline_.windows.emplace_back(measure(size));
    for (int extension = 0; extension < kMaxExtensions && !has_ended_ && first.change_of_pace() > kSettled;
         ++extension) {
      Window::Part before = std::move(first.warm_up);
      for (const Window::Part& half : first.halves) {
        before.sums.merge(half.sums);
        before.steps += half.steps;
      }
      first = measure({size.steps * 2 / 3, size.has_whole_blocks}, 0);
      first.warm_up = std::move(before);
    }
    run_schedule(first.rates, {.steps = static_cast<double>(machine_.tally().steps)});
    add_stride(first, schedule_.steps() - first.warm_up.steps, static_cast<double>(machine_.tally().cycles));
  }

  double spent() const { return static_cast<double>(machine_.tally().work); }

  /// Long enough to average over a block's phases where it can be, and else over a loop's.
  Size size_of_window() const {
    constexpr double kRequestsPerWarp = 128;
    constexpr double kIterations = 8;
    constexpr double kMaxWindows = 32;
    constexpr double kMinWindows = 8;
    const auto resident = static_cast<double>(schedule_.resident());
    const double affordable = budget_ * steps_per_work_;
    const double least = affordable / kMaxWindows * std::max(resident / full_, 1 / kMaxWindows) *
                         std::min(1.0, full_ / subject_.described.sm_count);
    const double most = affordable / kMinWindows;
    const double wave = schedule_.wave_steps();
    if (3 * wave <= 2 * most) return {3 * wave * std::ceil(least / (3 * wave)), true};
    if (1.5 * wave <= 2 * most) return {1.5 * wave};
    const double warps = resident * subject_.described.warps_per_block();
    const double steps_per_request = census_.steps() / static_cast<double>(census_.request_count + 1);
    double steps = std::clamp(warps * kRequestsPerWarp * steps_per_request, least, most);
    for (const Stream& stream : census_.classes[schedule_.longest_resident().traced].streams) {
      for (const auto& loop : std::span(stream.repeats).subspan(sim::kGridDimensions)) {
        // What is measured is two thirds, and a whole number of iterations.
        const double iteration = 1.5 * warps * static_cast<double>(loop.steps);
        if (iteration != 0)
          steps = std::max(steps, iteration * std::min(kIterations, std::floor(1.5 * most / iteration)));
      }
    }
    return {steps};
  }

  /// A share of the budget is kept for the start, the tail, and probes.
  double longest_stride() const {
    constexpr double kEvenShare = 0.5;
    constexpr double kMaxStrides = 16;
    const double strides = kEvenShare * budget_ * steps_per_work_ / size_of_window().steps;
    return census_.steps() / std::clamp(strides, 3.0, kMaxStrides);
  }

  Window::Part run_part(double steps, std::vector<Reading>* readings = nullptr) {
    constexpr double kReadings = 16;
    constexpr double kMaxOverrun = 4;  // a phase may cost far more per step than the launch does on average
    const sim::Tally start = machine_.tally();
    const auto done = [&](uint64_t sim::Tally::* count) {
      return static_cast<double>(machine_.tally().*count - start.*count);
    };
    const auto share = [&] {
      return std::max(done(&sim::Tally::steps), done(&sim::Tally::work) * steps_per_work_ / kMaxOverrun) /
             steps;
    };
    for (double next = 0; !has_ended_ && share() < 1;) {
      has_ended_ = !machine_.step();
      if (readings == nullptr || (share() < next && !has_ended_)) continue;
      readings->emplace_back(machine_);
      next = std::min(1.0, share() + 1 / kReadings);
    }
    on_progress_(std::min(schedule_.steps() / census_.steps(), spent() / budget_));
    analysis::Sums sums = timeline_.profile->take_sums();
    sums.time.spent = machine_.take_time_spent();
    return {std::move(sums), done(&sim::Tally::steps), done(&sim::Tally::block_cycles),
            done(&sim::Tally::busy_cycles), done(&sim::Tally::cycles)};
  }

  Window measure(Size size, double warm_up_share = 1.0 / 3) {
    has_ended_ = false;
    Window window{run_part(size.steps * warm_up_share)};
    std::vector readings{Reading(machine_)};
    for (int half = 0; half < 2; ++half)
      window.halves.push_back(run_part(size.steps * (1 - warm_up_share) / 2, &readings));
    window.rates = rates_over(readings, subject_.described.blocks_per_sm);
    const auto [seen, lasting] = spread_over(readings);
    const double share_of_life = std::min(1.0, size.steps / std::max(schedule_.wave_steps(), 1.0));
    window.spread = seen;
    window.drift = std::sqrt(lasting * lasting + (seen * seen - lasting * lasting) * share_of_life);
    // Across a change of phase, the blocks that get there first only seem faster.
    constexpr double kMaxChange = 1.5;
    if (window.change_of_pace() > kMaxChange) {
      window.rates = in_lockstep(std::move(window.rates));
      window.spread = window.drift = 0;
    }
    window.has_whole_blocks = size.has_whole_blocks;
    return window;
  }

  void leap(const Schedule& to, Size size) {
    constexpr double kMinTraced = 10e6;
    sim::Placement placement = to.placement();
    const auto resident = static_cast<double>(to.resident());
    // The machine's own blocks have drifted apart more truly than the schedule's.
    if (size.has_whole_blocks && resident == full_ && census_.steps() - to.steps() > 2 * size.steps)
      placement.sms.clear();
    const double traced = std::max(kMinTraced, static_cast<double>(census_.result.tally.traced) / 2);
    machine_.leap(placement, static_cast<uint64_t>(traced / std::max(resident, 1.0)) + 1);
    // What it has seen would only grow, and says nothing of short distances after the leap.
    *timeline_.history = {};
    timeline_.history->begin_launch();
    timeline_.fell_short |= steps_in(machine_.placement()) < steps_in(placement) - to.wave_steps() / 8;
    const double glance = size.steps / to.rate_under(timeline_.windows.back().rates) / 16;
    warm_up(subject_, census_, to, ended_, glance, machine_, l2_);
  }

  void run_schedule(const Rates& rates, const Schedule::Goal& goal) {
    constexpr size_t kMaxRemembered = 1 << 17;
    schedule_.run(rates, goal, [&](const Schedule::Life& life) {
      if (ended_.size() == kMaxRemembered) ended_.pop_front();
      ended_.push_back(life);
    });
  }

  /// Moves the schedule on by about `stride` steps, or to where so many blocks have left that the rest go
  /// faster.
  void move_schedule(const Rates& rates, double stride) {
    constexpr double kResidentShare = 0.7;
    constexpr double kNegligibleTime = 0.02;
    const double last_start = census_.steps() - size_of_window().steps;
    const double steps = std::min(schedule_.steps() + stride, last_start);
    const Schedule start = schedule_;
    run_schedule(rates,
                 {.steps = steps,
                  .resident = static_cast<uint64_t>(kResidentShare * static_cast<double>(start.resident()))});
    if (schedule_.resident() == 0 || schedule_.steps() >= steps) return;
    Schedule rest = schedule_;
    rest.run(rates, {});
    if (rest.time() - schedule_.time() < kNegligibleTime * rest.time()) run_schedule(rates, {.steps = steps});
  }

  /// Takes one stride at the last window's rates, and then another window.
  void advance(double stride) {
    Window& last = timeline_.windows.back();
    const Schedule start = schedule_;
    // A window that overlapped the last would find its lines in the caches.
    const double overlap = size_of_window().steps + std::min(size_of_window().steps, schedule_.wave_steps());
    stride = std::max(stride, timeline_.windows.size() > 1 ? overlap / 0.75 : 0);
    // Uneven strides do not fall in step with the waves.
    move_schedule(
        last.rates,
        stride *
            (0.75 + 0.5 * std::fmod(static_cast<double>(timeline_.windows.size()) * std::numbers::phi, 1)));
    const double steps = schedule_.steps() - start.steps();
    const double time = schedule_.time() - start.time();
    const Size size = size_of_window();
    if (schedule_.resident() == 0 || census_.steps() - schedule_.steps() <= 1.5 * size.steps) {
      add_stride(last, steps, time);
      return finish(size);
    }
    leap(schedule_, size);
    Window next = measure(size);
    const double slowdown = schedule_.rate_under(last.rates) / schedule_.rate_under(next.rates);
    const double like_next = share_like_end(start, last.rates, slowdown, size);
    add_stride(last, (1 - like_next) * steps, (1 - like_next) * time);
    next.first_cycle = timeline_.cycles;
    add_stride(timeline_.windows.emplace_back(std::move(next)), like_next * steps,
               like_next * time * slowdown);
    has_ended_ = false;
  }

  /// The share of the stride since `start` that went as slowly as its end did. Where that matters, as at a
  /// change of phase, short windows bisect the stride.
  double share_like_end(const Schedule& start, const Rates& rates, double slowdown, Size size) {
    constexpr double kTolerance = 0.01;
    constexpr double kProbeShare = 0.2;
    constexpr int kMaxProbes = 5;
    constexpr double kMaxOverspending = 2;
    const double steps = schedule_.steps() - start.steps();
    const double time = schedule_.time() - start.time();
    const double whole = (timeline_.cycles + time) * census_.steps() / schedule_.steps();
    size.steps *= size.has_whole_blocks ? 1 : kProbeShare;
    std::map<double, double> likeness{{0, 0}, {1, 1}};  // by position in the stride
    for (int probes = 0;; ++probes) {
      double share = 0;
      double squares = 0;
      std::pair<double, double> vaguest;  // its doubt and its middle
      for (auto low = likeness.begin(), high = std::next(low); high != likeness.end(); low = high++) {
        const double width = high->first - low->first;
        const double doubt = std::abs((high->second - low->second) * (slowdown - 1)) * width * time / 2;
        share += width * (low->second + high->second) / 2;
        squares += doubt * doubt;
        vaguest = std::max(vaguest, {doubt, low->first + width / 2});
      }
      if (vaguest.first <= kTolerance * whole || probes == kMaxProbes || steps < 4 * size.steps ||
          spent() > kMaxOverspending * budget_) {
        variance_ += squares / 3;
        return share;
      }
      Schedule middle = start;
      middle.run(rates, {.steps = start.steps() + vaguest.second * steps});
      leap(middle, size);
      const double seen = middle.rate_under(rates) / middle.rate_under(measure(size).rates);
      likeness[vaguest.second] = std::clamp((seen - 1) / (slowdown - 1), 0.0, 1.0);
    }
  }

  void add_stride(Window& window, double steps, double cycles) {
    window.steps += steps;
    window.end_cycle = timeline_.cycles += cycles;
  }

  /// The last window runs to the launch's end, and stands for itself.
  void finish(Size size) {
    const double left = census_.steps() - schedule_.steps();
    const auto start = static_cast<double>(machine_.tally().cycles);
    const auto steps_before = static_cast<double>(machine_.tally().steps);
    has_ended_ = true;
    if (schedule_.resident() == 0) return;
    leap(schedule_, size);
    Window& window = timeline_.windows.emplace_back(measure({2 * left}, 0));
    window.first_cycle = timeline_.cycles;
    window.rates = timeline_.windows.rbegin()[1].rates;
    const double done = static_cast<double>(machine_.tally().steps) - steps_before;
    const double cycles = static_cast<double>(machine_.tally().cycles) - start;
    add_stride(window, left, has_ended_ ? cycles : cycles * left / std::max(done, 1.0));
    has_ended_ = true;
  }

  const Subject& subject_;
  const Census& census_;
  double steps_per_work_;
  double budget_;
  const std::function<void(double)>& on_progress_;
  sim::Machine& machine_;
  cache::L2& l2_;
  Timeline& timeline_;
  Schedule schedule_;
  std::deque<Schedule::Life> ended_;  ///< Lately.
  double full_;                       ///< The most blocks that are ever resident.
  bool has_ended_ = false;
  double variance_ = 0;
};

}  // namespace

double Window::change_of_pace() const {
  const auto [slower, faster] =
      std::minmax({halves[0].steps * halves[1].block_cycles, halves[1].steps * halves[0].block_cycles});
  return slower != 0 ? faster / slower : 1;
}

bool Timeline::loses_lockstep() const {
  const auto drifts = [](const Window& window, double by) {
    const auto [slowest, fastest] = std::ranges::minmax(window.rates.back());
    return fastest > slowest * (1 + by);
  };
  constexpr double kLocked = 0.05;
  constexpr double kUnlocked = 0.15;
  return !drifts(windows.front(), kLocked) && drifts(windows[windows.size() / 2], kUnlocked);
}

Timeline model_windows(const Subject& subject, const Census& census, double work, double budget,
                       const std::function<void(double)>& on_progress) {
  Timeline timeline{std::make_unique<analysis::DeviceHistory>()};
  timeline.profile =
      std::make_unique<analysis::Profile>(subject.described, subject.threads, *timeline.history, 0);
  cache::L2 l2 = subject.gpu.l2();
  sim::RunOptions options = subject.options;
  options.l2 = &l2;
  options.keeps_sms_in_step = true;
  options.drive = [&](sim::Machine& machine) {
    WindowRunner(subject, census, work, budget, on_progress, machine, l2, timeline).run();
  };
  timeline.outcome = subject.gpu.run(subject.program, subject.launch, *timeline.profile, options);
  return timeline;
}

}  // namespace warpglass::sampling
