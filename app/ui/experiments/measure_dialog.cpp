#include "app/ui/experiments/measure_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "app/ui/shell/inputs.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

enum Collected { counters_only, counters_and_trace, trace_only };

QSpinBox* new_number(int minimum, int maximum, uint64_t value, const QString& suffix, const QString& tip) {
  auto* box = new QSpinBox;
  box->setRange(minimum, maximum);
  box->setValue(static_cast<int>(value));
  box->setSuffix(suffix);
  box->setToolTip(tip);
  return box;
}

}  // namespace

MeasureDialog::MeasureDialog(QWidget& parent)
    : QDialog(&parent),
      via_(new QLineEdit),
      program_(new QLineEdit),
      gpu_(new_number(0, 1023, 0, "", "The CUDA device index")),
      collected_(new QComboBox),
      repeats_(new_number(1, 1000, measure::Options().repeats, "",
                          "The number of runs. Their spread is shown as ±.")),
      time_limit_(new_number(1, 86'400, measure::Options().time_limit.count(), " s",
                             "The limit for each run of a kernel")),
      trace_mib_(new_number(1, 1 << 20, measure::Options().trace_bytes >> 20, " MiB",
                            "GPU memory for the trace of one launch")),
      problem_(new QLabel) {
  setWindowTitle("Measure on a GPU");
  setMinimumWidth(520);
  via_->setObjectName("via");
  via_->setPlaceholderText("ssh HOST or srun -G 1; empty for this machine");
  via_->setToolTip("A command that runs a program on the GPU's machine. It must not ask for a password.");
  program_->setObjectName("remote_program");
  program_->setPlaceholderText("warpglass, from the remote PATH");
  collected_->setObjectName("collected");
  collected_->addItems({"Counters", "Counters and a trace", "Trace only (needs no counter permission)"});
  collected_->setToolTip(
      "A trace logs every memory access, for the Reuse, Sets, Sharing, Coalescing and Locks views");
  problem_->setObjectName("problem");
  problem_->setTextFormat(Qt::PlainText);
  problem_->setWordWrap(true);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  start_ = buttons->addButton("Measure", QDialogButtonBox::AcceptRole);
  start_->setObjectName("start_measuring");
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(via_, &QLineEdit::textChanged, this, &MeasureDialog::check);
  connect(collected_, &QComboBox::currentIndexChanged, this, &MeasureDialog::check);

  auto* rows = new QFormLayout(this);
  rows->addRow("&Remote command", via_);
  rows->addRow("Remote &program", program_);
  rows->addRow("&GPU", gpu_);
  rows->addRow("&Collect", collected_);
  rows->addRow("R&epeats", repeats_);
  rows->addRow("&Trace buffer", trace_mib_);
  rows->addRow("Time &limit", time_limit_);
  rows->addRow(problem_);
  rows->addRow(buttons);
  check();
}

measure::Options MeasureDialog::options() const {
  const std::string via = via_->text().trimmed().toStdString();
  return {.target = {via, via.empty() ? "" : program_->text().trimmed().toStdString(),
                     static_cast<uint32_t>(gpu_->value())},
          .repeats = static_cast<uint32_t>(repeats_->value()),
          .time_limit = std::chrono::seconds(time_limit_->value()),
          .counters = collected_->currentIndex() != trace_only,
          .trace = collected_->currentIndex() != counters_only,
          .trace_bytes = static_cast<uint64_t>(trace_mib_->value()) << 20,
          .max_lock_spans = kMaxShownSpans};
}

std::optional<std::string> MeasureDialog::obstacle() const {
  return via_->text().trimmed().isEmpty() ? local_obstacle_ : std::nullopt;
}

void MeasureDialog::showEvent(QShowEvent* event) {
  local_obstacle_ = measure::local_obstacle();  // a driver may have been installed since
  check();
  QDialog::showEvent(event);
}

void MeasureDialog::check() {
  const measure::Options chosen = options();
  program_->setEnabled(!chosen.target.via.empty());
  repeats_->setEnabled(chosen.counters);
  trace_mib_->setEnabled(chosen.trace);
  problem_->setText(views::qt_text(obstacle() ? "This machine cannot measure: " + *obstacle() : ""));
  start_->setEnabled(!obstacle());
  if (on_change) on_change();
}

}  // namespace warpglass::ui
