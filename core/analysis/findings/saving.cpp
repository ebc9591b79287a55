#include "core/analysis/findings/saving.h"

#include <algorithm>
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
  to.l1_bytes += more.l1_bytes;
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
          .l1 = busy.l1 * part_of(relief.l1_bytes, report::cost_bytes(line.counters)),
          .atomics = busy.atomics * std::min(relief.atomics, 1.0)};
}

double memory_stalls_of(const report::Line& line) {
  double cycles = 0;
  for (const char* reason :
       {stall::kLongScoreboard, stall::kShortScoreboard, stall::kLgThrottle, stall::kMioThrottle})
    cycles += stall_cycles(line.stalls, reason);
  return cycles;
}

/// The sum of a finding's reliefs. Stalls are shares of the warps' time.
struct Removed {
  Relief kernel_wide;
  report::Busy demand;
  double queueing = 0;  ///< The stalls that belong to that demand.
  double waiting = 0;   ///< The stalls that end outright.
};

Removed removed_by(const report::Kernel& kernel, const report::Busy& busy, std::span<const Relief> reliefs) {
  Removed removed;
  std::map<const report::Line*, Relief> by_line;
  for (const Relief& relief : reliefs) {
    add_relief(removed.kernel_wide, relief);
    if (relief.line != nullptr) add_relief(by_line[relief.line], relief);
  }
  const double all = stall_cycles(kernel.stalls);
  // Warps at a barrier wait for the others, so those waits shrink along with the rest.
  const double own = all - stall_cycles(kernel.stalls, stall::kBarrier);
  for (const auto& [line, relief] : by_line) {
    const report::Busy demand = demand_removed(*line, relief);
    add_busy(removed.demand, demand, 1);
    const double stalls = part_of(memory_stalls_of(*line), own);
    const double ended = std::min(relief.waits, 1.0);
    removed.queueing +=
        stalls * (1 - ended) *
        part_of(memory_time_of(demand), memory_time_of(line->busy_ns.value_or(report::Busy{})));
    removed.waiting += stalls * ended + std::min(relief.barrier_waits, 1.0) *
                                            part_of(stall_cycles(line->stalls, stall::kBarrier), all);
  }
  double issuing = 0;
  for (const char* reason : {stall::kSelected, stall::kNotSelected, stall::kWait, stall::kMathPipeThrottle})
    issuing += stall_cycles(kernel.stalls, reason);
  const double instructions = std::min(removed.kernel_wide.instructions, 1.0);
  removed.demand.compute = instructions * busy.compute;
  removed.waiting += instructions * part_of(issuing, own) + removed.kernel_wide.idle_time;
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
  const double active = std::clamp(timing.active_sms_pct / 100, 1e-4, 1.0);
  const Removed removed = removed_by(kernel, timing.busy_ns, reliefs);
  const Relief& wide = removed.kernel_wide;

  report::Busy left = timing.busy_ns;
  add_busy(left, removed.demand, -1);
  const double bound = busiest_of(on_active_sms(timing.busy_ns, active));
  // A shorter queue saves no more than the time that its server no longer needs.
  const double by_stalls =
      running * removed.waiting +
      std::min(running * removed.queueing, memory_time_of(on_active_sms(removed.demand, active)));
  const double by_bound = bound - busiest_of(on_active_sms(left, active));
  double after = running - std::min(running, std::max(by_stalls, by_bound));

  // However many threads share it, a launch has to start and drain, which takes about as long as an empty
  // one.
  const double serial = std::min(after, timing.launch_ns);
  after = serial + (after - serial) / (wide.more_sms * wide.more_warps);

  const double next_bound =
      (1 - wide.idle_time) * busiest_of(on_active_sms(left, std::min(1.0, active * wide.more_sms)));
  after = std::max(after, next_bound / std::max(kAttainableUse, bound / running));
  return std::max(0.0, running - after);
}

}  // namespace warpglass::analysis
