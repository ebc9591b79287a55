#include "core/predict/explore/replay.h"

#include <algorithm>

#include "core/analysis/reuse/sm_history.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"

namespace warpglass::explore {
namespace {

/// Adds each access's history to the events, and hands them to the recorders.
class Dispatcher final : public events::Observer {
 public:
  Dispatcher(const events::LaunchInfo& launch, analysis::DeviceHistory history,
             std::span<Recorder* const> recorders, events::Observer* next)
      : launch_(launch),
        sms_(launch.sm_count),
        device_(std::move(history)),
        recorders_(recorders),
        next_(next) {
    device_.begin_launch();
  }

  void observe_sm(unsigned worker, const events::SmBatch& batch) override {
    if (next_ != nullptr) next_->observe_sm(worker, batch);
    std::optional<analysis::SmHistory>& made = sms_[batch.sm];
    analysis::SmHistory& history =
        made ? *made : made.emplace(launch_.blocks_per_sm, launch_.warps_per_block());
    history.set_resident_blocks(batch.blocks);
    history.touch_all(batch.requests, batch.lines, sm_touches_);
    std::array<analysis::Touch, kWarpSize> touches;
    size_t first = 0;
    for (const events::Request& request : batch.requests) {
      const std::span<const events::LineAccess> lines = batch.lines.subspan(first, request.shape->line_count);
      for (size_t i = 0; i < lines.size(); ++i) touches[i] = sm_touches_.in_full(first++, lines[i].sectors);
      const SeenRequest seen{request, batch.sm, batch.blocks[request.slot], lines,
                             std::span(touches).first(lines.size())};
      for (Recorder* recorder : recorders_) recorder->on_request(seen);
    }
  }

  void observe_l2(std::span<const events::L2Access> accesses) override {
    if (next_ != nullptr) next_->observe_l2(accesses);
    while (!accesses.empty()) {
      const analysis::DeviceTouches& touches = device_.touch_some(accesses);
      for (size_t i = 0; i < touches.count; ++i) {
        for (Recorder* recorder : recorders_) recorder->on_l2(accesses[i], touches[i]);
      }
      accesses = accesses.subspan(touches.count);
    }
  }

  void observe_sync(std::span<const events::SyncEvent> /*events*/) override {}

 private:
  const events::LaunchInfo& launch_;
  std::vector<std::optional<analysis::SmHistory>> sms_;
  analysis::SmTouches sm_touches_;
  analysis::DeviceHistory device_;
  std::span<Recorder* const> recorders_;
  events::Observer* next_;
};

}  // namespace

std::optional<events::Cycle> replay(const ReadyLaunch& ready, const events::LaunchInfo& launch,
                                    std::span<Recorder* const> recorders, const ReplayOptions& options) {
  std::vector<cache::AllocationLog> l1_logs;
  cache::AllocationLog l2_log;
  const auto hand_over_logs = [&] {
    for (uint32_t sm = 0; sm < l1_logs.size(); ++sm) {
      if (l1_logs[sm].empty()) continue;
      for (Recorder* recorder : recorders) recorder->on_l1_allocations(sm, l1_logs[sm]);
      l1_logs[sm].clear();
    }
    for (Recorder* recorder : recorders) recorder->on_l2_allocations(l2_log);
    l2_log.clear();
  };

  cache::L2 l2 = ready.gpu.l2();
  l2.log_allocations(&l2_log);
  std::optional<events::Cycle> ends_at;
  sim::RunOptions run = ready.options;
  run.l2 = &l2;
  run.is_serial = true;
  run.on_barrier = [&](const events::BarrierWait& wait) {
    for (Recorder* recorder : recorders) recorder->on_barrier(wait);
  };
  run.drive = [&](sim::Machine& machine) {
    if (options.only_block) sim::leap_to_block(machine, *options.only_block, ready.launch);
    l1_logs.resize(machine.placement().sms.size());
    for (uint32_t sm = 0; sm < l1_logs.size(); ++sm) machine.l1_of(sm).log_allocations(&l1_logs[sm]);
    while (!ends_at && machine.step()) {
      hand_over_logs();
      const events::Cycle now = machine.tally().cycles;
      for (Recorder* recorder : recorders) recorder->on_epoch(machine);
      if (options.on_progress) options.on_progress(now);
      if (std::ranges::all_of(recorders, [&](const Recorder* one) { return one->is_done(now); })) return;
      if (machine.tally().work > options.max_work.value_or(UINT64_MAX)) ends_at = now;
    }
  };
  Dispatcher dispatcher(launch, ready.history.sampled({}), recorders, options.observer);
  ready.gpu.run(ready.program, ready.launch, dispatcher, run);
  hand_over_logs();
  return ends_at;
}

}  // namespace warpglass::explore
