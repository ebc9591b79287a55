#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "app/ui/shell/chrome.h"
#include "app/ui/shell/jobs.h"
#include "app/ui/shell/results.h"

class QAction;
class QKeySequence;
class QMainWindow;
class QMenu;

namespace warpglass::ui {

class LaunchForm;

/// Errors are always marked in the source pane. A banner would move the views while the user types.
enum class Errors { in_banner, in_pane };

/// The state and services that the window's features share.
class Workbench {
 public:
  explicit Workbench(QMainWindow& owner);

  /// Starts a job that the user asked for, and hides the previous error.
  void start(JobSlot slot, Activity activity, Task task);

  /// Writes a file off the UI thread, and then calls `then` if it is given.
  void write(const std::filesystem::path& target, std::function<std::string()> content,
             const QString& remark = {}, std::function<void()> then = {});

  void show_error(const std::string& message, const std::vector<Remedy>& remedies = {});

  /// Brings the form's pane to the front.
  void show_form();

  /// Calls `act`, and shows the InputError that it may throw.
  void attempt(const std::function<void()>& act);

  /// Adds a menu entry that is enabled while `is_enabled` returns true, or always if that is empty.
  QAction* add_action(QMenu& menu, const QString& text, const QKeySequence& keys, std::function<void()> act,
                      std::function<bool()> is_enabled = {});

  /// Calls `update` now, and whenever the jobs, the results or the current view change.
  void watch(std::function<void()> update);

  /// Asks every guard about its unsaved edits, before the file or the window closes.
  bool may_leave() const;

  std::vector<std::function<bool()>> guards;  ///< Each may ask the user, and refuses with false.
  /// Receives the files that a compilation read, and its error if it failed.
  std::function<void(const std::vector<std::string>& includes, const std::string& error)> on_compiled;
  /// Runs the open source as a program, with the settings of its last run if there was one.
  std::function<void(Errors)> run_program;
  std::function<void()> ask_what_if;  ///< Each opens its dialog.
  std::function<void()> ask_to_measure;
  QMainWindow& window;
  LaunchForm& form;
  Results& results;
  Jobs jobs;
  std::filesystem::path path;        ///< The open file.
  uint64_t predicting_job = 0;       ///< The latest JobSlot::result job that compiled or predicted the form.
  bool has_main = false;             ///< The open file is a source that defines main.
  bool keeps_form_in_front = false;  ///< Otherwise the file's first result raises the source pane.

 private:
  void notify() const;

  std::vector<std::function<void()>> watchers_;
};

}  // namespace warpglass::ui
