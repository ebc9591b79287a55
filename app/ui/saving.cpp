#include <QMainWindow>

#include "app/ui/features.h"
#include "app/ui/file_dialog.h"
#include "app/ui/inputs.h"
#include "views/plot/export.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

void ask_to_save(Workbench& bench) {
  ask_to_write(bench.window, "Save report", bench.path, {"Report (*.json)"},
               [&bench, saved = bench.results.shown()](const std::filesystem::path& path) {
                 bench.write(
                     path, [saved] { return saved_json(*saved); },
                     saving_cuts_spans(*saved) ? ", without the latest lock spans" : "");
               });
}

}  // namespace

void ask_to_export(Workbench& bench, QWidget& parent, const views::Figure& figure,
                   const std::vector<SharedReport>& kept) {
  // A run may end while the dialog is open, so the figure and the reports that it refers to are taken now.
  const auto export_to = [&bench, kept, figure](const std::filesystem::path& path) {
    bench.attempt([&] {
      bench.write(path,
                  [bytes = views::render_figure(figure, views::image_format_of(path))] { return bytes; });
    });
  };
  ask_to_write(parent, "Export figure", bench.path, {"PNG (*.png)", "PDF (*.pdf)", "SVG (*.svg)"}, export_to);
}

void add_saving(Workbench& bench, QMenu& menu) {
  const auto can_write = [&bench] { return bench.results.shown() && !bench.jobs.is_busy(Lane::file); };
  bench.add_action(
      menu, "&Save report…", QKeySequence::Save, [&bench] { ask_to_save(bench); },
      [&bench, can_write] { return can_write() && !bench.results.shows_estimate(); });
  bench.add_action(
      menu, "&Export figure…", Qt::CTRL | Qt::Key_E,
      [&bench] {
        const Results& results = bench.results;
        ask_to_export(bench, bench.window, *results.pane().current_figure(),
                      {results.shown(), results.compared()});
      },
      [&bench, can_write] { return can_write() && bench.results.pane().shows_figure(); });
}

}  // namespace warpglass::ui
