#include <benchmark/benchmark.h>

#include <string>

#include "core/measure/trace/log.h"
#include "core/measure/trace/replay.h"
#include "core/predict/job.h"

namespace warpglass {
namespace {

constexpr uint32_t kTracedWarps = 8;

/// What a block of saxpy would log on a GPU: it reads x, and then reads and writes y.
std::string log_of_block(const measure::TracePlan& plan, uint64_t block, uint32_t sm_count) {
  std::string bytes;
  const auto add = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  size_t buffer = 0;
  for (const auto& [point, access] : plan.launches[0].accesses) {
    for (uint32_t warp = 0; warp < kTracedWarps; ++warp) {
      add(measure::log::Header{point, events::kAllLanes, block, block,
                               static_cast<uint32_t>(block % sm_count), warp});
      for (uint32_t lane = 0; lane < kWarpSize; ++lane)
        add(launch::buffer_address(buffer) + 4 * ((block * kTracedWarps + warp) * kWarpSize + lane));
    }
    buffer = 1;
  }
  return bytes;
}

/// The analysis of a measured trace, which needs no GPU once its log has arrived.
void replay_trace(benchmark::State& state) {
  const auto blocks = static_cast<uint32_t>(4096 * state.range());
  launch::LaunchFile file = launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/saxpy.toml");
  const uint64_t count = uint64_t{blocks} * kTracedWarps * kWarpSize;
  file.launches[0].grid = {blocks, 1, 1};
  for (launch::BufferSpec& buffer : file.buffers) buffer.count = count;
  const Job job = prepare_job(file);
  const measure::TracePlan plan = measure::plan_trace(job);
  const uint64_t words = blocks * log_of_block(plan, 0, 1).size() / 8;
  const measure::Logged logged{
      words, {words, words, 0, 0}, {launch::buffer_address(0), launch::buffer_address(1)}};
  for ([[maybe_unused]] auto turn : state) {
    uint64_t block = 0;
    const report::Kernel kernel = measure::Replay(job, plan, job.device, {4 * count, 4 * count}, 1'000'000, 0)
                                      .run(0, {.blocks_per_sm = 8}, logged,
                                           [&] { return log_of_block(plan, block++, job.device.sm_count); });
    state.counters["load_requests"] = kernel.counters.at(report::counter::kLoadRequests);
  }
}
BENCHMARK(replay_trace)->Unit(benchmark::kMillisecond)->Iterations(1)->Arg(1)->Arg(10);

}  // namespace
}  // namespace warpglass
