#include "app/ui/programs/program_pane.h"

#include <fmt/core.h>

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>

#include "app/ui/shell/chrome.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"
#include "core/report/run_time.h"
#include "views/figures/pages/program.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {

ProgramPane::ProgramPane()
    : state_(new QLabel),
      cancel_(new QPushButton("Cancel")),
      launches_(new QListWidget),
      output_(new QPlainTextEdit) {
  constexpr int kMaxLines = 10'000;
  setObjectName("program_pane");
  setWindowTitle("Program output");
  toggleViewAction()->setText("Program &output");
  state_->setObjectName("program_state");
  state_->setTextFormat(Qt::PlainText);
  state_->setMinimumWidth(1);
  cancel_->setObjectName("cancel_program");
  connect(cancel_, &QPushButton::clicked, this, [this] { on_cancel(); });
  auto* dismiss = new QPushButton("Hide");
  connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
  auto* bar = new QFrame;
  bar->setObjectName("program_bar");
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(10, 3, 8, 3);
  row->addWidget(state_, 1);
  row->addWidget(cancel_);
  row->addWidget(dismiss);
  setTitleBarWidget(bar);
  setFeatures(DockWidgetClosable);

  launches_->setObjectName("program_launches");
  launches_->setAccessibleName("The program's launches");
  launches_->setFrameShape(QFrame::NoFrame);
  launches_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  connect(launches_, &QListWidget::currentRowChanged, this, [this](int launch) {
    if (launch >= 0) on_launch_chosen(launch);
  });
  output_->setObjectName("program_output");
  output_->setAccessibleName("The program's output");
  output_->setFrameShape(QFrame::NoFrame);
  output_->setReadOnly(true);
  output_->setMaximumBlockCount(kMaxLines);
  output_->setPlaceholderText("No output");
  auto* splitter = new QSplitter;
  splitter->addWidget(launches_);
  splitter->addWidget(output_);
  splitter->setStretchFactor(1, 1);
  splitter->setSizes({280, 1000});
  auto* body = new QWidget;
  auto* column = new QVBoxLayout(body);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(new_launch_buttons());
  column->addWidget(splitter, 1);
  setWidget(body);
}

QWidget* ProgramPane::new_launch_buttons() {
  auto* buttons = new QWidget;
  auto* row = new QHBoxLayout(buttons);
  row->setContentsMargins(10, 2, 8, 2);
  offered_ = new QLabel;
  offered_->setObjectName("offered_launch");
  offered_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  row->addWidget(offered_, 1);
  const auto add = [&](LaunchAction action, const char* name, const QString& text, const QString& tip) {
    auto* button = actions_[action] = new QPushButton(text);
    button->setObjectName(name);
    button->setToolTip(tip);
    connect(button, &QPushButton::clicked, this, [this, action] { on_launch_action(action); });
    row->addWidget(button);
  };
  add(LaunchAction::back, "back_to_program", "Back to the program",
      "Show all of the program's launches again");
  add(LaunchAction::analyse, "analyse_launch", "Analyse",
      "Run the program again, and keep this launch's details");
  add(LaunchAction::open, "open_launch", "Open on its own",
      "Run the program up to this launch, and put the launch in the form with its data, to edit or replay "
      "it");
  add(LaunchAction::what_if, "what_if_launch", "What if…", "Open this launch on its own, and try a what-if");
  add(LaunchAction::measure, "measure_launch", "Measure…",
      "Open this launch on its own, and measure it on a GPU");
  buttons->hide();
  return buttons;
}

void ProgramPane::offer(std::optional<Offer> launch) {
  offered_->parentWidget()->setVisible(launch.has_value());
  if (!launch) return;
  offered_->setText(
      QString(launch->is_alone ? "Launch %1, from a cold L2" : "Launch %1").arg(launch->number));
  actions_.at(LaunchAction::back)->setVisible(launch->is_alone);
  actions_.at(LaunchAction::analyse)->setVisible(!launch->is_listed && !launch->is_alone);
  actions_.at(LaunchAction::open)->setVisible(!launch->is_alone);
}

void ProgramPane::clear() {
  const QSignalBlocker quiet(launches_);
  launches_->clear();
  output_->clear();
  decoder_.resetState();
  column_ = 0;
}

void ProgramPane::show_state(const QString& text, bool is_running, bool has_failed) {
  set_style_flag(*state_, "failed", has_failed);
  state_->setText(text);
  cancel_->setEnabled(is_running);
  cancel_->setVisible(is_running);
}

void ProgramPane::add_output(std::string_view bytes) {
  constexpr int kLongestLine = 1000;  // Qt takes seconds to lay out a line of megabytes
  if (bytes.empty()) return;
  const QString decoded = decoder_(QByteArrayView(bytes));
  QString text;
  for (const QChar letter : decoded) {
    if (letter.unicode() < 0x20 && letter != u'\n' && letter != u'\t') continue;
    if (letter != u'\n' && column_ >= kLongestLine && !letter.isLowSurrogate()) {
      text += u'\n';
      column_ = 0;
    }
    column_ = letter == u'\n' ? 0 : column_ + 1;
    text += letter;
  }
  QScrollBar& scroll = *output_->verticalScrollBar();
  const bool follows = scroll.value() == scroll.maximum();
  QTextCursor end(output_->document());
  end.movePosition(QTextCursor::End);
  end.insertText(text);
  if (follows) scroll.setValue(scroll.maximum());
}

void ProgramPane::add_launches(const report::Report& report) {
  const QSignalBlocker quiet(launches_);
  for (int i = 0; i < std::ssize(report.kernels); ++i) {
    const report::Kernel& launch = report.kernels[i];
    const qulonglong number = views::launch_number(report, i);
    while (i < launches_->count() && launches_->item(i)->data(Qt::UserRole) != number)
      delete launches_->takeItem(i);  // a costlier launch has replaced it in the report
    if (i < launches_->count()) continue;
    const size_t findings = launch.findings ? launch.findings->size() : 0;
    std::string remark = findings > 0 ? report::counted(findings, "finding") : "";
    if (report::has_hazard(launch)) remark = report::readable_name(launch.findings->front().rule);
    if (const auto duration = report::duration_of(launch))
      remark =
          fmt::format("{}{}{}", report::readable_duration(*duration), remark.empty() ? "" : " · ", remark);
    if (launch.status != report::Status::completed) remark = name_of(launch.status);
    auto* item = new QListWidgetItem(views::qt_text(
        fmt::format("{}{}{}", views::launch_label(report, i), remark.empty() ? "" : " · ", remark)));
    item->setData(Qt::UserRole, number);
    item->setToolTip(views::plain_tooltip(report::caption_of(report, launch)));
    if (launch.status != report::Status::completed || report::has_hazard(launch))
      item->setForeground(views::qt_colour(views::colour::kVermilion));
    launches_->addItem(item);
  }
}

void ProgramPane::mark_launch(std::optional<size_t> launch) {
  const QSignalBlocker quiet(launches_);
  const int row = launch ? static_cast<int>(*launch) : -1;
  if (row != launches_->currentRow()) launches_->setCurrentRow(row);
}

}  // namespace warpglass::ui
