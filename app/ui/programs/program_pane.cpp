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
  setWidget(splitter);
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
    if (const auto duration = report::duration_of(launch))
      remark =
          fmt::format("{}{}{}", report::readable_duration(*duration), remark.empty() ? "" : " · ", remark);
    if (launch.status != report::Status::completed) remark = name_of(launch.status);
    auto* item = new QListWidgetItem(views::qt_text(
        fmt::format("{}{}{}", views::launch_label(report, i), remark.empty() ? "" : " · ", remark)));
    item->setData(Qt::UserRole, number);
    item->setToolTip(views::plain_tooltip(report::caption_of(report, launch)));
    if (launch.status != report::Status::completed)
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
