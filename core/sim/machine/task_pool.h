#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <thread>
#include <vector>

namespace warpglass::sim {

/// Runs rounds of short tasks, thousands of rounds per second. A round waits for its tasks and not for its
/// threads, so a descheduled thread delays nothing, as it would at a std::barrier.
class TaskPool {
 public:
  using Task = std::function<void(unsigned worker, uint32_t task)>;

  explicit TaskPool(unsigned workers);
  ~TaskPool();

  unsigned workers() const { return static_cast<unsigned>(shares_.size()); }

  /// The caller is worker 0. Each worker starts on its own run of tasks, so that from round to round an SM
  /// tends to stay in one core's cache, and then helps with the others' from their far end. If a task
  /// throws, the rest are skipped and the exception is passed on.
  void run(uint32_t count, const Task& task);
  /// With the first task of each worker's run, and then the count.
  void run(std::span<const uint32_t> starts, const Task& task);

 private:
  struct Range {
    uint32_t first = 0;
    uint32_t end = 0;
  };
  struct alignas(64) Share {
    std::atomic<uint64_t> range;
  };

  void work(unsigned worker);
  void serve(unsigned worker);

  std::vector<Share> shares_;
  const Task* task_ = nullptr;
  std::atomic<uint32_t> unfinished_ = 0;
  std::atomic<uint32_t> round_ = 0;
  std::atomic<bool> has_error_ = false;
  std::exception_ptr error_;
  std::atomic<bool> is_closing_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace warpglass::sim
