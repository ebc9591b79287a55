#include <QMainWindow>
#include <QPointer>

#include "app/ui/device_editor.h"
#include "app/ui/features.h"
#include "app/ui/file_dialog.h"
#include "app/ui/launch_form.h"
#include "core/device/device_file.h"

namespace warpglass::ui {
namespace {

void edit_device(Workbench& bench) {
  const std::string start = bench.form.device();
  const QPointer editor = new DeviceEditor(bench.window, start);
  const std::filesystem::path suggested = device::is_device_path(start)
                                              ? std::filesystem::path(start)
                                              : bench.path.parent_path() / ("my-" + start);
  editor->on_save = [&bench, editor, suggested](const std::string& text) {
    ask_to_write(*editor, "Save device", suggested, {"Device file (*.toml)"},
                 [&bench, editor, text](const std::filesystem::path& path) {
                   // The editor stays open until the file is written, so that a failure loses no edit.
                   bench.write(
                       path, [text] { return text; }, "",
                       [&bench, editor, path] {
                         if (editor) editor->accept();
                         bench.form.use_device(path.string());
                         predict(bench);
                       });
                 });
  };
  editor->open();
}

}  // namespace

void add_device_editing(Workbench& bench, QMenu& menu) {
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
