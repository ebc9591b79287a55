#include "core/predict/whatif/rehearsal.h"

#include <algorithm>

#include "core/predict/launch_runner.h"

namespace warpglass::whatif {

std::unique_ptr<sim::Gpu> rehearse(const Request& request, const Job& job,
                                   const std::vector<PlannedLaunch>& plan,
                                   std::map<size_t, ObservedLaunch>& observed, unsigned threads) {
  events::Unobserved nobody;
  std::map<size_t, ObservedLaunch> runs;
  sim::BufferSet needed = 0;
  for (size_t index = plan.size(); index-- > 0;) {
    const sim::Program& program = plan[index].program;
    const bool feeds = (program.written & needed) != 0;
    if (!feeds && !observed.contains(index)) continue;
    ObservedLaunch unwatched{&nobody};
    ObservedLaunch& rehearsed = observed.contains(index) ? observed[index] : unwatched;
    if (feeds || std::ranges::any_of(program.ops, [](const sim::Op& op) { return op.loop.polls; }))
      rehearsed.corner = job.workload.launches[index].grid;
    runs[index] = rehearsed;
    needed |= program.read & sim::origin::kBuffers;
  }

  auto gpu = std::make_unique<sim::Gpu>(job.device, job.workload, threads);
  LaunchRunner runner(*gpu, threads, request.options, request.stop);
  for (const auto& [index, rehearsed] : runs) {
    // The kernel still sees the whole grid's size, which was decoded as a constant.
    launch::BoundLaunch launch = job.workload.launches[index];
    launch.grid = rehearsed.corner;
    runner.observe(plan[index].program, launch, *rehearsed.observer);
  }
  return gpu;
}

Dim3 corner_of(const Dim3& grid, uint64_t max_blocks) {
  Dim3 corner = grid;
  while (volume(corner) > std::max<uint64_t>(max_blocks, 1)) {
    uint32_t& longest = *std::ranges::max_element(corner);
    longest = (longest + 1) / 2;
  }
  return corner;
}

}  // namespace warpglass::whatif
