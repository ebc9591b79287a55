#include "core/sim/machine/epochs.h"

#include <deque>

#include "core/base/errors.h"
#include "core/sim/machine/dispatcher.h"
#include "core/sim/machine/hang_watch.h"
#include "core/sim/machine/issued.h"
#include "core/sim/machine/leap.h"
#include "core/sim/machine/sleepers.h"
#include "core/sim/machine/sm.h"
#include "core/sim/timing/epoch_length.h"

namespace warpglass::sim {
namespace {

/// With less work than this in an epoch, handing it to other threads costs more than it saves.
constexpr uint64_t kMinParallelWork = 300;

/// An epoch takes about as long as this many instructions, and the step budget should bound time.
constexpr uint64_t kStepsPerEpoch = 16;

/// A long epoch can hold an SM's atomics if each has this many cycles.
constexpr uint64_t kCyclesPerRareUpdate = 4;

/// So many SMs stay in the host's cache from turn to turn.
constexpr size_t kSmsThatStayCached = 6;

/// What the end of a turn needs to know of an SM. The thread that ran the SM writes it, so that the serial
/// part reads little of each SM and leaves the rest where it is.
struct alignas(128) Status {
  std::optional<events::Cycle> next_work;
  Sm::Work done;
  uint64_t events = 0;
  std::span<cache::Transfer> sent;
  events::Cycle turn_end = 0;
  events::Cycle turn_cycles = 0;  ///< Since the last one ended.
  float average_delay = 0;
  bool has_free_slot = true;
  bool needs_global_order = false;
  bool has_failed = false;
  events::FetchList::Pieces next_turn;
};

EpochLength::Pace pace_of(const Program& program, const RunOptions& options) {
  using enum EpochLength::Pace;
  const bool polls = std::ranges::any_of(program.ops, [](const Op& op) { return op.access.is_polled; });
  // Where threads wait for each other, any store or wake-up can affect another SM at once.
  if (options.is_timed)
    return polls || program.has_clusters || options.keeps_sms_in_step ? in_step : running_ahead;
  // Each poll takes an epoch, and a back-off that is short beside that keeps no rivals apart.
  const auto sleeps = [](const BasicBlock& block) { return block.spin.sleep_location != kNoOp; };
  return polls && std::ranges::any_of(program.blocks, sleeps) ? in_step : untimed;
}

/// Those that get a block.
std::deque<Sm> make_sms(const Grid& grid, const device::Occupancy& occupancy) {
  const uint32_t group_size = grid.launch.cluster_blocks();
  const uint64_t count = std::min<uint64_t>(device::cluster_groups(grid.device, group_size) * group_size,
                                            volume(grid.launch.grid));
  const auto l1 = device::l1_geometry(grid.device, occupancy);
  std::deque<Sm> sms;
  for (uint32_t sm = 0; sm < count; ++sm) sms.emplace_back(grid, sm, occupancy.blocks_per_sm, l1);
  return sms;
}

class Epochs final : public Machine {
 public:
  Epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
         events::Observer& observer, const RunOptions& options)
      : grid_(grid),
        l2_(l2),
        pool_(pool),
        observer_(observer),
        options_(options),
        blocks_(volume(grid.launch.grid)),
        group_size_(grid.launch.cluster_blocks()),
        sms_(make_sms(grid, occupancy)),
        statuses_(sms_.size()),
        length_(grid.device, std::min<uint64_t>(blocks_, statuses_.size() * occupancy.blocks_per_sm),
                pace_of(grid.program, options)) {
    for (unsigned worker = 0; worker < pool.workers(); ++worker)
      workers_.emplace_back(grid.program).observer = &observer;
  }

  Outcome run() {
    dispatch_blocks();
    last_work_ = resident_ * volume(grid_.launch.block) / kWarpSize;
    if (options_.drive) {
      options_.drive(*this);
    } else {
      while (step()) {
      }
    }
    observe_l2(l2_.serve(crossbar_));
    observe_l2({});
    observe_updates();
    complete_outcome(outcome_);
    return std::move(outcome_);
  }

  bool step() override {
    using Ending = Outcome::Status;
    if (has_failed()) return false;
    if (!choose_running_sms() && !wake_passed_over()) {
      if (resident_ != 0) outcome_.status = Ending::hung;
      return false;
    }
    if (options_.stop.stop_requested()) throw Cancelled();
    run_in_parallel();
    end_turns();
    update_totals(run_global_order());
    outcome_.fault = first_fault();
    if (outcome_.fault) {
      outcome_.status = Ending::fault;
    } else if (const auto ending = check_for_hang()) {
      outcome_.status = *ending;
    } else if (options_.step_budget != 0 && steps_since_an_exit_ > options_.step_budget) {
      outcome_.status = Ending::undecided;
    } else {
      dispatch_blocks();
    }
    served_until_ = start_;
    start_ = end_;
    return !has_failed();
  }

  const Tally& tally() const override { return tally_; }
  bool has_failed() const override { return outcome_.status != Outcome::Status::completed; }

  Placement placement() const override {
    Placement now{.dispatched = dispatcher_.dispatched(), .cycle = end_ + cycles_leapt_};
    for (const Sm& sm : sms_) now.sms.push_back(sm.residents());
    return now;
  }

  events::CyclesSpent take_time_spent() override {
    events::CyclesSpent spent;
    for (Sm& sm : sms_) sm.take_time_spent(end_, spent);
    return spent;
  }

  events::CyclesSpent peek_time_spent() override {
    events::TimeSpent<Tick> ticks;
    std::array<Tick, events::kWaits> waiting{};
    for (Sm& sm : sms_) {
      const events::TimeSpent<Tick>& own = sm.units().clock.spent();
      for (const auto& at_location : own.waiting) {
        for (size_t wait = 0; wait < events::kWaits; ++wait) waiting[wait] += at_location[wait];
      }
      ticks.running += own.running;
      ticks.queued += own.queued;
      ticks.in_math_queue += own.in_math_queue;
    }
    ticks.waiting = {waiting};
    events::CyclesSpent spent;
    spent.add(ticks, 1 / static_cast<double>(to_ticks(1)));
    return spent;
  }

  cache::L1& l1_of(uint32_t sm) override { return sms_[sm].units().l1; }

  void leap(const Placement& placement, uint64_t max_traced) override {
    steps_since_an_exit_ = 0;
    length_.note_leap();
    watch_.check(0, sms_.front(), end_);
    pool_.run(placement.sms.size() / group_size_, [&](unsigned worker, uint32_t group) {
      std::vector<Sm*> sms(group_size_);
      for (uint32_t rank = 0; rank < group_size_; ++rank) sms[rank] = &sms_[group * group_size_ + rank];
      leap_group(grid_, sms, std::span(placement.sms).subspan(group * group_size_, group_size_),
                 workers_[worker], max_traced, end_);
    });
    dispatcher_.leap_to(placement.dispatched);
    cycles_leapt_ = placement.cycle - end_;
    resident_ = 0;
    for (size_t sm = 0; sm < sms_.size(); ++sm) {
      resident_ += sms_[sm].residents().size();
      statuses_[sm].next_work = sms_[sm].next_work();
      statuses_[sm].has_free_slot = sms_[sm].has_free_slot();
    }
    dispatch_blocks();
  }

 private:
  void complete_outcome(Outcome& outcome) {
    for (Sm& sm : sms_) outcome.cycles = std::max(outcome.cycles, sm.units().clock.cycle());
    if (!has_failed()) {
      outcome.cycles = std::max(outcome.cycles, l2_.drained_at());
      for (const Sm& sm : sms_) outcome.cycles = std::max(outcome.cycles, sm.ended_at());
    }
    if (options_.on_block) {
      for (const Sm& sm : sms_) sm.for_each_running(outcome.cycles, options_.on_block);
    }
    outcome.tally = tally_;
    if (options_.is_timed) outcome.spent = take_time_spent();
    outcome.skipped_polls = sleepers_.finish(outcome.cycles, workers_.front());
    outcome.issued = count_issued(grid_, workers_);
    for (Worker& worker : workers_) outcome.deciding_defaults.merge(worker.deciding_defaults);
    if (outcome.status == Outcome::Status::hung || outcome.status == Outcome::Status::undecided) {
      outcome.standstill = watch_.standstill(grid_);
      for (const Stalled& stalled : outcome.standstill.lanes)
        outcome.issued[stalled.location].has_stalled_lanes = true;
      outcome.standstill.steps = steps_since_an_exit_;
      outcome.standstill.blocks_waiting = dispatcher_.waiting();
      observer_.observe_sync(grid_.sync_events);
    }
  }

  void dispatch_blocks() {
    dispatcher_.dispatch(
        end_, [this](size_t sm) { return statuses_[sm].has_free_slot && statuses_[sm].turn_end <= end_; },
        [this](size_t sm) {
          ++resident_;
          statuses_[sm].has_free_slot = sms_[sm].has_free_slot();
          statuses_[sm].next_work = 0;
        });
  }

  /// Skips the epochs in which nothing would happen. False if nothing ever will.
  bool choose_running_sms() {
    const events::Cycle shortest = length_.shortest();
    events::Cycle first = std::min(cache::kNever, crossbar_.first_time() + shortest);
    for (const Status& status : statuses_)
      first =
          std::min(first, status.turn_end > end_ ? status.turn_end - 1 : status.next_work.value_or(first));
    if (first == cache::kNever) return false;
    start_ = std::max(start_, first / shortest * shortest);
    // A long epoch would pass by the SMs that are ahead.
    end_ = start_ + (ahead_.empty() ? length_.next() : shortest);
    latest_end_ = end_ + length_.run_ahead(start_, blocks_ / std::max<uint64_t>(dispatcher_.dispatched(), 1));
    running_.clear();
    for (uint32_t sm = 0; sm < statuses_.size(); ++sm) {
      const Status& status = statuses_[sm];
      if (status.turn_end <= start_ && status.next_work.value_or(end_) < end_) running_.push_back(sm);
    }
    if (group_size_ > 1) run_whole_groups();
    turn_lists_.clear();
    for (const uint32_t sm : running_) turn_lists_.push_back(statuses_[sm].next_turn);
    turn_lists_.emplace_back();
    return true;
  }

  /// Any SM may wake the others of its group.
  void run_whole_groups() {
    for (const uint32_t sm : std::exchange(running_, {})) {
      if (!running_.empty() && sm <= running_.back()) continue;
      for (uint32_t rank = 0; rank < group_size_; ++rank) running_.push_back(sm - sm % group_size_ + rank);
    }
  }

  /// Nothing else can run, so no warp is going to take the word that it was woken for.
  bool wake_passed_over() {
    sleepers_.end_turns(~events::Cycle{0});
    note_woken_sms();
    return choose_running_sms();
  }

  void note_woken_sms() {
    for (uint32_t sm : sleepers_.woken_sms()) statuses_[sm].next_work = sms_[sm].next_work();
    sleepers_.woken_sms().clear();
  }

  /// What a turn has done takes effect outside its SM only when the epochs have caught up with it.
  void end_turns() {
    for (Worker& worker : workers_) worker.next_turn = {};
    for (uint32_t sm : running_) crossbar_.send(statuses_[sm].sent);
    ahead_.insert(ahead_.end(), running_.begin(), running_.end());
    ended_.clear();
    std::erase_if(ahead_, [&](uint32_t sm) {
      if (statuses_[sm].turn_end == end_) ended_.push_back(sm);
      return statuses_[sm].turn_end == end_;
    });
    std::ranges::sort(ended_);
  }

  std::optional<Outcome::Status> check_for_hang() {
    return ended_.empty() ? std::nullopt : watch_.check(steps_since_an_exit_, sms_[ended_.front()], end_);
  }

  std::span<const events::L2Access> serve_l2() { return l2_.serve(crossbar_, start_); }

  /// What L2 serves in one epoch is observed in the next, so that the two can run side by side.
  void observe_l2(std::span<const events::L2Access> next) {
    if (!served_.empty()) observer_.observe_l2(served_);
    served_ = next;
  }

  Epoch epoch() const {
    return {start_, end_, served_until_, latest_end_, options_.is_timed, end_ - start_ > length_.shortest()};
  }

  /// The task of a group's first SM runs them all. They share their buffered stores, since a peer that sees a
  /// signal at once has to see the stores before it.
  void run_task(unsigned worker, size_t place) {
    // Its memory was fetched during the worker's last turn, if that was of the SM before it.
    events::FetchQueue& queue = workers_[worker].next_turn;
    if (!queue.is_of(turn_lists_[place])) queue = events::FetchQueue(turn_lists_[place]);
    queue.fetch_rest();
    queue = events::FetchQueue(turn_lists_[place + 1]);
    const uint32_t first = running_[place];
    if (group_size_ == 1) return run_sm(worker, first);
    if (first % group_size_ != 0) return;
    const uint32_t end = first + group_size_;
    for (uint32_t sm = first; sm < end; ++sm) sms_[sm].start_blocks(epoch());
    run_sm(worker, first);
    for (uint32_t sm = first + 1; sm < end; ++sm) {
      std::swap(sms_[sm - 1].units().stores, sms_[sm].units().stores);
      std::swap(sms_[sm - 1].units().definedness, sms_[sm].units().definedness);
      run_sm(worker, sm);
    }
    for (uint32_t sm = first; sm < end; ++sm) statuses_[sm].next_work = sms_[sm].next_work();
  }

  void run_sm(unsigned number, uint32_t index) {
    Worker& worker = workers_[number];
    Sm& sm = sms_[index];
    uint64_t events = 0;
    const auto pass_on_events = [&] {
      const events::SmBatch batch{index, sm.block_indices(), worker.requests.events(), worker.lines.events()};
      if (!batch.requests.empty()) observer_.observe_sm(number, batch);
      events += batch.requests.size() + batch.lines.size();
      worker.requests.clear();
      worker.lines.clear();
      worker.recycle();
    };
    const events::Cycle turn_end = sm.run_turn(worker, epoch(), std::ref(pass_on_events));
    pass_on_events();

    SmUnits& units = sm.units();
    Status& status = statuses_[index];
    const std::span<cache::Transfer> sent = units.l1.hand_over();
    status = {sm.next_work(),
              sm.take_work(),
              events + kWorkPerTransfer * sent.size(),
              sent,
              turn_end,
              turn_end - status.turn_end,
              static_cast<float>(units.l1.average_delay()),
              sm.has_free_slot(),
              !units.stores.is_empty() || !units.deferred.empty() || !units.sync_events.empty() ||
                  !units.updates.empty(),
              sm.failure().has_value(),
              options_.is_timed && running_.size() + ahead_.size() > kSmsThatStayCached
                  ? sm.list_next_turn(observer_)
                  : events::FetchList::Pieces{}};
  }

  void run_in_parallel() {
    if (pool_.workers() == 1 || options_.is_serial || last_work_ < kMinParallelWork) {
      observe_l2(serve_l2());
      observe_updates();
      for (size_t place = 0; place < running_.size(); ++place) run_task(0, place);
      return;
    }
    // An SM is always the same worker's, and the two long tasks each start a worker's share.
    const unsigned workers = pool_.workers();
    const auto sms_before = [&](unsigned worker) {
      return std::ranges::lower_bound(running_, statuses_.size() * worker / workers) - running_.begin();
    };
    task_starts_.resize(workers + 1);
    for (unsigned worker = 0; worker <= workers; ++worker)
      task_starts_[worker] = sms_before(worker) + std::min(worker, 2U);
    const uint32_t observing = task_starts_[1];
    std::span<const events::L2Access> served;
    pool_.run(task_starts_, [&](unsigned worker, uint32_t task) {
      if (task == 0) {
        served = serve_l2();
        observe_updates();
      } else if (task == observing) {
        observe_l2({});
      } else {
        run_task(worker, task - (task < observing ? 1 : 2));
      }
    });
    served_ = served;
  }

  /// They are observed beside the next epoch's SMs, or before any later event that has to follow them.
  void take_updates(SmUnits& units) {
    if (units.updates.empty()) return;
    if (updates_held_ == updates_.size()) updates_.emplace_back();
    updates_[updates_held_++].swap(units.updates);
  }

  void observe_updates() {
    for (std::vector<events::Update>& updates : std::span(updates_).first(std::exchange(updates_held_, 0))) {
      observer_.observe_updates(updates);
      updates.clear();
    }
  }

  /// Stores commit first, so a thread that sees an atomic also sees the stores before it. Returns whether any
  /// warp may have been woken.
  bool run_global_order() {
    deferred_.clear();
    posts_often_ = false;
    for (uint32_t index : ended_) {
      if (!statuses_[index].needs_global_order) continue;
      SmUnits& units = sms_[index].units();
      units.stores.commit();
      units.definedness.commit();
      for (const Posted& posted : units.posted) posted.apply(posted);
      units.posted.clear();
      posts_often_ |= units.updates.size() * kCyclesPerRareUpdate > statuses_[index].turn_cycles;
      std::ranges::copy(units.sync_events, std::back_inserter(grid_.sync_events));
      units.sync_events.clear();
      take_updates(units);
      for (const Deferred& one : units.deferred) deferred_.emplace_back(one, &sms_[index]);
      units.deferred.clear();
    }
    if (deferred_.empty() && grid_.sync_events.empty()) return false;

    observe_updates();
    std::ranges::stable_sort(deferred_, {}, [](const auto& one) { return one.first.warp->deferred_at; });
    for (const auto& [one, sm] : deferred_) {
      if (!sm->failure()) sm->run_deferred(workers_.front(), one, sleepers_);
      workers_.front().recycle();
      if (!sm->units().updates.empty()) observer_.observe_updates(sm->units().updates);
      sm->units().updates.clear();
    }
    sleepers_.wake_on_changes(end_ - start_);
    sleepers_.end_turns(end_);
    note_woken_sms();
    if (!grid_.sync_events.empty() && options_.is_timed) observer_.observe_sync(grid_.sync_events);
    grid_.sync_events.clear();
    return true;
  }

  void update_totals(bool has_ordered) {
    tally_.block_cycles += resident_ * (end_ - std::exchange(tally_.cycles, end_));
    Sm::Work total;
    uint64_t events = 0;
    EpochLength::Seen seen{.length = end_ - start_, .end = end_ + cycles_leapt_};
    for (uint32_t sm : ended_) {
      const Status& status = statuses_[sm];
      total.steps += status.done.steps + (has_ordered ? sms_[sm].take_work().ordered_lanes : 0);
      tally_.steps += status.done.steps;
      total.warps_ended += status.done.warps_ended;
      tally_.blocks_ended += status.done.blocks_ended;
      resident_ -= status.done.blocks_ended;
      if (status.done.blocks_ended != 0 && options_.on_block)
        sms_[sm].for_each_ended(status.done.blocks_ended, options_.on_block);
      events += status.events;
      total.busy += status.done.busy;
      seen.sm_cycles += static_cast<double>(status.turn_cycles);
      seen.delay_cycles += status.average_delay * static_cast<double>(status.turn_cycles);
    }
    for (uint32_t sm : std::span(ended_).first(has_ordered ? ended_.size() : 0)) {
      statuses_[sm].next_work = sms_[sm].next_work();
      statuses_[sm].has_failed = sms_[sm].failure().has_value();
    }
    const uint64_t work = events + total.steps / kStepsPerWork;
    if (options_.is_timed) {
      tally_.work += work;
      tally_.busy_cycles += to_cycles(total.busy);
      seen.busy_cycles = static_cast<double>(to_cycles(total.busy));
      seen.work = work;
      seen.blocks_ended = dispatcher_.dispatched() - resident_;
      seen.has_ordered = posts_often_ || !deferred_.empty() || group_size_ > 1;
      length_.note(seen);
    }
    // Work comes in bursts when warps wait for memory together, so the estimate decays slowly.
    last_work_ = std::max(work, last_work_ / 2);
    steps_since_an_exit_ = total.warps_ended != 0 ? 0 : steps_since_an_exit_ + total.steps + kStepsPerEpoch;
  }

  /// Rethrows any failure that is not a KernelFault.
  std::optional<Fault> first_fault() const {
    for (uint32_t sm : ended_) {
      if (!statuses_[sm].has_failed) continue;
      const Sm::Failure failure = sms_[sm].failure().value_or(Sm::Failure{});
      try {
        std::rethrow_exception(failure.cause);
      } catch (const KernelFault& fault) {
        return describe_fault(fault, *failure.warp, grid_.launch.block);
      }
    }
    return std::nullopt;
  }

  const Grid& grid_;
  cache::L2& l2_;
  TaskPool& pool_;
  events::Observer& observer_;
  const RunOptions& options_;

  const uint64_t blocks_;
  const uint32_t group_size_;  ///< So many consecutive SMs take the blocks of a cluster.

  std::deque<Sm> sms_;
  std::vector<Status> statuses_;
  std::deque<Worker> workers_;
  Dispatcher dispatcher_{grid_, sms_};
  Sleepers sleepers_{grid_};
  HangWatch watch_{sms_, std::max(options_.patience, options_.step_budget)};
  // The SMs whose turn begins in this epoch, goes on past it, and ends with it.
  std::vector<uint32_t> running_;
  std::vector<uint32_t> ahead_;
  std::vector<uint32_t> ended_;
  std::vector<events::FetchList::Pieces> turn_lists_;  ///< For each that is running, and then an empty one.
  std::vector<uint32_t> task_starts_;
  cache::Crossbar crossbar_;
  std::span<const events::L2Access> served_;  ///< And not yet observed.
  std::vector<std::vector<events::Update>> updates_;
  size_t updates_held_ = 0;  ///< The other lists are spare.
  std::vector<std::pair<Deferred, Sm*>> deferred_;

  EpochLength length_;
  Outcome outcome_;
  Tally tally_;
  events::Cycle served_until_ = 0;
  events::Cycle start_ = 0;
  events::Cycle end_ = 0;
  events::Cycle latest_end_ = 0;
  events::Cycle cycles_leapt_ = 0;  ///< Modulo 2^64, since a leap may go back.
  uint64_t resident_ = 0;
  bool posts_often_ = false;  ///< In this epoch.
  uint64_t last_work_ = 0;
  uint64_t steps_since_an_exit_ = 0;
};

}  // namespace

Outcome run_epochs(const Grid& grid, const device::Occupancy& occupancy, cache::L2& l2, TaskPool& pool,
                   events::Observer& observer, const RunOptions& options) {
  return Epochs(grid, occupancy, l2, pool, observer, options).run();
}

}  // namespace warpglass::sim
