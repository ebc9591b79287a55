#pragma once

#include <QDialog>
#include <functional>
#include <optional>
#include <string>

#include "core/measure/client/measure.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;
class QSpinBox;

namespace warpglass::ui {

/// Where and what to measure. It keeps its values between uses.
class MeasureDialog : public QDialog {
 public:
  explicit MeasureDialog(QWidget& parent);

  measure::Options options() const;

  /// The reason that a measurement cannot start with the current settings, if any.
  std::optional<std::string> obstacle() const;

  std::function<void()> on_change;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void check();

  std::optional<std::string> local_obstacle_ = measure::local_obstacle();
  QLineEdit* via_;
  QLineEdit* program_;
  QSpinBox* gpu_;
  QComboBox* collected_;
  QSpinBox* repeats_;
  QSpinBox* time_limit_;
  QSpinBox* trace_mib_;
  QLabel* problem_;
  QPushButton* start_ = nullptr;
};

}  // namespace warpglass::ui
