#include <QMainWindow>

#include "app/ui/features.h"
#include "app/ui/file_dialog.h"
#include "app/ui/inputs.h"
#include "app/ui/launch_form.h"
#include "core/program/program.h"
#include "views/qt_text.h"

namespace warpglass::ui {
namespace {

void set_path(Workbench& bench, const std::filesystem::path& path) {
  if (!bench.path.empty() && bench.path != path) {  // what lay beside the last file is not about this one
    bench.jobs.cancel(Lane::beside);
    bench.results.set_beside(nullptr);
  }
  bench.path = path;
  bench.has_main = false;
  bench.window.setWindowTitle(views::qt_text(path.filename().string()) + " – Warpglass");
}

void edit(Workbench& bench, const std::filesystem::path& path, launch::LaunchFile file) {
  set_path(bench, path);
  bench.form.set_file(std::move(file));
  bench.form.show();
  if (!bench.results.result()) bench.results.set_result(nullptr);
}

}  // namespace

void open_file(Workbench& bench, const std::filesystem::path& path, std::optional<ncu::Decimal> decimal) {
  const InputKind kind = input_kind_of(path);
  if (kind == InputKind::report) {
    return read_report(bench, Lane::result, path, decimal, [&bench, path](SharedReport read) {
      set_path(bench, path);
      bench.form.hide();
      bench.results.set_result(std::move(read));
    });
  }
  bench.start(Lane::result, {"Opening"}, [&bench, path, kind](TaskContext&) -> Outcome {
    if (kind == InputKind::source) {
      return [&bench, path, file = launch_file_for_source(path),
              has_main = path.extension() == ".cu" && program::has_main(path)] {
        edit(bench, path, file);
        bench.has_main = has_main;
        if (has_main)
          bench.results.set_result(nullptr);  // offers to run it, even if it does not compile alone
        outline_source(bench, [&bench] { bench.results.set_result(nullptr); });
      };
    }
    return [&bench, path, file = launch::read_launch_file(path)] {
      edit(bench, path, file);
      predict(bench);
    };
  });
}

QAction* add_opening(Workbench& bench, QMenu& menu) {
  return bench.add_action(menu, "&Open…", QKeySequence::Open, [&bench] {
    ask_to_read(
        bench.window, "Open", bench.path,
        {"Sources, launch files, reports and profiles (*.cu *.cuh *.ptx *.toml *.json *.csv *.txt *.ncu-rep)",
         "Binaries and all other files (*)"},
        [&bench](const std::filesystem::path& path) { open_file(bench, path); });
  });
}

}  // namespace warpglass::ui
