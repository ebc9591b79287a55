#include "app/ui/launch_form.h"

#include <fmt/core.h>

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QProcess>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>
#include <utility>

#include "app/ui/chrome.h"
#include "app/ui/command_words.h"
#include "core/device/device_file.h"
#include "core/support/errors.h"
#include "core/support/text.h"
#include "views/figures/parts.h"
#include "views/qt_text.h"

namespace warpglass::ui {
namespace {

using views::plain_tooltip;
using views::qt_text;

constexpr auto kSchedulingKey = "scheduling";

enum SamplingChoice { automatic, exact, sampled };

QString size_text(const Dim3& size) {
  if (size[2] != 1) return qt_text(fmt::format("{},{},{}", size[0], size[1], size[2]));
  return size[1] != 1 ? qt_text(fmt::format("{},{}", size[0], size[1])) : QString::number(size[0]);
}

Dim3 parse_size(QString text, const std::string& what) {
  return launch::parse_dim3(text.remove(' ').toStdString(), what);
}

QComboBox* new_box(const char* name) {
  auto* box = new QComboBox;
  box->setObjectName(name);
  box->setSizeAdjustPolicy(
      QComboBox::AdjustToMinimumContentsLengthWithIcon);  // a long name must not widen the form
  box->setMinimumContentsLength(6);
  box->setMaxVisibleItems(20);
  return box;
}

}  // namespace

LaunchForm::LaunchForm() {
  auto* fields = new QWidget;
  auto* rows = new QFormLayout(fields);
  rows->setContentsMargins(12, 10, 12, 4);
  rows->setVerticalSpacing(5);
  add_launch_rows(*rows);
  rows->addRow(new_label("Arguments", "section"));
  auto* arguments = new QWidget;
  arguments_ = new QFormLayout(arguments);
  arguments_->setContentsMargins({});
  arguments_->setVerticalSpacing(5);
  rows->addRow(arguments);
  add_machine_rows(*rows);
  add_schedule_rows(*rows);

  auto* scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setFocusPolicy(Qt::NoFocus);
  scroll->setWidgetResizable(true);
  scroll->setWidget(fields);
  QPushButton* predict = new_primary_button("&Predict", "predict");
  predict->setToolTip("Predict every launch (F5)");
  connect(predict, &QPushButton::clicked, this, [this] { on_predict(); });

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(scroll);
  layout->addWidget(predict);
  setMinimumWidth(250);
}

void LaunchForm::add_button(QWidget* button) { layout()->addWidget(button); }

QLineEdit* LaunchForm::new_field(const QString& name, const QString& example) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(example);
  connect(field, &QLineEdit::returnPressed, this, [this] { on_predict(); });
  return field;
}

void LaunchForm::add_launch_rows(QFormLayout& rows) {
  source_ = new_label("", "title");
  launches_ = new_box("launch");
  kernel_ = new_box("kernel");
  kernel_->setEditable(true);
  kernel_->setInsertPolicy(QComboBox::NoInsert);
  kernel_->setCompleter(nullptr);
  kernel_->lineEdit()->setPlaceholderText("name<float, 4>");
  kernel_->setToolTip("Choose a kernel, or type a template's name with its arguments");
  grid_ = new_field("grid", "X[,Y[,Z]]");
  block_ = new_field("block", "as the kernel requires");
  shared_ = new_field("shared", "0");
  shared_->setToolTip("Bytes of dynamic shared memory a block");
  rows.addRow(source_);
  rows.addRow(launches_);
  rows.addRow("Kernel", kernel_);
  rows.addRow("Grid", grid_);
  rows.addRow("Block", block_);
  rows.addRow("Shared", shared_);

  connect(launches_, &QComboBox::activated, this, [this](int index) {
    show_draft();
    on_launch_chosen(index);
  });
  connect(kernel_, &QComboBox::activated, this, &LaunchForm::commit_kernel);
  connect(kernel_->lineEdit(), &QLineEdit::editingFinished, this, &LaunchForm::commit_kernel);
  connect(grid_, &QLineEdit::textEdited, this, [this](const QString& text) { draft().grid = text; });
  connect(block_, &QLineEdit::textEdited, this, [this](const QString& text) { draft().block = text; });
  connect(shared_, &QLineEdit::textEdited, this, [this](const QString& text) { draft().shared = text; });
}

void LaunchForm::add_machine_rows(QFormLayout& rows) {
  device_ = new_box("device");
  settings_ = new_field("settings", "l1.ways=8");
  settings_->setToolTip("Overrides of the device's fields, as KEY=VALUE with spaces between");
  flags_ = new_field("flags", "-DTILE=32 -Iinclude");
  flags_->setToolTip("Flags for nvcc");
  rows.addRow(new_label("Target", "section"));
  auto* edit = new QToolButton;
  edit->setObjectName("edit_device");
  edit->setText("Edit…");
  edit->setToolTip("Make your own device file from this device");
  connect(edit, &QToolButton::clicked, this, [this] { on_edit_device(); });
  auto* device_row = new QHBoxLayout;
  device_row->addWidget(device_, 1);
  device_row->addWidget(edit);
  rows.addRow("Device", device_row);
  rows.addRow("Set", settings_);
  rows.addRow("Flags", flags_);
}

void LaunchForm::add_schedule_rows(QFormLayout& rows) {
  scheduling_ = new_box(kSchedulingKey);
  scheduling_->addItem("As on the device");
  scheduling_->addItem("Independent", "independent");
  scheduling_->addItem("Lock-step", "lockstep");
  scheduling_->setToolTip(
      "Independent lanes each make progress, as since Volta.\nIn lock-step, lanes that branch apart wait to "
      "reconverge.");
  seed_ = new_field("seed", "0");
  seed_->setToolTip("Fixes the order in which warps and lanes run");
  seed_count_ = new_field("seeds", "1");
  seed_count_->setToolTip("How many seeds to try, from that one on. The first to hang or fault is shown.");
  rows.addRow(new_label("Model", "section"));
  add_sampling_row(rows);
  rows.addRow("Lanes", scheduling_);
  rows.addRow("Seed", seed_);
  rows.addRow("Tries", seed_count_);
}

void LaunchForm::add_sampling_row(QFormLayout& rows) {
  sampling_ = new_box("sampling");
  sampling_->addItems({"Automatic", "Exact", "Sample"});
  sampling_->setToolTip("Automatic models all of a small launch, and samples a large one");
  fraction_ = new_field("fraction", "");
  fraction_->setText("10%");
  fraction_->setToolTip("The share of the work to model, such as 0.1 or 10%");
  fraction_->setMaximumWidth(64);
  fraction_->hide();
  connect(sampling_, &QComboBox::currentIndexChanged, this,
          [this](int choice) { fraction_->setVisible(choice == sampled); });
  auto* row = new QHBoxLayout;
  row->addWidget(sampling_, 1);
  row->addWidget(fraction_);
  rows.addRow("Work", row);
}

std::string LaunchForm::device() const { return device_->currentData().toString().toStdString(); }

void LaunchForm::use_device(const std::string& name_or_path) {
  if (device_->findData(qt_text(name_or_path)) < 0) {
    device_->addItem(qt_text(std::filesystem::path(name_or_path).filename().string()), qt_text(name_or_path));
    device_->setItemData(device_->count() - 1, plain_tooltip(name_or_path), Qt::ToolTipRole);
  }
  device_->setCurrentIndex(device_->findData(qt_text(name_or_path)));
}

std::vector<std::string> LaunchForm::parameter_names() const {
  std::vector<std::string> names;
  for (const Draft& one : drafts_) {
    const KernelOutline* kernel = outline_.find(one.kernel.toStdString());
    if (!kernel) continue;
    for (const ptx::Parameter& parameter : kernel->signature.parameters) {
      if (parameter.kind != ptx::Parameter::Kind::pointer && std::ranges::count(names, parameter.name) == 0)
        names.push_back(parameter.name);
    }
  }
  return names;
}

PredictOptions LaunchForm::options() const {
  const std::string first = seed_->text().trimmed().toStdString();
  const std::string count = seed_count_->text().trimmed().toStdString();
  PredictOptions chosen;
  if (!first.empty()) chosen.seed = parse_bounded(first, 0, UINT64_MAX, "Seed");
  if (!count.empty()) chosen.seed_count = parse_bounded(count, 1, 1'000'000, "Tries");
  if (sampling_->currentIndex() == exact) chosen.sample = 1;
  if (sampling_->currentIndex() != sampled) return chosen;
  QString text = fraction_->text().remove(' ').replace(',', '.');
  const bool is_percent = text.endsWith('%');
  if (is_percent) text.chop(1);
  chosen.sample = parse_real(text.toStdString()).value_or(0) / (is_percent ? 100 : 1);
  if (!(chosen.sample > 0.0 && chosen.sample <= 1.0)) {
    throw InputError(fmt::format("Sample takes a share above 0 and up to 1, such as 0.1 or 10%, not '{}'",
                                 fraction_->text().toStdString()));
  }
  return chosen;
}

LaunchForm::Draft& LaunchForm::draft() { return drafts_[launches_->currentIndex()]; }

LaunchForm::Draft LaunchForm::draft_of(const launch::Launch& launch) {
  if (launch.kernel.empty() && launch.where.empty()) return {.awaits_suggestion = true};
  Draft draft{qt_text(launch.kernel), size_text(launch.grid), launch.block ? size_text(*launch.block) : "",
              QString::number(launch.shared_bytes)};
  for (const launch::Argument& argument : launch.arguments)
    draft.arguments << qt_text(launch::to_text(argument));
  return draft;
}

void LaunchForm::set_file(launch::LaunchFile file) {
  file_ = std::move(file);
  outline_ = {};
  drafts_.clear();
  launches_->clear();
  for (const launch::Launch& launch : file_.launches) {
    drafts_.push_back(draft_of(launch));
    launches_->addItem(qt_text(fmt::format("Launch {}: {}", drafts_.size(), launch.kernel)));
  }
  launches_->setVisible(drafts_.size() > 1);
  source_->setText(qt_text(views::shortened(file_.source.filename().string())));
  source_->setToolTip(plain_tooltip(file_.source.string()));
  kernel_->clear();

  device_->clear();
  for (const std::string& name : device::preset_names()) device_->addItem(qt_text(name), qt_text(name));
  use_device(file_.device);
  std::vector<std::string> settings;
  settings.reserve(file_.settings.size());
  scheduling_->setCurrentIndex(0);
  for (const auto& [key, value] : file_.settings) {
    const int choice = key == kSchedulingKey ? scheduling_->findData(qt_text(value)) : -1;
    if (choice > 0) {
      scheduling_->setCurrentIndex(choice);
    } else {
      settings.push_back(fmt::format("{}={}", key, value));
    }
  }
  settings_->setText(command_text(settings));
  flags_->setText(command_text(file_.compile.flags));
  show_draft();
}

void LaunchForm::set_outline(Outline outline) {
  // Filling the form again would take the cursor from a user who is typing in it.
  const bool is_known = outline == outline_;
  outline_ = std::move(outline);
  bool is_filled = false;
  for (Draft& one : drafts_) {
    if (!one.awaits_suggestion) continue;
    if (one.kernel.isEmpty() && !outline_.kernels.empty())
      one.kernel = qt_text(outline_.kernels[0].suggestion.kernel);
    const KernelOutline* kernel = outline_.find(one.kernel.toStdString());
    if (!kernel) continue;
    const Draft typed = std::exchange(one, draft_of(kernel->suggestion));
    for (const auto field : {&Draft::grid, &Draft::block, &Draft::shared}) {
      if (!(typed.*field).isEmpty()) one.*field = typed.*field;  // typed while the source was compiling
    }
    is_filled = true;
  }
  if (is_known && !is_filled) return;
  kernel_->clear();
  for (const KernelOutline& kernel : outline_.kernels) kernel_->addItem(qt_text(kernel.suggestion.kernel));
  show_draft();
}

void LaunchForm::commit_kernel() {
  const QString name = kernel_->currentText().trimmed();
  if (drafts_.empty() || name == draft().kernel) return;
  const KernelOutline* kernel = outline_.find(name.toStdString());
  const KernelOutline* previous = outline_.find(draft().kernel.toStdString());
  if (kernel && previous && kernel->takes_same_arguments(*previous)) {
    draft().kernel = name;  // two versions of a kernel are compared on one launch
  } else {
    draft() = kernel ? draft_of(kernel->suggestion) : Draft{.kernel = name, .awaits_suggestion = true};
  }
  show_draft();
  if (!kernel) on_unknown_kernel();
}

void LaunchForm::show_draft() {
  launches_->setItemText(launches_->currentIndex(),
                         QString("Launch %1: ").arg(launches_->currentIndex() + 1) + draft().kernel);
  kernel_->setCurrentIndex(kernel_->findText(draft().kernel));
  kernel_->setEditText(draft().kernel);
  kernel_->lineEdit()->setCursorPosition(0);
  grid_->setText(draft().grid);
  block_->setText(draft().block);
  shared_->setText(draft().shared);
  show_arguments();
}

void LaunchForm::show_arguments() {
  while (arguments_->rowCount() > 0) arguments_->removeRow(0);
  const KernelOutline* kernel = outline_.find(draft().kernel.toStdString());
  const qsizetype named = kernel ? std::ssize(kernel->signature.parameters) : 0;
  QWidget* previous = shared_;
  for (qsizetype i = 0; i < std::max(named, draft().arguments.size()); ++i) {
    const ptx::Parameter parameter =
        i < named ? kernel->signature.parameters[i] : ptx::Parameter{.name = fmt::format("arg{}", i)};
    QLabel* label = new_label(
        qt_text(fmt::format("<b>{}</b> {}", views::html::escaped(views::shortened(parameter.name, 12)),
                            views::html::faint(views::shortened(parameter.type, 14)))));
    label->setTextFormat(Qt::RichText);
    label->setToolTip(plain_tooltip(parameter.type + " " + parameter.name));
    QLineEdit* field = new_field(QString("argument%1").arg(i), "");
    field->setText(draft().arguments.value(i));
    field->setCursorPosition(0);
    field->setToolTip(parameter.kind == ptx::Parameter::Kind::pointer
                          ? "auto, TYPE:COUNT[:FILL], a .npy file, or a buffer of the launch file"
                          : "A number, or {FIELD, ...} for a struct");
    connect(field, &QLineEdit::textEdited, this, [this, i](const QString& text) {
      if (draft().arguments.size() <= i) draft().arguments.resize(i + 1);
      draft().arguments[i] = text;
    });
    arguments_->addRow(label, field);
    setTabOrder(std::exchange(previous, field), field);
  }
  if (arguments_->rowCount() == 0)
    arguments_->addRow(new_label(kernel ? "None" : "Known once the kernel is found", "hint"));
}

launch::LaunchFile LaunchForm::file_to_outline() const {
  launch::LaunchFile file = file_;
  file.device = device();
  file.compile.flags = command_words(flags_->text());
  file.settings.clear();
  for (const QString& setting : QProcess::splitCommand(settings_->text())) {
    if (!setting.contains('='))
      throw InputError(fmt::format("Set takes KEY=VALUE, not '{}'", setting.toStdString()));
    file.settings[setting.section('=', 0, 0).toStdString()] = setting.section('=', 1).toStdString();
  }
  if (scheduling_->currentIndex() > 0)
    file.settings[kSchedulingKey] = scheduling_->currentData().toString().toStdString();
  if (file.device != file_.device || file.settings != file_.settings) file.places.clear();
  for (size_t i = 0; i < drafts_.size(); ++i) file.launches[i].kernel = drafts_[i].kernel.toStdString();
  if (amend) amend(file);
  return file;
}

bool LaunchForm::is_edited() const {
  return device() != file_.device || settings_->isModified() || flags_->isModified() ||
         !std::ranges::equal(drafts_, file_.launches, {}, {}, &draft_of);
}

launch::Launch LaunchForm::edited_launch(size_t index) const {
  const launch::Launch& original = file_.launches[index];
  const Draft& edited = drafts_[index];
  launch::Launch launch{.kernel = edited.kernel.toStdString()};
  if (launch.kernel.empty() && edited.awaits_suggestion) {
    throw InputError(fmt::format("choose a kernel of {}, or type a template's name with its arguments",
                                 file_.source.filename().string()));
  }
  if (edited == draft_of(original)) return original;  // its messages still name its line of the file
  if (edited.awaits_suggestion) return launch;        // the core says why there is no such kernel

  launch.grid = parse_size(edited.grid, "grid");
  if (!edited.block.trimmed().isEmpty()) launch.block = parse_size(edited.block, "block");
  bool is_number = true;
  if (!edited.shared.trimmed().isEmpty()) launch.shared_bytes = edited.shared.toUInt(&is_number);
  if (!is_number)
    throw InputError(fmt::format("shared takes a number of bytes, not '{}'", edited.shared.toStdString()));
  if (launch.kernel == original.kernel) launch.registers = original.registers;

  QStringList arguments = edited.arguments;
  while (!arguments.isEmpty() && arguments.back().trimmed().isEmpty()) arguments.pop_back();
  for (const QString& text : arguments)
    launch.arguments.push_back(launch::parse_argument(text.trimmed().toStdString()));
  return launch;
}

launch::LaunchFile LaunchForm::edited_file() const {
  launch::LaunchFile file = file_to_outline();
  for (size_t i = 0; i < drafts_.size(); ++i) file.launches[i] = edited_launch(i);
  return file;
}

}  // namespace warpglass::ui
