#include "app/ui/experiments/sweep_dialog.h"

#include <fmt/core.h>

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <algorithm>

#include "core/base/errors.h"
#include "core/report/document/glossary.h"
#include "views/figures/parts.h"
#include "views/plot/plot.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

QPushButton* new_sweep_button(const QString& text, const char* name, const std::function<void()>& act) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, button, [&act] { act(); });
  return button;
}

QComboBox* new_sweep_box(const QString& name, int letters) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->setMinimumContentsLength(letters);
  box->setMaxVisibleItems(24);
  return box;
}

}  // namespace

SweepDialog::SweepDialog(QWidget& parent)
    : QDialog(&parent),
      wanted_counter_(report::counter::kDuration),
      counter_(new_sweep_box("sweep_counter", 20)),
      launch_(new_sweep_box("sweep_launch", 11)),
      across_(new_sweep_box("sweep_across", 9)),
      start_(new_sweep_button("Start", "start_sweep", on_start)),
      cancel_(new_sweep_button("Cancel", "cancel_sweep", on_cancel)),
      save_(new_sweep_button("Save CSV…", "save_sweep", on_save)),
      export_(new_sweep_button("Export figure…", "export_sweep", on_export)),
      state_(new QLabel),
      problem_(new QLabel),
      plot_(new views::Plot) {
  constexpr int kRedrawMilliseconds = 200;
  setWindowTitle("Sweep");
  setObjectName("sweep");
  start_->setDefault(true);
  state_->setObjectName("sweep_state");
  problem_->setObjectName("problem");
  problem_->setTextFormat(Qt::PlainText);
  problem_->setWordWrap(true);
  problem_->hide();
  redrawing_.setSingleShot(true);
  redrawing_.setInterval(kRedrawMilliseconds);
  connect(&redrawing_, &QTimer::timeout, this, &SweepDialog::redraw);

  auto* scroll = new QScrollArea;
  scroll->setBackgroundRole(QPalette::Base);
  scroll->setWidgetResizable(true);
  scroll->setWidget(plot_);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(new_axis_rows());
  layout->addWidget(problem_);
  layout->addWidget(scroll, 1);
  layout->addLayout(new_plot_controls());
  resize(920, 630);
  show_state();
}

QLayout* SweepDialog::new_axis_rows() {
  constexpr std::array<std::array<const char*, 2>, 3> kExamples = {
      {{"block", "64,128,256 or 32..1024*2"}, {"device", "t4,a100,h100"}, {"arg.n", "0..64+16"}}};
  auto* grid = new QGridLayout;
  for (int i = 0; i < std::ssize(rows_); ++i) {
    AxisRow& row = rows_[i];
    row = {new_sweep_box(QString("sweep_key%1").arg(i), 18), new QLineEdit};
    row.key->setEditable(true);
    row.key->setInsertPolicy(QComboBox::NoInsert);
    row.key->setCompleter(nullptr);
    row.key->lineEdit()->setPlaceholderText(QString("such as ") + kExamples[i][0]);
    row.key->setToolTip(
        "You can also type define.NAME, arg.NAME or any device parameter.\nKeys joined by + change "
        "together.");
    row.values->setObjectName(QString("sweep_values%1").arg(i));
    row.values->setPlaceholderText(QString("such as ") + kExamples[i][1]);
    row.key->setAccessibleName(QString("Key %1").arg(i + 1));
    row.values->setAccessibleName(QString("Values %1").arg(i + 1));
    grid->addWidget(new QLabel(i == 0 ? "Vary" : "and"), i, 0);
    grid->addWidget(row.key, i, 1);
    grid->addWidget(new QLabel("over"), i, 2);
    grid->addWidget(row.values, i, 3);
  }
  grid->addWidget(start_, 0, 4);
  grid->addWidget(cancel_, 1, 4);
  grid->addWidget(state_, 2, 4, Qt::AlignCenter);
  grid->setColumnMinimumWidth(4, 170);
  grid->setColumnStretch(3, 1);
  return grid;
}

QLayout* SweepDialog::new_plot_controls() {
  auto* controls = new QHBoxLayout;
  controls->addWidget(new QLabel("Plot"));
  controls->addWidget(counter_, 1);
  controls->addWidget(launch_);
  controls->addWidget(new QLabel("against"));
  controls->addWidget(across_);
  controls->addSpacing(24);
  controls->addWidget(save_);
  controls->addWidget(export_);
  connect(counter_, &QComboBox::activated, this,
          [this] { wanted_counter_ = counter_->currentData().toString(); });
  for (QComboBox* box : {counter_, launch_, across_})
    connect(box, &QComboBox::activated, this, &SweepDialog::redraw);
  counter_->setAccessibleName("Counter to plot");
  launch_->setAccessibleName("Launch to plot");
  across_->setAccessibleName("Key on the x axis");
  launch_->hide();
  plot_->set_figure(
      {.title = "Sweep",
       .rows = {{200,
                 {views::absent_panel(
                     "", "The form's launches are predicted for every combination of the values above.")}}}});
  return controls;
}

void SweepDialog::suggest_keys(const QStringList& keys) {
  for (const AxisRow& row : rows_) {
    const QString typed = row.key->currentText();
    row.key->clear();
    row.key->addItems(keys);
    row.key->setCurrentIndex(-1);
    row.key->setEditText(typed.isEmpty() && &row == rows_.data() ? keys.value(0) : typed);
  }
  rows_[0].values->setFocus();
}

std::vector<sweep::Axis> SweepDialog::typed_axes() const {
  std::vector<sweep::Axis> axes;
  for (const AxisRow& row : rows_) {
    const std::string key = row.key->currentText().trimmed().toStdString();
    const std::string values = row.values->text().trimmed().toStdString();
    if (values.empty()) continue;
    if (key.empty()) throw InputError(fmt::format("Choose what to vary over {}.", values));
    axes.push_back(sweep::parse_axis(fmt::format("{}={}", key, values)));
  }
  if (axes.empty()) throw InputError("Give the values to vary over, such as 64,128,256.");
  sweep::count_points(axes);
  return axes;
}

void SweepDialog::begin(std::vector<sweep::Axis> axes, std::string subject) {
  axes_ = std::move(axes);
  subject_ = std::move(subject);
  results_ = {.keys = sweep::keys_of(axes_), .total_points = sweep::count_points(axes_)};
  counter_names_.clear();
  launches_ = 0;
  across_->clear();
  for (const sweep::Axis& axis : axes_) across_->addItem(views::qt_text(axis_name(axis)));
  launch_->clear();
  list_choices();
}

void SweepDialog::add_points(const std::vector<sweep::Point>& points) {
  const std::pair known(counter_names_.size(), launches_);
  for (const sweep::Point& point : points) {
    results_.points.insert(std::ranges::upper_bound(results_.points, point.index, {}, &sweep::Point::index),
                           point);
    launches_ = std::max(launches_, point.kernels.size());
    for (const sweep::KernelResult& kernel : point.kernels) {
      for (const auto& [name, value] : kernel.counters) counter_names_.insert(name);
    }
  }
  if (known != std::pair(counter_names_.size(), launches_)) list_choices();
  if (!redrawing_.isActive()) redrawing_.start();
}

void SweepDialog::list_choices() {
  counter_->clear();
  const auto offer = [&](const std::string& name) {
    if (!counter_names_.contains(name) || counter_->findData(views::qt_text(name)) >= 0) return;
    counter_->addItem(views::qt_text(sweep_counter_label(name)), views::qt_text(name));
    counter_->setItemData(counter_->count() - 1, views::plain_tooltip(name), Qt::ToolTipRole);
  };
  for (const report::CounterTerm& term : report::counter_terms()) offer(std::string(term.name));
  for (const std::string& name : counter_names_) offer(name);
  counter_->setCurrentIndex(std::max(0, counter_->findData(wanted_counter_)));
  if (launch_->count() == 0) launch_->addItem("of all launches");
  while (launch_->count() <= static_cast<int>(launches_))
    launch_->addItem(QString("of launch %1").arg(launch_->count()));
  launch_->setVisible(launches_ > 1);
  redraw();
}

void SweepDialog::redraw() {
  redrawing_.stop();
  show_state();
  if (axes_.empty()) return;
  SweepChoice choice{counter_->currentData().toString().toStdString(),
                     static_cast<size_t>(across_->currentIndex())};
  if (launches_ <= 1 || launch_->currentIndex() > 0) choice.launch = std::max(0, launch_->currentIndex() - 1);
  plot_->set_figure(sweep_figure(axes_, results_, choice, subject_));
}

void SweepDialog::set_running(bool is_running) {
  if (is_running == is_running_) return;
  is_running_ = is_running;
  redraw();
}

void SweepDialog::show_state() {
  const bool is_short = !is_running_ && results_.points.size() < results_.total_points;
  state_->setText(axes_.empty() ? QString(is_running_ ? "Starting…" : "")
                                : QString(is_short ? "Stopped at %1 of %2" : "%1 of %2 points")
                                      .arg(results_.points.size())
                                      .arg(results_.total_points));
  cancel_->setEnabled(is_running_);
  for (QWidget* control : std::array<QWidget*, 4>{counter_, across_, save_, export_})
    control->setEnabled(!results_.points.empty());
}

void SweepDialog::show_problem(const std::string& message) {
  problem_->setText(views::qt_text(views::shortened(message, 800)).trimmed());
  problem_->setVisible(!message.empty());
}

const views::Figure& SweepDialog::figure() const { return plot_->figure(); }

}  // namespace warpglass::ui
