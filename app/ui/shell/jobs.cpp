#include "app/ui/shell/jobs.h"

#include <QProgressBar>
#include <QPushButton>
#include <QStatusBar>
#include <algorithm>

namespace warpglass::ui {

Jobs::Jobs(QStatusBar& bar, const std::function<void(const std::string&)>& on_error)
    : bar_(bar),
      progress_(new QProgressBar),
      cancel_(new QPushButton("Cancel")),
      workers_{Worker(on_error), Worker(on_error), Worker(on_error),
               Worker(on_error), Worker(on_error), Worker(on_error)} {
  progress_->setFixedSize(220, 8);
  progress_->setTextVisible(false);
  cancel_->setObjectName("cancel");
  QObject::connect(cancel_, &QPushButton::clicked, &poller_, [this] { cancel_all(); });
  QObject::connect(&poller_, &QTimer::timeout, &poller_, [this] { poll(); });
  bar.addPermanentWidget(progress_);
  bar.addPermanentWidget(cancel_);
  bar.setMinimumHeight(cancel_->sizeHint().height() + 6);  // otherwise the views would jump with each run
  show_progress();
}

void Jobs::start(JobSlot slot, Activity activity, Task task) {
  constexpr int kPollMilliseconds = 25;
  ++started_[static_cast<size_t>(slot)];
  activities_[static_cast<size_t>(slot)] = std::move(activity);
  workers_[static_cast<size_t>(slot)].start(std::move(task));
  poller_.start(kPollMilliseconds);
  show_progress();
}

void Jobs::cancel(JobSlot slot) {
  workers_[static_cast<size_t>(slot)].cancel();
  show_progress();
}

void Jobs::cancel_all() {
  for (const JobSlot slot : {JobSlot::result, JobSlot::comparison, JobSlot::sweep}) cancel(slot);
  bar_.showMessage("Cancelled");
}

void Jobs::poll() {
  for (Worker& worker : workers_) worker.poll();
  if (std::ranges::all_of(workers_, &Worker::is_idle)) poller_.stop();
  show_progress();
}

void Jobs::show_progress() {
  constexpr int kSteps = 1000;
  QStringList messages;
  for (const JobSlot slot : {JobSlot::replay, JobSlot::sweep, JobSlot::comparison, JobSlot::result}) {
    const Progress* progress = workers_[static_cast<size_t>(slot)].progress();
    if (!progress) continue;
    const Activity& activity = activities_[static_cast<size_t>(slot)];
    const bool has_started = progress->stage != Progress::Stage::compiling;
    const auto steps = static_cast<int>(kSteps * progress->fraction);
    progress_->setMaximum(has_started ? kSteps : 0);
    progress_->setValue(steps);
    messages.prepend(has_started ? QString("%1… %2%").arg(activity.running).arg(100 * steps / kSteps)
                                 : activity.preparing + "…");
  }
  const bool is_ours = bar_.currentMessage() == shown_;
  shown_ = messages.join("    ");
  if (is_ours || !shown_.isEmpty()) bar_.showMessage(shown_);
  cancel_->setVisible(can_cancel());
  progress_->setVisible(can_cancel());
  if (on_change) on_change();
}

}  // namespace warpglass::ui
