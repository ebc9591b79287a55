#include "app/ui/launch_form/device_editor.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

#include "app/ui/launch_form/device_text.h"
#include "app/ui/shell/chrome.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/device/device_file.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

using views::qt_text;

constexpr auto kTypedOrigin = "assumed";

}  // namespace

DeviceEditor::DeviceEditor(QWidget& parent, const std::string& start)
    : QDialog(&parent),
      origins_({"documented", "measured", kTypedOrigin}),
      title_(new QLineEdit),
      new_key_(new QLineEdit),
      scroll_(new QScrollArea),
      problem_(new_problem_label()) {
  setWindowTitle("Edit a device");
  setAttribute(Qt::WA_DeleteOnClose);
  resize(560, 600);
  auto* starts = new QComboBox;
  starts->setObjectName("start");
  starts->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  for (const std::string& name : device::preset_names()) starts->addItem(qt_text(name));
  if (starts->findText(qt_text(start)) < 0) starts->addItem(qt_text(start));
  starts->setCurrentText(qt_text(start));
  connect(starts, &QComboBox::textActivated, this, [this](const QString& name) { load(name.toStdString()); });
  title_->setObjectName("device_title");
  scroll_->setWidgetResizable(true);
  new_key_->setObjectName("new_key");
  new_key_->setPlaceholderText("Type a key such as l1.ways and press Enter. Empty values are omitted.");
  connect(new_key_, &QLineEdit::returnPressed, this, &DeviceEditor::add_typed_key);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  save_ = buttons->addButton("Save and use…", QDialogButtonBox::ActionRole);
  save_->setObjectName("save_device");
  read_gpu_ = buttons->addButton("Read from this machine's &GPU", QDialogButtonBox::ResetRole);
  read_gpu_->setObjectName("read_gpu");
  read_gpu_->setToolTip("Use the parameters that the driver reports, and the nearest preset for the rest");
  connect(read_gpu_, &QPushButton::clicked, this, [this] {
    read_gpu_->setEnabled(false);
    on_read_gpu();
  });
  for (QAbstractButton* button : buttons->buttons()) static_cast<QPushButton*>(button)->setAutoDefault(false);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(save_, &QPushButton::clicked, this,
          [this] { on_save(device_text(title_->text().toStdString(), parameters())); });

  auto* layout = new QFormLayout(this);
  layout->addRow("&Start from", starts);
  layout->addRow("&Title", title_);
  layout->addRow(scroll_);
  layout->addRow("&Add parameter", new_key_);
  layout->addRow(problem_);
  layout->addRow(buttons);
  load(start);
}

void DeviceEditor::clear_rows() {
  rows_.clear();
  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  grid_ = new QGridLayout;
  grid_->setVerticalSpacing(3);
  grid_->setColumnStretch(1, 1);
  column->addLayout(grid_);
  column->addStretch(1);
  scroll_->setWidget(page);
}

void DeviceEditor::load(const std::string& name) {
  try {
    device::Device device = device::load_device(name);
    if (!names_toml_file(name)) device.title += ", edited";
    show_device(device);
  } catch (const InputError& error) {
    clear_rows();
    show_problem(error.what());
  }
}

void DeviceEditor::show_device(const device::Device& device) {
  clear_rows();
  title_->setText(qt_text(device.title));
  for (const auto& [key, origin] : device.origins) {
    if (!origins_.contains(qt_text(origin))) origins_ << qt_text(origin);
  }
  for (const auto& [key, text] : device.parameters) add_row(key, text, device.origins.at(key));
  read_gpu_->setEnabled(true);
  check();
}

void DeviceEditor::show_failure(const std::string& message) {
  read_gpu_->setEnabled(true);
  problem_->setText(qt_text(message));
  problem_->show();
}

void DeviceEditor::add_row(const std::string& key, const std::string& text, const std::string& origin) {
  const ParameterRow row{new QLineEdit(qt_text(text)), new_no_wheel_box(), new_problem_label()};
  auto* label = new QLabel(qt_text(key));
  label->setTextFormat(Qt::PlainText);
  row.value->setObjectName(qt_text(key));
  label->setBuddy(row.value);
  row.origin->setAccessibleName(qt_text("Origin of " + key));
  row.value->setCursorPosition(0);
  row.origin->setObjectName(qt_text(key + ":origin"));
  row.origin->setToolTip("Where this value comes from");
  row.origin->addItems(origins_);
  row.origin->setCurrentText(qt_text(origin));
  connect(row.value, &QLineEdit::textEdited, this, [this, row, text, origin](const QString& typed) {
    // The preset's origin applies only to the preset's value.
    row.origin->setCurrentText(typed == qt_text(text) ? qt_text(origin) : kTypedOrigin);
    check();
  });
  const int line = 2 * static_cast<int>(rows_.size());
  grid_->addWidget(label, line, 0);
  grid_->addWidget(row.value, line, 1);
  grid_->addWidget(row.origin, line, 2);
  grid_->addWidget(row.problem, line + 1, 0, 1, 3);
  rows_[key] = row;
}

void DeviceEditor::add_typed_key() {
  const std::string key = new_key_->text().trimmed().toStdString();
  if (key.empty()) return;
  if (!rows_.contains(key)) add_row(key, "", kTypedOrigin);
  new_key_->clear();
  QLineEdit* value = rows_[key].value;
  value->setFocus();
  const auto reveal = [this, value] { scroll_->ensureWidgetVisible(value); };
  reveal();
  // A new row has a position only after the page has grown.
  connect(scroll_->verticalScrollBar(), &QScrollBar::rangeChanged, value, reveal,
          static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
}

device::Parameters DeviceEditor::parameters() const {
  device::Parameters typed;
  for (const auto& [key, row] : rows_) {
    const std::string text = row.value->text().trimmed().toStdString();
    if (!text.empty()) typed[key] = {text, row.origin->currentText().toStdString()};
  }
  return typed;
}

void DeviceEditor::check() {
  try {
    device::device_from("this device", parameters());
    show_problem("");
  } catch (const InputError& error) {
    show_problem(error.what());
  }
}

/// Shows the message below the parameter that it names, or else above the buttons. That parameter may be
/// scrolled out of view, so a reminder always appears above the buttons.
void DeviceEditor::show_problem(const std::string& message) {
  QLabel* label = problem_;
  size_t first = std::string::npos;
  for (const auto& [key, row] : rows_) {
    row.problem->hide();
    const size_t found = message.find(key);
    if (found == std::string::npos || (found > first && !row.value->hasFocus())) continue;
    first = row.value->hasFocus() ? 0 : found;
    label = row.problem;
  }
  problem_->setText("Correct the marked parameter before saving.");
  label->setText(qt_text(message));
  label->setVisible(!message.empty());
  problem_->setVisible(!message.empty());
  save_->setEnabled(message.empty());
}

}  // namespace warpglass::ui
