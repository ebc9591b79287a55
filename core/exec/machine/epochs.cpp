#include "core/exec/machine/epochs.h"

#include <deque>
#include <mutex>

#include "core/exec/changes/changes.h"
#include "core/exec/machine/hang_watch.h"
#include "core/exec/machine/issued.h"
#include "core/exec/machine/sleepers.h"
#include "core/exec/machine/sm.h"
#include "core/support/errors.h"

namespace warpglass::exec {
namespace {

/// With less work than this in an epoch, handing it to other threads costs more than it saves.
constexpr uint64_t kStepsWorthSharing = 400;

/// An epoch takes about as long as this many instructions, and the step budget should bound time.
constexpr uint64_t kStepsPerEpoch = 16;

class Epochs {
 public:
  Epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
         trace::Observer& observer)
      : grid_(grid),
        l2_(l2),
        pool_(pool),
        observer_(observer),
        length_(std::max<trace::Cycle>(1, grid.device.l2.latency / 2)),
        blocks_(volume(grid.launch.grid)) {
    const auto l1 = device::l1_geometry(grid.device, occupancy);
    for (uint32_t sm = 0; sm < std::min<uint64_t>(grid.device.sm_count, blocks_); ++sm) {
      sms_.emplace_back(grid, sm, occupancy.blocks_per_sm, l1);
    }
    for (unsigned worker = 0; worker < pool.workers(); ++worker) workers_.emplace_back(grid.program);
  }

  Outcome run(const RunOptions& options) {
    using Status = Outcome::Status;
    Outcome outcome;
    for (dispatch_blocks(); choose_running_sms(); ++epoch_) {
      if (options.stop.stop_requested()) throw Cancelled();
      run_in_parallel();
      run_global_order();
      take_stock();
      outcome.fault = first_fault();
      if (outcome.fault) {
        outcome.status = Status::fault;
      } else if (watch_.finds_hang(steps_since_an_exit_, *running_.front(), (epoch_ + 1) * length_)) {
        outcome.status = Status::hung;
      } else if (steps_since_an_exit_ > options.step_budget) {
        outcome.status = Status::undecided;
      }
      if (outcome.status != Status::completed) {
        ++epoch_;
        serve_l2();
        break;
      }
      dispatch_blocks();
      if (options.on_progress) options.on_progress(blocks_ended_);
    }
    if (outcome.status == Status::completed && blocks_ended_ < blocks_) outcome.status = Status::hung;
    sum_up(outcome);
    return outcome;
  }

 private:
  void sum_up(Outcome& outcome) {
    for (Sm& sm : sms_) outcome.cycles = std::max(outcome.cycles, to_cycles(sm.units().clock));
    outcome.issued = count_issued(grid_, workers_);
    if (outcome.status == Outcome::Status::hung || outcome.status == Outcome::Status::undecided) {
      outcome.standstill = watch_.standstill(grid_);
      for (const Stalled& stalled : outcome.standstill.lanes)
        outcome.issued[stalled.place].has_stalled_lanes = true;
      outcome.standstill.blocks_waiting = blocks_ - next_block_;
      sleepers_.report_all(outcome.cycles);
      observer_.observe_sync(grid_.sync_events);
    }
    outcome.skipped_polls = sleepers_.skipped_requests();
  }

  /// One block to each SM with room in turn, for as long as any has.
  void dispatch_blocks() {
    for (size_t full = 0; next_block_ < blocks_ && full < sms_.size();
         next_sm_ = (next_sm_ + 1) % sms_.size()) {
      Sm& sm = sms_[next_sm_];
      full = sm.has_room() ? 0 : full + 1;
      if (sm.has_room()) sm.assign(block_in_turn(grid_.program, next_block_++));
    }
  }

  /// Skips the epochs in which nothing would happen. False if nothing ever will.
  bool choose_running_sms() {
    std::optional<trace::Cycle> first;
    for (const Sm& sm : sms_) {
      if (const auto next = sm.next_work()) first = std::min(*next, first.value_or(*next));
    }
    if (!first) return false;
    epoch_ = std::max(epoch_, *first / length_);
    running_.clear();
    for (Sm& sm : sms_) {
      const auto next = sm.next_work();
      if (next && *next / length_ <= epoch_) running_.push_back(&sm);
    }
    return true;
  }

  void serve_l2() {
    outboxes_.clear();
    for (Sm* sm : running_) outboxes_.push_back(&sm->units().l1.sent_in(epoch_ - 1));
    const auto accesses = l2_.serve(outboxes_);
    if (!accesses.empty()) observer_.observe_l2(accesses);
  }

  void run_sm(unsigned number, Sm& sm) {
    Worker& worker = workers_[number];
    sm.run_epoch(worker, epoch_, epoch_ * length_, (epoch_ + 1) * length_);
    if (!worker.requests.empty()) {
      observer_.observe_sm(number, {sm.units().index, sm.block_indices(), worker.requests, worker.lines});
    }
    worker.requests.clear();
    worker.lines.clear();
    worker.shapes.recycle();
  }

  void run_in_parallel() {
    if (pool_.workers() == 1 || last_steps_ < kStepsWorthSharing) {
      serve_l2();
      for (Sm* sm : running_) run_sm(0, *sm);
      return;
    }
    std::exception_ptr error;
    std::mutex error_lock;
    pool_.run(running_.size() + 1, [&](unsigned worker, uint32_t task) {
      try {
        task == 0 ? serve_l2() : run_sm(worker, *running_[task - 1]);
      } catch (...) {
        const std::scoped_lock lock(error_lock);
        error = std::current_exception();
      }
    });
    if (error) std::rethrow_exception(error);
  }

  /// Stores go first, so whoever sees an atomic also sees what its thread wrote before it.
  void run_global_order() {
    deferred_.clear();
    for (Sm* sm : running_) {
      sm->units().stores.commit();
      std::ranges::copy(sm->units().sync_events, std::back_inserter(grid_.sync_events));
      sm->units().sync_events.clear();
      for (const Deferred& one : sm->units().deferred) deferred_.emplace_back(one, sm);
      sm->units().deferred.clear();
    }
    std::ranges::stable_sort(deferred_, {}, [](const auto& one) { return one.first.warp->deferred_at; });
    for (const auto& [one, sm] : deferred_) {
      if (!sm->failure()) sm->run_deferred(workers_.front(), one);
    }
    workers_.front().shapes.recycle();
    sleepers_.wake_on_changes();
    for (Sm* sm : running_) sleepers_.admit(sm->units());
    if (!grid_.sync_events.empty()) observer_.observe_sync(grid_.sync_events);
    grid_.sync_events.clear();
  }

  void take_stock() {
    Sm::Work total;
    for (Sm* sm : running_) {
      const Sm::Work work = sm->take_work();
      total.steps += work.steps;
      total.warps_ended += work.warps_ended;
      blocks_ended_ += work.blocks_ended;
    }
    // Warps that wait for memory together make work come in bursts, so quiet epochs are forgiven.
    last_steps_ = std::max(total.steps, last_steps_ / 2);
    steps_since_an_exit_ = total.warps_ended != 0 ? 0 : steps_since_an_exit_ + total.steps + kStepsPerEpoch;
  }

  /// Passes on any failure that is not the kernel's.
  std::optional<Fault> first_fault() const {
    for (const Sm* sm : running_) {
      if (!sm->failure()) continue;
      try {
        std::rethrow_exception(sm->failure()->cause);
      } catch (const KernelFault& fault) {
        const Warp& warp = *sm->failure()->warp;
        const Dim3 thread = place_of(warp.index * kLanes + fault.lane, grid_.launch.block);
        return Fault{fault.op->place, warp.block->place, thread, fault.what, fault.buffer};
      }
    }
    return std::nullopt;
  }

  const Grid& grid_;
  cache::L2& l2_;
  TaskPool& pool_;
  trace::Observer& observer_;
  const trace::Cycle length_;
  const uint64_t blocks_;

  std::deque<Sm> sms_;
  std::deque<Worker> workers_;
  Sleepers sleepers_{grid_};
  HangWatch watch_{sms_};
  std::vector<Sm*> running_;
  std::vector<std::vector<cache::Transfer>*> outboxes_;
  std::vector<std::pair<Deferred, Sm*>> deferred_;

  uint64_t epoch_ = 0;
  uint64_t next_block_ = 0;
  size_t next_sm_ = 0;
  uint64_t blocks_ended_ = 0;
  uint64_t last_steps_ = 0;
  uint64_t steps_since_an_exit_ = 0;
};

}  // namespace

Outcome run_epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
                   trace::Observer& observer, const RunOptions& options) {
  return Epochs(grid, occupancy, l2, pool, observer).run(options);
}

}  // namespace warpglass::exec
