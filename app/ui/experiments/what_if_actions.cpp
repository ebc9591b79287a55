#include <QInputDialog>
#include <QMainWindow>
#include <QRegularExpression>

#include "app/ui/shell/features.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/predict/predict.h"
#include "views/plot/qt_text.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

constexpr auto kForms =
    "<p>Predict the effect of a change without editing the kernel. Separate several changes with + or "
    "spaces.</p>"
    "<table cellpadding='2'>"
    "<tr><td><code>soa:BUFFER[:RECORD_BYTES]</code></td><td>Convert an array of structures to a structure of "
    "arrays</td></tr>"
    "<tr><td><code>reorder:BUFFER</code></td><td>Group threads by the tag that they read</td></tr>"
    "<tr><td><code>fuse:TEMPORARY_BUFFER</code></td><td>Fuse the launches that write and read this "
    "buffer</td></tr>"
    "<tr><td><code>pad:ARRAY:ROW_BYTES:EXTRA_BYTES</code> &nbsp; </td><td>Pad each row</td></tr>"
    "<tr><td><code>blocks:tiles:WIDTH[:HEIGHT]</code></td><td>Schedule blocks tile by tile</td></tr>"
    "<tr><td><code>blocks:sharing</code></td><td>Place blocks that share data on the same "
    "SM</td></tr></table>";

/// The latest what-if that was compared with a result.
struct Trial {
  SharedReport before;
  SharedReport after;
  PredictOptions options;
};

/// Selects the first launch that the what-if changed, unless it changed the selected one.
void select_changed_launch(views::ReportPane& pane, const report::Report& after) {
  const auto is_changed = [](const report::Kernel& kernel) { return kernel.what_ifs.has_value(); };
  if (is_changed(after.kernels[pane.selection().kernel])) return;
  const auto first = std::ranges::find_if(after.kernels, is_changed);
  if (first != after.kernels.end()) pane.select_launch(first - after.kernels.begin());
}

void try_options(Workbench& bench, const std::shared_ptr<Trial>& trial, const PredictOptions& options) {
  const Recipe& recipe = *bench.results.recipe();
  const QString name = views::qt_text("what if " + joined(options.what_ifs, " + ") + recipe.caveat);
  const auto task = [&bench, trial, options, name, run = recipe.run,
                     before = bench.results.result()](TaskContext& context) {
    return [&bench, trial, name,
            done = Trial{before, std::make_shared<const report::Report>(run(options, context)), options}] {
      if (bench.results.result() != done.before) return;
      *trial = done;
      bench.results.show_what_if(done.after, name);
      select_changed_launch(bench.results.pane(), *done.after);
      bench.results.pane().show_comparison();
    };
  };
  bench.start(JobSlot::comparison, {"Preparing the what-if", "Predicting the what-if"}, task);
}

/// A finding in a what-if's report is tried on top of that what-if.
void try_finding(Workbench& bench, const std::shared_ptr<Trial>& trial, const report::Finding& finding) {
  const Results& results = bench.results;
  if (results.shows_estimate())
    throw InputError("Wait for the prediction to finish before trying a what-if.");
  const bool adds = results.shown() == trial->after;
  if (!results.recipe() || (!adds && results.shown() != results.result())) {
    throw InputError(
        "This report was not predicted in this window, so it cannot be run again. Predict its launch, or run "
        "warpglass predict with --what-if " +
        *finding.what_if);
  }
  try_options(bench, trial, with_what_if_of(finding, adds ? trial->options : results.recipe()->options));
}

void try_typed(Workbench& bench, const std::shared_ptr<Trial>& trial, const QString& text) {
  if (!bench.results.recipe()) throw InputError("Predict a launch before trying a what-if.");
  PredictOptions options = bench.results.recipe()->options;
  for (const QString& spec : text.split(QRegularExpression(R"([\s+]+)"), Qt::SkipEmptyParts)) {
    if (spec != "--what-if") options.what_ifs.push_back(spec.toStdString());
  }
  if (options.what_ifs.empty()) throw InputError("Type a what-if, such as soa:BUFFER.");
  try_options(bench, trial, options);
}

QString buffers_markup(const report::Report& report) {
  constexpr size_t kMaxNames = 12;
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (names.size() < kMaxNames && std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const report::Kernel& kernel : report.kernels) {
    for (const report::Buffer& buffer : kernel.buffers) add(buffer.name);
    for (const report::Line& line : kernel.lines) {
      for (const report::Access& access : line.accesses) {
        if (access.space == report::Space::shared) add(access.buffer);
      }
    }
  }
  if (names.empty()) return {};
  return views::qt_text("<p>Buffers and shared arrays: " + views::html::code(joined(names)) + "</p>");
}

}  // namespace

void add_what_if_actions(Workbench& bench, QMenu& menu) {
  const auto trial = std::make_shared<Trial>();
  bench.results.pane().on_finding_tried = [&bench, trial](const report::Finding& finding) {
    bench.attempt([&] { try_finding(bench, trial, finding); });
  };

  auto* dialog = new QInputDialog(&bench.window);
  dialog->setObjectName("what_if");
  dialog->setWindowTitle("What if");
  dialog->setOkButtonText("Predict");
  QObject::connect(dialog, &QDialog::accepted, dialog, [&bench, trial, dialog] {
    bench.attempt([&] { try_typed(bench, trial, dialog->textValue()); });
  });
  bench.ask_what_if = [&bench, dialog] {
    dialog->setLabelText(kForms + buffers_markup(*bench.results.result()));
    dialog->open();
  };
  bench.add_action(menu, "&What if…", Qt::Key_F7, bench.ask_what_if,
                   [&bench] { return bench.results.recipe().has_value(); });

  // Drop the what-if when the result changes, or it would look like a what-if of the new result.
  bench.watch([&bench, trial] {
    if (!trial->after || bench.results.result() == trial->before) return;
    if (std::exchange(*trial, {}).after == bench.results.other_report())
      bench.results.set_other_report(nullptr);
  });
}

}  // namespace warpglass::ui
