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

/// Edits whatever figures a device has, and checks them at each key that is typed.
class DeviceEditor : public QDialog {
 public:
  /// `start` is a preset or a device file.
  DeviceEditor(QWidget& parent, const std::string& start);

  /// Is given the text of a device file that loads.
  std::function<void(const std::string&)> on_save;

  /// Is to answer with `show_device` or `show_failure`.
  std::function<void()> on_read_gpu;

  /// Replaces every figure.
  void show_device(const device::Device& device);

  /// Ends the reading of a GPU, and keeps the figures.
  void show_failure(const std::string& message);

 private:
  struct FigureRow {
    QLineEdit* value = nullptr;
    QComboBox* origin = nullptr;
    QLabel* problem = nullptr;
  };

  void load(const std::string& name);
  void clear_rows();
  void add_row(const std::string& key, const std::string& text, const std::string& origin);
  void add_typed_key();
  device::Figures figures() const;
  void check();
  void show_problem(const std::string& message);

  QStringList origins_;
  std::map<std::string, FigureRow> rows_;
  QLineEdit* title_;
  QLineEdit* new_key_;
  QScrollArea* scroll_;
  QGridLayout* grid_ = nullptr;
  QLabel* problem_;
  QPushButton* save_;
  QPushButton* read_gpu_;
};

}  // namespace warpglass::ui
