#pragma once

#include <QDialog>
#include <functional>
#include <map>
#include <string>

#include "core/device/fields.h"

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QScrollArea;

namespace warpglass::ui {

/// Edits a device's parameters, and validates them after each keystroke.
class DeviceEditor : public QDialog {
 public:
  /// `start` is a preset or a device file.
  DeviceEditor(QWidget& parent, const std::string& start);

  /// Receives the text of a valid device file.
  std::function<void(const std::string&)> on_save;

  /// The handler must respond by calling `show_device` or `show_failure`.
  std::function<void()> on_read_gpu;

  /// Replaces every parameter.
  void show_device(const device::Device& device);

  /// Reports that the GPU query failed, and leaves the parameters unchanged.
  void show_failure(const std::string& message);

 private:
  struct ParameterRow {
    QLineEdit* value = nullptr;
    QComboBox* origin = nullptr;
    QLabel* problem = nullptr;
  };

  void load(const std::string& name);
  void clear_rows();
  void add_row(const std::string& key, const std::string& text, const std::string& origin);
  void add_typed_key();
  device::Parameters parameters() const;
  void check();
  void show_problem(const std::string& message);

  QStringList origins_;
  std::map<std::string, ParameterRow> rows_;
  QLineEdit* title_;
  QLineEdit* new_key_;
  QScrollArea* scroll_;
  QGridLayout* grid_ = nullptr;
  QLabel* problem_;
  QPushButton* save_;
  QPushButton* read_gpu_;
};

}  // namespace warpglass::ui
