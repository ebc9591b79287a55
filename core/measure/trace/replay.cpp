#include "core/measure/trace/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/analysis/profile.h"
#include "core/measure/trace/log.h"
#include "core/measure/trace/log_reader.h"
#include "core/predict/launch_runner.h"
#include "core/report/document/readable.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"
#include "core/sim/events/expansion.h"
#include "core/sim/gpu.h"
#include "core/sim/machine/memory.h"

namespace warpglass::measure {
namespace {

/// The model's caches for one launch. The log has settled the order, so each access is served at once.
class CacheFeeder {
 public:
  CacheFeeder(const device::Device& device, const device::CacheGeometry& l1, sim::Memory& memory,
              cache::L2& l2, analysis::Profile& profile, uint32_t warps_per_block, uint32_t stack_bytes)
      : device_(device),
        geometry_(l1),
        memory_(memory),
        l2_(l2),
        profile_(profile),
        warps_per_block_(warps_per_block),
        stack_bytes_(std::max(stack_bytes, 16U)),
        l1s_(device.sm_count) {}

  void feed(const LoggedAccess& logged) {
    // The log's timer moves in steps, and all that has been fed came before this one.
    if (profile_.activity().wants_reading(logged.time)) profile_.read_activity(logged.time, {});
    const sim::Access& access = logged.point->access;
    events::Shape shape{{.mask = logged.mask, .width = access.width}, {}, logged.offsets};
    events::Request whole{{logged.time, logged.instruction, logged.buffer, static_cast<uint8_t>(logged.slot),
                           static_cast<uint8_t>(logged.warp), events::Space::global, access.operation},
                          &shape,
                          logged.origin};
    events::LineId first_line = 0;
    if (logged.space == ptx::Space::local) {
      whole.space = events::Space::local;
      // The address at which the GPU's stack starts is unknown, and does not matter.
      for (int64_t& offset : shape.offsets) offset %= stack_bytes_;
      first_line = sim::first_local_line(
          logged.sm * device_.warps_per_sm + logged.slot * warps_per_block_ + logged.warp, stack_bytes_);
    } else if (logged.space == ptx::Space::shared) {
      whole.space = events::Space::shared;
      events::measure_wavefronts(shape, access.banking);
    } else {
      whole.continues = logged.continues;
      events::measure_sectors(shape);
      first_line = memory_.regions()[logged.buffer].first_line();
    }
    events::expand(
        whole, access.banking, logged.reload_instruction, [&]() -> events::Shape& { return part_; },
        [&](const events::Request& request) { serve(logged, request, first_line); });
  }

 private:
  void serve(const LoggedAccess& access, const events::Request& request, events::LineId first_line) {
    std::optional<cache::L1>& l1 = l1s_[access.sm];
    if (!l1) l1.emplace(device_, geometry_, access.sm);
    l1->begin_turn(cache::kNever);
    l1->advance_to(~events::Cycle{0});
    const cache::Policy policy =
        request.space == events::Space::local ? cache::Policy::normal : access.point->access.policy;
    std::array<events::LineAccess, kWarpSize> lines;
    l1->access(request, first_line, access.blocks[access.slot], policy, lines.data());
    profile_.observe_sm(0,
                        {access.sm, access.blocks, {&request, 1}, {lines.data(), request.shape->line_count}});
    profile_.observe_l2(l2_.serve(l1->hand_over()));
  }

  const device::Device& device_;
  device::CacheGeometry geometry_;
  sim::Memory& memory_;
  cache::L2& l2_;
  analysis::Profile& profile_;
  uint32_t warps_per_block_;
  uint32_t stack_bytes_;
  std::vector<std::optional<cache::L1>> l1s_;
  events::Shape part_;  ///< Of the request being served, where an access makes several.
};

void place_shared_arrays(const TracePlan& plan, const Logged& logged, events::LaunchInfo& launch) {
  launch.shared_arrays.clear();
  for (size_t index = 0; index < plan.shared_arrays.size(); ++index) {
    if (const uint64_t noted = logged.table.at(log::shared_arrays + index); noted != 0)
      launch.shared_arrays.push_back(
          {ptx::short_name(plan.shared_arrays[index]->name), static_cast<uint32_t>(noted - 1) % (1 << 24)});
  }
  std::ranges::sort(launch.shared_arrays, {}, &events::SharedArray::offset);
  if (launch.shared_arrays.empty()) return;
  launch.shared_bytes = std::max<uint64_t>(launch.shared_bytes + launch.shared_arrays.front().offset,
                                           launch.shared_arrays.back().offset);
}

void describe_log(const Logged& logged, LogReader& reader, uint32_t clock_khz, report::Kernel& kernel) {
  const uint64_t needed = logged.table.at(log::cursor);
  const double share = needed > reader.words_read()
                           ? static_cast<double>(reader.words_read()) / static_cast<double>(needed)
                           : 1;
  kernel.measurement.emplace().trace = {reader.requests(), 8 * needed, share, clock_khz / 1000.0,
                                        reader.tick_ns()};
  if (share < 1) {
    kernel.warnings.push_back(
        fmt::format("The trace's log filled, so reuse, sets, sharing, buffers and locks cover only the first "
                    "{} of the launch. --trace-mib {} would have held it all.",
                    report::readable_percent(100 * share), (needed >> 17) + 1));
  }
  if (reader.strays() != 0) {
    kernel.warnings.push_back(
        fmt::format("The trace leaves out lanes of {} that were in no buffer: in the malloc heap or a grid's "
                    "barrier, or out of bounds.",
                    report::counted(reader.strays(), "request")));
  }
  if (reader.waited_on().is_cut())
    kernel.warnings.push_back(
        fmt::format("Locks were followed through only their first {} accesses.", SyncOrder::kMaxEvents));
}

}  // namespace

struct Replay::Parts {
  const Job& job;
  const TracePlan& plan;
  device::Device device;
  std::vector<uint64_t> buffer_bytes;
  uint32_t clock_khz;
  uint64_t max_lock_spans;
  sim::Memory memory{job.workload};
  cache::L2 l2{device};
  analysis::DeviceHistory history{};
};

Replay::Replay(const Job& job, const TracePlan& plan, const device::Device& device,
               std::vector<uint64_t> buffer_bytes, uint32_t clock_khz, uint64_t max_lock_spans)
    : parts_(new Parts{job, plan, device, std::move(buffer_bytes), clock_khz, max_lock_spans}) {}

Replay::~Replay() = default;

report::Kernel Replay::run(size_t launch, const device::Occupancy& occupancy, const Logged& logged,
                           const std::function<std::string()>& next_chunk) {
  const device::Device& device = parts_->device;
  const launch::BoundLaunch& bound = parts_->job.workload.launches.at(launch);
  const TracedLaunch& traced = parts_->plan.launches[launch];
  const sim::Program& program = traced.program;
  const device::CacheGeometry l1 = device::l1_geometry(device, occupancy);
  events::LaunchInfo described = sim::describe_launch(program, bound, device, occupancy, parts_->memory);
  described.blocks_per_sm = std::clamp(occupancy.blocks_per_sm, 1U, 64 / described.warps_per_block());
  place_shared_arrays(parts_->plan, logged, described);

  analysis::Profile profile(described, 1, parts_->history, parts_->max_lock_spans);
  CacheFeeder caches(device, l1, parts_->memory, parts_->l2, profile, described.warps_per_block(),
                     program.stack_bytes);
  LogReader reader(
      parts_->plan, launch, logged,
      {parts_->buffer_bytes, described.threads_per_block, device.sm_count, described.blocks_per_sm,
       parts_->clock_khz},
      [&](const LoggedAccess& access) { caches.feed(access); },
      [&](const events::SyncEvent& event) { profile.observe_sync({&event, 1}); },
      [&](const events::BlockLife& life) { profile.activity().add(life); });
  for (uint64_t bytes = 0; bytes < 8 * logged.words;) {
    const std::string chunk = next_chunk();
    reader.read(chunk);
    bytes += chunk.size();
  }
  reader.finish();
  profile.read_activity(reader.time() + 1, {});
  profile.observe_sync(reader.waited_on().finish());
  parts_->l2.end_launch();

  report::Kernel kernel{.name = bound.kernel.name,
                        .grid = bound.grid,
                        .block = bound.block,
                        .data_dependent = program.deciding != 0,
                        .warnings = traced.warnings};
  analysis::Sums sums = profile.take_sums();
  profile.finish(sums, {}, reader.time() + 1, std::nullopt,
                 describe_instructions(parts_->job.source.module, bound), kernel);
  describe_log(logged, reader, parts_->clock_khz, kernel);
  return kernel;
}

}  // namespace warpglass::measure
