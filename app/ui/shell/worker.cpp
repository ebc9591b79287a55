#include "app/ui/shell/worker.h"

#include <exception>
#include <utility>

#include "core/base/out_of_memory.h"

namespace warpglass::ui {

void TaskContext::post(Outcome interim) {
  const std::scoped_lock lock(mutex_);
  posted_ = std::move(interim);
}

Outcome TaskContext::take_posted() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(posted_, nullptr);
}

void Worker::start(Task task) {
  cancel();
  Run& run = runs_.emplace_back();
  const auto fail = [this, &run](const std::exception& error) {
    // What was posted before the failure still stands.
    run.outcome = [this, posted = run.context.take_posted(), message = std::string(message_of(error))] {
      if (posted) posted();
      on_error_(message);
    };
  };
  try {
    run.thread = std::jthread([&run, fail, task = std::move(task)](const std::stop_token& stop) {
      run.context.stop = stop;
      try {
        run.outcome = task(run.context);
      } catch (const std::exception& error) {
        fail(error);
      }
      run.is_done = true;
    });
  } catch (const std::exception& no_thread) {
    fail(no_thread);
    run.is_done = true;
  }
  awaited_ = &run;
}

void Worker::cancel() {
  if (awaited_) std::exchange(awaited_, nullptr)->thread.request_stop();
}

void Worker::poll() {
  Outcome outcome;
  if (awaited_) {
    outcome = awaited_->is_done ? std::move(std::exchange(awaited_, nullptr)->outcome)
                                : awaited_->context.take_posted();
  }
  runs_.remove_if([this](const Run& run) { return &run != awaited_ && run.is_done; });
  if (outcome) outcome();
}

}  // namespace warpglass::ui
