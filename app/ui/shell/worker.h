#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "core/base/progress.h"

namespace warpglass::ui {

/// Work that a task hands back to its owner's thread.
using Outcome = std::function<void()>;

/// A running task's interface to its worker.
class TaskContext {
 public:
  Progress progress;
  std::stop_token stop;

  /// Posts a partial result. It replaces one that has not been delivered yet.
  void post(Outcome interim);

 private:
  friend class Worker;
  Outcome take_posted();

  std::mutex mutex_;
  Outcome posted_;
};

using Task = std::function<Outcome(TaskContext&)>;

/// Runs tasks off its owner's thread. Only the newest task's outcomes are delivered, and only from `poll`, so
/// no task ever touches its owner. Destroying the worker stops its tasks and waits for them.
class Worker {
 public:
  /// `on_error` is given the message of a task that threw.
  explicit Worker(std::function<void(const std::string&)> on_error) : on_error_(std::move(on_error)) {}
  ~Worker() { cancel(); }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Cancels the running task, without waiting for it.
  void start(Task task);
  void cancel();
  void poll();

  /// The progress of the task whose outcome is awaited; null if there is none.
  const Progress* progress() const { return awaited_ ? &awaited_->context.progress : nullptr; }
  bool is_busy() const { return awaited_ != nullptr; }

  /// Whether `poll` has nothing left to do, even for cancelled tasks.
  bool is_idle() const { return runs_.empty(); }

 private:
  struct Run {
    TaskContext context;
    Outcome outcome;
    std::atomic<bool> is_done = false;
    std::jthread thread;  ///< Last, so that it is joined before the rest is destroyed.
  };

  std::function<void(const std::string&)> on_error_;
  std::list<Run> runs_;
  Run* awaited_ = nullptr;
};

}  // namespace warpglass::ui
