#include "app/ui/shell/workbench.h"

#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QStatusBar>

#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/chrome.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "views/plot/qt_text.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {

Workbench::Workbench(QMainWindow& owner)
    : window(owner),
      form(*new LaunchForm),
      results(*new Results),
      jobs(*owner.statusBar(), [this](const std::string& message) { show_error(message); }) {
  auto* dock = new QDockWidget("Launch");
  dock->setObjectName("form_dock");
  dock->setWidget(&form);
  dock->setFocusProxy(&form);
  window.addDockWidget(Qt::LeftDockWidgetArea, dock);
  window.setCentralWidget(&results);
  form.hide();

  form.on_launch_chosen = [this](size_t launch) { results.pane().select_launch(launch); };
  jobs.on_change = results.on_change = results.pane().on_shown = [this] { notify(); };
}

void Workbench::start(JobSlot slot, Activity activity, Task task) {
  results.banner().hide();
  jobs.start(slot, std::move(activity), std::move(task));
}

void Workbench::write(const std::filesystem::path& target, std::function<std::string()> content,
                      const QString& remark, std::function<void()> then) {
  start(JobSlot::file, {},
        [this, target, remark, content = std::move(content), then = std::move(then)](TaskContext&) {
          write_file(target, content());
          return [this, target, remark, then] {
            window.statusBar()->showMessage("Wrote " + views::qt_text(target.string()) + remark);
            if (then) then();
          };
        });
}

void Workbench::show_error(const std::string& message, const std::vector<Remedy>& remedies) {
  results.banner().show_message(views::qt_text(message), remedies);
  window.statusBar()->showMessage(results.result() ? "The views still show the previous result." : "");
}

void Workbench::show_form() {
  form.parentWidget()->show();
  form.parentWidget()->raise();
}

void Workbench::attempt(const std::function<void()>& act) {
  try {
    act();
  } catch (const InputError& error) {
    show_error(error.what());
  }
}

QAction* Workbench::add_action(QMenu& menu, const QString& text, const QKeySequence& keys,
                               std::function<void()> act, std::function<bool()> is_enabled) {
  QAction* action = menu.addAction(text, &window, std::move(act));
  action->setShortcut(keys);
  if (is_enabled) watch([action, is_enabled = std::move(is_enabled)] { action->setEnabled(is_enabled()); });
  return action;
}

void Workbench::watch(std::function<void()> update) {
  update();
  watchers_.push_back(std::move(update));
}

bool Workbench::may_leave() const {
  return std::ranges::all_of(guards, [](const auto& guard) { return guard(); });
}

void Workbench::notify() const {
  for (const auto& update : watchers_) update();
}

}  // namespace warpglass::ui
