#include "core/analysis/timing.h"

#include <algorithm>
#include <cmath>

namespace warpglass::analysis {
namespace {

using namespace report::counter;

report::Busy busy_of(const events::LaunchInfo& launch, const report::Counters& counters,
                     const events::MachineCost& machine) {
  const events::Speeds& speeds = launch.speeds;
  double compute =
      std::max(machine.all_instructions() / speeds.instructions, machine.tensor_work / speeds.tensor_work);
  for (size_t pipe = 0; pipe < events::kPipes; ++pipe)
    compute = std::max(compute, machine.instructions[pipe] / speeds.pipe_instructions[pipe]);
  const double updates = counters.at(kL2Atomics) + counters.at(kL2Reductions);
  return {
      speeds.nanoseconds((counters.at(kDramRead) + counters.at(kDramWritten)) / speeds.sustained_dram_bytes),
      speeds.nanoseconds((counters.at(kL2Reads) + counters.at(kL2Writes)) * kSectorBytes / speeds.l2_bytes),
      speeds.nanoseconds((counters.at(kWavefronts) + counters.at(kGlobalSectors) / 4) / launch.sm_count),
      speeds.nanoseconds(compute / launch.sm_count),
      speeds.nanoseconds(updates * kSectorBytes / speeds.l2_bytes)};
}

}  // namespace

// Provisional: the schedule does not give stalls yet.
void add_timing(const Totals& totals, events::Cycle cycles, report::Kernel& kernel) {
  const events::LaunchInfo& launch = totals.launch;
  const events::Speeds& speeds = launch.speeds;
  events::MachineCost machine;
  for (const events::Issued& issued : totals.issued) machine.add(issued.machine);
  const report::Busy busy = busy_of(launch, kernel.counters, machine);
  const double most = std::max({busy.dram, busy.l2, busy.l1, busy.compute, 1.0});
  const double running = std::max(most, speeds.nanoseconds(static_cast<double>(cycles)));
  const double duration = running + speeds.launch_ns;
  const double ghz = 1 / speeds.nanoseconds(1);
  const double blocks = static_cast<double>(volume(launch.grid));
  const double sms = launch.sm_count * ghz;
  kernel.timing = {
      speeds.sm_clock_mhz,
      speeds.dram_clock_mhz,
      launch.counts_machine_code ? report::InstructionSource::machine_code : report::InstructionSource::ptx,
      speeds.launch_ns,
      100 * std::min(1.0, blocks / launch.sm_count),
      busy,
      {machine.fp32_flops, machine.fp64_flops, machine.tensor_flops},
      {speeds.dram_bytes * ghz,
       speeds.l2_bytes * ghz,
       speeds.l1_bytes * sms,
       {64 * speeds.pipe_instructions[0] * sms, 64 * speeds.pipe_instructions[2] * sms,
        2 * speeds.tensor_work * sms}}};
  using enum report::Bottleneck;
  kernel.bottleneck = most < 0.6 * running ? latency
                      : most == busy.dram  ? dram
                      : most == busy.l2    ? l2
                      : most == busy.l1    ? l1
                                           : compute;
  const double warps =
      std::min<double>(launch.blocks_per_sm, std::ceil(blocks / launch.sm_count)) * launch.warps_per_block();
  kernel.counters.insert(
      {{kDuration, duration},
       {kElapsedCycles, duration * ghz},
       {kInstructions, machine.all_instructions()},
       {kAchievedOccupancy, 100 * warps / speeds.max_warps},
       {kSmThroughput, 100 * busy.compute / duration},
       {kL1Throughput, 100 * busy.l1 / running},
       {kL2Throughput, 100 * busy.l2 / duration},
       {kDramThroughput, 100 * busy.dram / duration * speeds.sustained_dram_bytes / speeds.dram_bytes}});
  const auto stalls_of = [&](const report::Busy& part) {
    const double scale = warps * sms * running / (busy.dram + busy.l2 + busy.l1 + busy.compute + 1e-9);
    return report::Stalls{{report::stall::kLongScoreboard, std::llround(scale * (part.dram + part.l2))},
                          {report::stall::kMioThrottle, std::llround(scale * part.l1)},
                          {report::stall::kSelected, std::llround(scale * part.compute)}};
  };
  kernel.stalls = stalls_of(busy);
  for (report::Line& line : kernel.lines) {
    events::MachineCost own;
    for (size_t at = 0; at < totals.issued.size(); ++at) {
      if (launch.locations[at].line == line.line && launch.locations[at].file == line.file)
        own = totals.issued[at].machine;
    }
    line.counters[kInstructions] = own.all_instructions();
    line.busy_ns = busy_of(launch, line.counters, own);
    line.stalls = stalls_of(*line.busy_ns);
  }
}

}  // namespace warpglass::analysis
