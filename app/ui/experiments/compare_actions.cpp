#include <QMainWindow>
#include <QMessageBox>
#include <QPushButton>

#include "app/ui/shell/features.h"
#include "app/ui/shell/file_dialog.h"
#include "app/ui/shell/inputs.h"
#include "views/plot/qt_text.h"
#include "views/widgets/report_pane.h"

namespace warpglass::ui {
namespace {

void ask_for_decimal(QWidget& parent, const std::string& problem,
                     const std::function<void(ncu::Decimal)>& use) {
  auto* question = new QMessageBox(QMessageBox::Question, "Ambiguous number", views::qt_text(problem + "."),
                                   QMessageBox::Cancel, &parent);
  question->setTextFormat(Qt::PlainText);
  question->setAttribute(Qt::WA_DeleteOnClose);
  const auto offer = [&](const char* name, const QString& text, ncu::Decimal decimal) {
    QPushButton* button = question->addButton(text, QMessageBox::AcceptRole);
    button->setObjectName(name);
    QObject::connect(button, &QPushButton::clicked, &parent, [use, decimal] { use(decimal); });
  };
  offer("point", "Decimal point: 1,234.5", ncu::Decimal::point);
  offer("comma", "Decimal comma: 1.234,5", ncu::Decimal::comma);
  question->open();
}

}  // namespace

void read_report(Workbench& bench, JobSlot slot, const std::filesystem::path& path,
                 std::optional<ncu::Decimal> decimal, const std::function<void(SharedReport)>& use) {
  bench.start(slot, {"Reading"}, [&bench, slot, path, decimal, use](TaskContext& context) -> Outcome {
    try {
      return [use, read = std::make_shared<const report::Report>(
                       ncu::read_report_or_profile(path, decimal, context.stop))] { use(read); };
    } catch (const ncu::AmbiguousNumber& error) {
      return [&bench, slot, path, use, problem = std::string(error.what())] {
        ask_for_decimal(bench.window, problem, [&bench, slot, path, use](ncu::Decimal chosen) {
          read_report(bench, slot, path, chosen, use);
        });
      };
    }
  });
}

void open_comparison(Workbench& bench, const std::filesystem::path& path,
                     std::optional<ncu::Decimal> decimal) {
  const auto use = [&bench, path](SharedReport read) {
    bench.results.set_other_report(std::move(read), views::qt_text(path.filename().string()));
    if (bench.results.result() || bench.jobs.is_busy(JobSlot::result)) bench.results.pane().show_comparison();
    predict_as_measured(bench);
  };
  if (input_kind_of(path) != InputKind::launch_file)
    return read_report(bench, JobSlot::comparison, path, decimal, use);
  PredictOptions options;
  if (bench.results.result()) options.measured = report::conditions_of(*bench.results.result());
  bench.start(JobSlot::comparison, {"Preparing the comparison", "Predicting the comparison"},
              [path, use, options](TaskContext& context) {
                return [use, other = std::make_shared<const report::Report>(predict_launches(
                                 launch::read_launch_file(path), options, context.progress, context.stop))] {
                  use(other);
                };
              });
}

void add_compare_actions(Workbench& bench, QMenu& menu) {
  bench.add_action(menu, "&Import a profile or a report…", Qt::CTRL | Qt::Key_I, [&bench] {
    ask_to_read(
        bench.window, "Import", bench.path,
        {"Nsight Compute output and reports (*.csv *.tsv *.txt *.log *.ncu-rep *.ncu-repz *.json *.toml)",
         "All files (*)"},
        [&bench](const std::filesystem::path& path) { open_comparison(bench, path); });
  });
  bench.add_action(
      menu, "Keep as &baseline", Qt::CTRL | Qt::Key_B, [&bench] { bench.results.pin_baseline(); },
      [&bench] { return bench.results.result() != nullptr; });
  bench.add_action(
      menu, "S&top comparing", Qt::CTRL | Qt::SHIFT | Qt::Key_B, [&bench] { bench.results.stop_comparing(); },
      [&bench] { return bench.results.other_report() != nullptr; });
}

}  // namespace warpglass::ui
