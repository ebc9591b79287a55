#pragma once

#include <QString>
#include <QTimer>
#include <array>
#include <functional>
#include <string>

#include "app/ui/shell/worker.h"

class QProgressBar;
class QPushButton;
class QStatusBar;

namespace warpglass::ui {

/// Jobs in different lanes run at once, and in one lane the newest wins.
enum class Lane {
  result,  ///< Makes the report that the views show.
  beside,  ///< Makes the one that it is compared with.
  sweep,   ///< Predicts the points of a sweep.
  file,    ///< Writes a file. Cancel leaves it alone.
  page,    ///< Draws the figures of a whole report, step by step. Cancel leaves it alone too.
};

/// What the status bar says of a job.
struct Activity {
  QString preparing;  ///< While its progress is at Stage::compiling; a job that reports none stays there.
  QString running;
};

/// Runs any job off the window's thread, and shows its progress in the status bar beside a Cancel button.
class Jobs {
 public:
  Jobs(QStatusBar& bar, const std::function<void(const std::string&)>& on_error);

  void start(Lane lane, Activity activity, Task task);
  void cancel(Lane lane);
  void cancel_all();

  bool is_busy(Lane lane) const { return workers_[static_cast<size_t>(lane)].is_busy(); }
  bool is_writing() const { return is_busy(Lane::file) || is_busy(Lane::page); }
  bool can_cancel() const { return is_busy(Lane::result) || is_busy(Lane::beside) || is_busy(Lane::sweep); }

  /// Tells a job that was cancelled from one that another overtook.
  uint64_t count_started(Lane lane) const { return started_[static_cast<size_t>(lane)]; }

  /// A job started, delivered something, ended or was cancelled.
  std::function<void()> on_change;

 private:
  static constexpr size_t kLanes = 5;

  void poll();
  void show_progress();

  QStatusBar& bar_;
  QProgressBar* progress_;
  QPushButton* cancel_;
  QString shown_;  ///< The status bar's message, while it is about progress.
  QTimer poller_;
  std::array<Activity, kLanes> activities_;
  std::array<uint64_t, kLanes> started_{};
  std::array<Worker, kLanes> workers_;
};

}  // namespace warpglass::ui
