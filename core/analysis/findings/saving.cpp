#include "core/analysis/findings/saving.h"

#include <algorithm>
#include <initializer_list>
#include <map>

#include "core/report/derived.h"

namespace warpglass::analysis {
namespace {

namespace stall = report::stall;

/// Well-tuned kernels keep a resource about this busy, so no advice promises more.
constexpr double kAttainableUse = 0.9;

double part_of(double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0; }

/// What an SM has for itself takes longer when only some SMs work.
report::Busy on_active_sms(report::Busy busy, double active) {
  busy.l1 /= active;
  busy.compute /= active;
  return busy;
}

double busiest_of(const report::Busy& busy) {
  return std::max({busy.dram, busy.l2, busy.l1, busy.compute, busy.atomics});
}

double memory_time_of(const report::Busy& busy) { return busy.dram + busy.l2 + busy.l1 + busy.atomics; }

void add_busy(report::Busy& to, const report::Busy& more, double times) {
  to.dram += times * more.dram;
  to.l2 += times * more.l2;
  to.l1 += times * more.l1;
  to.compute += times * more.compute;
  to.atomics += times * more.atomics;
}

void add_relief(Relief& to, const Relief& more) {
  to.l1_ns += more.l1_ns;
  to.l2_sectors += more.l2_sectors;
  to.dram_bytes += more.dram_bytes;
  to.atomics += more.atomics;
  to.waits += more.waits;
  to.barrier_waits += more.barrier_waits;
  to.instructions += more.instructions;
  to.idle_time = std::max(to.idle_time, more.idle_time);  // threads wait for several locks at once
  to.more_sms *= more.more_sms;
  to.more_warps *= more.more_warps;
}

report::Busy demand_removed(const report::Line& line, const Relief& relief) {
  using namespace report::counter;
  const report::Busy busy = line.busy_ns.value_or(report::Busy{});
  const auto share = [&](double part, std::initializer_list<std::string_view> counters) {
    return part_of(part, report::sum_of(line.counters, counters).value_or(0));
  };
  return {.dram = busy.dram * share(relief.dram_bytes, {kDramRead, kDramWritten}),
          .l2 = busy.l2 * share(relief.l2_sectors, {kL2Reads, kL2Writes, kL2Atomics, kL2Reductions}),
          .l1 = std::min(busy.l1, relief.l1_ns),
          .atomics = busy.atomics * std::min(relief.atomics, 1.0)};
}

double stalls_among(const std::optional<report::Stalls>& stalls, std::initializer_list<const char*> reasons) {
  double cycles = 0;
  for (const char* reason : reasons) cycles += stall_cycles(stalls, reason);
  return cycles;
}

/// The sum of a finding's reliefs.
struct Removed {
  Relief kernel_wide;
  report::Busy demand;
  double queueing = 0;  ///< The share of all stalls that belongs to that demand.
  double latency = 0;   ///< The share that ends outright, of the stalls that are not queues.
};

Removed removed_by(const report::Kernel& kernel, const report::Busy& busy, std::span<const Relief> reliefs) {
  Removed removed;
  std::map<const report::Line*, Relief> by_line;
  for (const Relief& relief : reliefs) {
    add_relief(removed.kernel_wide, relief);
    if (relief.line != nullptr) add_relief(by_line[relief.line], relief);
  }
  // Warps at a barrier wait for the others, so those waits shrink along with the rest.
  const double at_barriers = stall_cycles(kernel.stalls, stall::kBarrier);
  const double own = stall_cycles(kernel.stalls) - at_barriers;
  const double latencies = own - stalls_among(kernel.stalls, {stall::kLgThrottle, stall::kMioThrottle,
                                                              stall::kMathPipeThrottle, stall::kNotSelected});
  for (const auto& [line, relief] : by_line) {
    const report::Busy demand = demand_removed(*line, relief);
    add_busy(removed.demand, demand, 1);
    const double waits = stalls_among(line->stalls, {stall::kLongScoreboard, stall::kShortScoreboard});
    const double ended = std::min(relief.waits, 1.0) * waits;
    const double queued =
        waits - ended + stalls_among(line->stalls, {stall::kLgThrottle, stall::kMioThrottle});
    removed.queueing +=
        part_of(queued, own) *
        part_of(memory_time_of(demand), memory_time_of(line->busy_ns.value_or(report::Busy{})));
    removed.latency += part_of(ended, latencies) +
                       std::min(relief.barrier_waits, 1.0) *
                           part_of(stall_cycles(line->stalls, stall::kBarrier), latencies + at_barriers);
  }
  const double instructions = std::min(removed.kernel_wide.instructions, 1.0);
  removed.demand.compute = instructions * busy.compute;
  removed.latency +=
      instructions * part_of(stalls_among(kernel.stalls, {stall::kSelected, stall::kWait}), latencies);
  return removed;
}

}  // namespace

bool is_timed(const report::Kernel& kernel) {
  return kernel.status == report::Status::completed && kernel.timing && running_ns(kernel) > 0;
}

double running_ns(const report::Kernel& kernel) {
  return report::value_of(kernel.counters, report::counter::kDuration).value_or(0) -
         (kernel.timing ? kernel.timing->launch_ns : 0);
}

double stall_cycles(const std::optional<report::Stalls>& stalls, std::string_view reason) {
  if (!stalls) return 0;
  const auto found = stalls->find(reason);
  return found == stalls->end() ? 0 : static_cast<double>(found->second);
}

double stall_cycles(const std::optional<report::Stalls>& stalls) {
  double all = 0;
  if (!stalls) return all;
  for (const auto& [reason, cycles] : *stalls) all += static_cast<double>(cycles);
  return all;
}

double saving_ns(const report::Kernel& kernel, std::span<const Relief> reliefs) {
  if (!kernel.timing || !is_timed(kernel)) return 0;
  const report::Timing& timing = *kernel.timing;
  const double running = running_ns(kernel);
  // SMs that have finished while L2 works off their atomics are not short of blocks.
  const double draining = timing.busy_ns.atomics / running;
  const double active = std::clamp(std::max(timing.active_sms_pct / 100, draining), 1e-4, 1.0);
  const Removed removed = removed_by(kernel, timing.busy_ns, reliefs);
  const Relief& wide = removed.kernel_wide;

  report::Busy left = timing.busy_ns;
  add_busy(left, removed.demand, -1);
  // The duration is that of the busiest resource, plus the latency that it leaves exposed.
  const double bound = std::min(running, busiest_of(on_active_sms(timing.busy_ns, active)));
  const double exposed = running - bound;
  const double by_bound = bound - busiest_of(on_active_sms(left, active));
  // Shorter queues save no more than the time that their resources no longer need.
  const double service = memory_time_of(on_active_sms(removed.demand, active));
  const double by_queues = std::clamp(service - by_bound, 0.0, exposed * std::min(removed.queueing, 1.0));
  const double exposed_after = (exposed - by_queues) * (1 - std::min(removed.latency, 1.0)) / wide.more_warps;
  double after = (1 - wide.idle_time) * std::max(0.0, bound - by_bound + exposed_after);

  // However many SMs share it, a launch has to start and drain, which takes about as long as an empty one.
  const double serial = std::min(running, timing.launch_ns);
  if (wide.more_sms * wide.more_warps > 1) after = serial + std::max(0.0, after - serial) / wide.more_sms;

  const double next_bound =
      (1 - wide.idle_time) * busiest_of(on_active_sms(left, std::min(1.0, active * wide.more_sms)));
  after = std::max(after, next_bound / std::max(kAttainableUse, bound / running));
  return std::max(0.0, running - after);
}

}  // namespace warpglass::analysis
