#include "core/sim/machine/task_pool.h"

#include <bit>

namespace warpglass::sim {
namespace {

/// Waking a sleeping thread takes about as long as a round, so it spins for a while before it sleeps.
void await_change(const std::atomic<uint32_t>& watched, uint32_t from) {
  constexpr int kSpins = 400;
  for (int look = 0; look < kSpins && watched == from; ++look) std::this_thread::yield();
  watched.wait(from);
}

}  // namespace

TaskPool::TaskPool(unsigned workers) : shares_(workers) {}

TaskPool::~TaskPool() {
  is_closing_ = true;
  ++round_;
  round_.notify_all();
}

void TaskPool::run(uint32_t count, const Task& task) {
  std::vector<uint32_t> starts(workers() + 1);
  for (unsigned worker = 0; worker <= workers(); ++worker)
    starts[worker] = uint64_t{count} * worker / workers();
  run(starts, task);
}

void TaskPool::run(std::span<const uint32_t> starts, const Task& task) {
  while (threads_.size() + 1 < workers()) {
    threads_.emplace_back([this, worker = threads_.size() + 1] { serve(worker); });
  }
  task_ = &task;
  unfinished_ = starts.back();
  for (unsigned worker = 0; worker < workers(); ++worker) {
    const Range range{starts[worker], starts[worker + 1]};
    shares_[worker].range = std::bit_cast<uint64_t>(range);
  }
  ++round_;
  round_.notify_all();
  work(0);
  for (uint32_t left = unfinished_; left != 0; left = unfinished_) await_change(unfinished_, left);
  if (has_error_.exchange(false)) std::rethrow_exception(error_);
}

void TaskPool::work(unsigned worker) {
  for (unsigned step = 0; step < workers(); ++step) {
    auto& share = shares_[(worker + step) % workers()].range;
    for (uint64_t seen = share;;) {
      auto rest = std::bit_cast<Range>(seen);
      if (rest.first == rest.end) break;
      const uint32_t taken = step == 0 ? rest.first++ : --rest.end;
      if (!share.compare_exchange_weak(seen, std::bit_cast<uint64_t>(rest))) continue;
      try {
        if (!has_error_.load(std::memory_order_relaxed)) (*task_)(worker, taken);
      } catch (...) {
        if (!has_error_.exchange(true)) error_ = std::current_exception();
      }
      if (--unfinished_ == 0) unfinished_.notify_one();
      seen = share;
    }
  }
}

void TaskPool::serve(unsigned worker) {
  for (uint32_t round = round_; !is_closing_; round = round_) {
    work(worker);
    await_change(round_, round);
  }
}

}  // namespace warpglass::sim
