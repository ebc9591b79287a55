#include <fmt/core.h>

#include <QMainWindow>
#include <QPushButton>

#include "app/ui/experiments/measure_dialog.h"
#include "app/ui/launch_form/launch_form.h"
#include "app/ui/shell/features.h"
#include "core/report/document/readable.h"
#include "views/plot/qt_text.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

Task measurement_task(Workbench& bench, launch::LaunchFile file, measure::Options options) {
  // Only the first result switches to the Compare tab, so that later ones do not interrupt the user.
  const auto has_shown = std::make_shared<bool>(false);
  const auto outcome_of = [&bench, has_shown,
                           launches = file.launches.size()](report::Report measured) -> Outcome {
    std::string name = fmt::format("the measurement on {}", report::device_label(measured.device));
    if (measured.kernels.size() < launches)
      name += fmt::format(", {} of {} launches", measured.kernels.size(), launches);
    return [&bench, has_shown, name, shared = std::make_shared<const report::Report>(std::move(measured))] {
      if (shared->kernels.empty()) return;
      bench.results.set_other_report(shared, views::qt_text(name));
      if (!std::exchange(*has_shown, true)) bench.results.pane().show_comparison();
      predict_as_measured(bench);
    };
  };
  return [file = std::move(file), options = std::move(options), outcome_of](TaskContext& context) mutable {
    options.on_launch = [&](const report::Report& so_far) { context.post(outcome_of(so_far)); };
    return outcome_of(
        measure::measure(prepare_job(file, context.stop), options, context.progress, context.stop));
  };
}

void start_measuring(Workbench& bench, const measure::Options& options) {
  bench.form.commit_kernel();
  bench.attempt([&] {
    bench.start(JobSlot::comparison, {"Connecting to the GPU", "Measuring"},
                measurement_task(bench, bench.form.file_to_run(), options));
    predict(bench);  // the form may have changed, and both reports must describe the same launches
  });
}

}  // namespace

void add_measure_actions(Workbench& bench, QMenu& menu) {
  auto* dialog = new MeasureDialog(bench.window);
  auto* button = new QPushButton;
  button->setObjectName("measure");
  bench.form.add_button(button);
  dialog->on_change = [dialog, button] {
    const std::optional<std::string> obstacle = dialog->obstacle();
    button->setText(obstacle ? "&Measure… (no GPU)" : "&Measure…");
    button->setToolTip(
        views::plain_tooltip(obstacle.value_or("Run every launch on a GPU, and compare (F6)")));
  };
  dialog->on_change();
  QObject::connect(button, &QPushButton::clicked, dialog, &QDialog::open);
  QObject::connect(dialog, &QDialog::accepted, button,
                   [&bench, dialog] { start_measuring(bench, dialog->options()); });
  bench.ask_to_measure = [dialog] { dialog->open(); };
  bench.add_action(menu, "&Measure on a GPU…", Qt::Key_F6, bench.ask_to_measure,
                   [&bench] { return !bench.form.isHidden(); });
}

}  // namespace warpglass::ui
