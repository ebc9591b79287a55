#include <QAction>
#include <QDockWidget>
#include <QMainWindow>
#include <QMessageBox>
#include <QStatusBar>
#include <QToolButton>

#include "app/ui/editor/backup.h"
#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "core/base/files.h"
#include "core/base/work_folder.h"
#include "core/launch/launch_writer.h"
#include "core/report/document/readable.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

bool has_unsaved_launch(const Workbench& bench) {
  return !bench.form.isHidden() && input_kind_of(bench.path) == InputKind::launch_file &&
         bench.form.is_edited();
}

/// What the form held when the user asked to save it.
struct FormToSave {
  FormState state;
  launch::LaunchFile file;
  std::filesystem::path was_open;
};

/// Returns the work that remains for the UI thread. Throws InputError.
Outcome write_launch_file(Workbench& bench, const FormToSave& form, const std::filesystem::path& path) {
  if (input_kind_of(path) != InputKind::launch_file)
    throw InputError("A launch file's name must end in .toml: " + path.string());
  if (std::ranges::count(WorkFolder::all(), form.file.folder) != 0) {
    throw InputError(
        "This launch's data was taken from the program, and is temporary. To keep a launch with its "
        "data, use warpglass run --save FOLDER.");
  }
  check_can_save(form.state);
  const std::string text = launch::launch_file_text(form.file, path.parent_path());
  std::string message = "Wrote " + path.string();
  // Arguments cannot be checked against a source that does not compile.
  const bool can_go = form.state.outline.module && launch::is_as_written(path, form.state.opened);
  if (std::error_code error; std::filesystem::exists(path, error) && !can_go)
    message += ". The previous version is in " + make_backup(path).filename().string();
  write_file(path, text);
  return [&bench, path, message, was_open = form.was_open, typed = form.state.text,
          saved = launch::read_launch_file(path)] {
    bench.window.statusBar()->showMessage(views::qt_text(message));
    if (bench.path != was_open || bench.form.text() != typed) return;  // later edits are still unsaved
    bench.form.set_saved_file(saved);
    name_open_file(bench, path);
  };
}

FormToSave form_to_save(Workbench& bench) {
  bench.form.commit_kernel();
  return {bench.form.state(), bench.form.edited_file(), bench.path};
}

void save_launches_as(Workbench& bench, const std::filesystem::path& path) {
  bench.attempt([&] {
    bench.start(JobSlot::file, {}, [&bench, path, form = form_to_save(bench)](TaskContext&) {
      return write_launch_file(bench, form, path);
    });
  });
}

void ask_to_save_launches(Workbench& bench) {
  bench.attempt([&] {
    bench.form.commit_kernel();
    bench.form.file_to_run();  // report an error before the user chooses a name
    ask_to_write(bench.window, "Save as launch file", bench.path, {"Launch file (*.toml)"},
                 [&bench](const std::filesystem::path& path) { save_launches_as(bench, path); });
  });
}

bool may_drop_launch_edits(Workbench& bench) {
  bench.form.commit_kernel();
  if (!has_unsaved_launch(bench)) return true;
  bench.show_form();  // so that the user sees what the question is about
  QMessageBox question(QMessageBox::Warning, "Unsaved launch",
                       "Save the form's changes to " + views::qt_text(bench.path.filename().string()) + "?",
                       QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, &bench.window);
  question.setObjectName("unsaved_launch");
  question.setTextFormat(Qt::PlainText);
  if (!launch::is_as_written(bench.path, bench.form.opened_file()))
    question.setInformativeText(
        "Saving rewrites the file. The current version, with its comments and any outside changes, is kept "
        "as a .bak file.");
  const int answer = question.exec();
  bool may_drop = answer == QMessageBox::Discard;
  if (answer == QMessageBox::Save) {
    bench.attempt([&] {
      write_launch_file(bench, form_to_save(bench), bench.path)();
      may_drop = true;
    });
  }
  return may_drop;
}

}  // namespace

void add_launch_file_actions(Workbench& bench, QMenu& menu) {
  QAction* save = bench.add_action(
      menu, "Save as &launch file…", Qt::CTRL | Qt::Key_L, [&bench] { ask_to_save_launches(bench); },
      [&bench] { return !bench.form.isHidden() && !bench.jobs.is_busy(JobSlot::file); });
  save->setIconText("Save…");
  save->setToolTip("Save the form as a launch file, which the command line also runs (Ctrl+L)");
  auto* button = new QToolButton;
  button->setDefaultAction(save);
  bench.form.add_tool(button);
  bench.guards.emplace_back([&bench] { return may_drop_launch_edits(bench); });

  // The form may be behind another pane, so its tab shows unsaved changes and errors.
  bench.form.on_checked = [&bench](size_t errors) {
    QString title = has_unsaved_launch(bench) ? "Launch •" : "Launch";
    if (errors > 0) title += " (" + views::qt_text(report::counted(errors, "error")) + ")";
    auto* dock = qobject_cast<QDockWidget*>(bench.form.parentWidget());
    const QString entry = dock->toggleViewAction()->text();
    dock->setWindowTitle(title);
    dock->toggleViewAction()->setText(entry);
  };
}

}  // namespace warpglass::ui
