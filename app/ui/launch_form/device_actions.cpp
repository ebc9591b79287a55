#include <QMainWindow>
#include <QPointer>

#include "app/ui/editor/backup.h"
#include "app/ui/launch_form/device_editor.h"
#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/work_folder.h"
#include "core/device/device_file.h"
#include "core/measure/client/measure.h"

namespace warpglass::ui {
namespace {

/// The driver is loaded in a child process.
device::Device local_gpu(const std::stop_token& stop) {
  if (const auto obstacle = measure::local_obstacle()) throw MissingToolError(*obstacle);
  const WorkFolder folder;
  const std::filesystem::path file = folder.path() / "gpu.toml";
  write_file(file, measure::device_file_from_gpu({}, stop));
  return device::load_device(file.string());
}

// The editor may close meanwhile, so only the outcomes touch it.
Task gpu_reading_task(const QPointer<DeviceEditor>& editor) {
  return [editor](TaskContext& context) -> Outcome {
    try {
      return [editor, device = local_gpu(context.stop)] {
        if (editor) editor->show_device(device);
      };
    } catch (const std::runtime_error& error) {
      return [editor, cause = std::string(error.what())] {
        if (editor) editor->show_failure("Cannot query the GPU: " + cause);
      };
    }
  };
}

/// The editor writes no comments, so a file that has comments is backed up before it is replaced.
void keep_comments_of(const std::filesystem::path& path) {
  constexpr uint64_t kMaxFileBytes = 16 << 20;
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return;
  if (read_file(path, kMaxFileBytes).find('#') != std::string::npos) make_backup(path);
}

void edit_device(Workbench& bench) {
  const std::string start = bench.form.device();
  const QPointer editor = new DeviceEditor(bench.window, start);
  const std::filesystem::path suggested =
      names_toml_file(start) ? std::filesystem::path(start) : bench.path.parent_path() / ("my-" + start);
  editor->on_save = [&bench, editor, suggested](const std::string& text) {
    ask_to_write(*editor, "Save device", suggested, {"Device file (*.toml)"},
                 [&bench, editor, text](const std::filesystem::path& path) {
                   // The editor stays open until the file is written, so that a failure loses no edit.
                   bench.write(
                       path,
                       [text, path] {
                         keep_comments_of(path);
                         return text;
                       },
                       "",
                       [&bench, editor, path] {
                         if (editor) editor->accept();
                         bench.form.use_device(path.string());
                         predict(bench);
                       });
                 });
  };
  editor->on_read_gpu = [&bench, editor] {
    if (bench.jobs.is_busy(JobSlot::comparison))
      return editor->show_failure("Wait for the running comparison to end.");
    bench.start(JobSlot::comparison, {"Querying the GPU"}, gpu_reading_task(editor));
  };
  editor->open();
}

}  // namespace

void add_device_actions(Workbench& bench, QMenu& menu) {
  bench.form.on_edit_device = [&bench] { edit_device(bench); };
  bench.add_action(menu, "Edit the &device…", Qt::CTRL | Qt::Key_D, bench.form.on_edit_device,
                   [&bench] { return !bench.form.isHidden(); });
  bench.add_action(
      menu, "&Use a device file…", {},
      [&bench] {
        ask_to_read(bench.window, "Use a device file", bench.path, {"Device file (*.toml)"},
                    [&bench](const std::filesystem::path& path) {
                      bench.form.use_device(path.string());
                      bench.form.on_predict();
                    });
      },
      [&bench] { return !bench.form.isHidden(); });
}

}  // namespace warpglass::ui
