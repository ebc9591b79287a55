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

/// Jobs in different slots run concurrently. A new job cancels the previous one in its slot.
enum class JobSlot {
  result,      ///< Makes the report that the views show.
  comparison,  ///< Makes the report to compare it with.
  sweep,       ///< Predicts the points of a sweep.
  replay,      ///< Runs the shown launch again for the selection. Only another selection stops it.
  file,        ///< Writes a file. Cancel does not stop it.
  page,        ///< Draws the figures of an HTML report, one per job. Cancel does not stop it.
};

/// The status bar's messages for a job.
struct Activity {
  QString preparing;  ///< Shown during Stage::compiling, and throughout a job that reports no progress.
  QString running;
};

/// Runs jobs off the UI thread, and shows their progress and a Cancel button in the status bar.
class Jobs {
 public:
  Jobs(QStatusBar& bar, const std::function<void(const std::string&)>& on_error);

  void start(JobSlot slot, Activity activity, Task task);
  void cancel(JobSlot slot);
  void cancel_all();

  bool is_busy(JobSlot slot) const { return workers_[static_cast<size_t>(slot)].is_busy(); }
  bool is_writing() const { return is_busy(JobSlot::file) || is_busy(JobSlot::page); }
  bool can_cancel() const {
    return is_busy(JobSlot::result) || is_busy(JobSlot::comparison) || is_busy(JobSlot::sweep);
  }

  /// Distinguishes a cancelled job from one that a newer job replaced.
  uint64_t count_started(JobSlot slot) const { return started_[static_cast<size_t>(slot)]; }

  /// A job started, delivered something, ended or was cancelled.
  std::function<void()> on_change;

 private:
  static constexpr size_t kSlots = 6;

  void poll();
  void show_progress();

  QStatusBar& bar_;
  QProgressBar* progress_;
  QPushButton* cancel_;
  QString shown_;  ///< The status bar's message, while it is about progress.
  QTimer poller_;
  std::array<Activity, kSlots> activities_;
  std::array<uint64_t, kSlots> started_{};
  std::array<Worker, kSlots> workers_;
};

}  // namespace warpglass::ui
