#pragma once

#include <QDialog>
#include <QTimer>
#include <array>
#include <functional>
#include <set>

#include "app/ui/experiments/sweep_figure.h"

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace warpglass::views {
class Plot;
}

namespace warpglass::ui {

/// The keys and values of a sweep, and a plot of the points finished so far.
class SweepDialog : public QDialog {
 public:
  explicit SweepDialog(QWidget& parent);

  void suggest_keys(const QStringList& keys);

  /// The axes as the user typed them. Throws InputError.
  std::vector<sweep::Axis> typed_axes() const;

  /// Clears the plot for a new sweep. `subject` names its source and device.
  void begin(std::vector<sweep::Axis> axes, std::string subject);
  void add_points(const std::vector<sweep::Point>& points);
  void set_running(bool is_running);
  void show_problem(const std::string& message);

  const sweep::Results& results() const { return results_; }
  const views::Figure& figure() const;

  std::function<void()> on_start;
  std::function<void()> on_cancel;
  std::function<void()> on_save;
  std::function<void()> on_export;

 private:
  struct AxisRow {
    QComboBox* key = nullptr;
    QLineEdit* values = nullptr;
  };

  QLayout* new_axis_rows();
  QLayout* new_plot_controls();
  void list_choices();
  void redraw();
  void show_state();

  std::vector<sweep::Axis> axes_;
  sweep::Results results_;
  std::string subject_;
  std::set<std::string> counter_names_;
  size_t launches_ = 0;
  bool is_running_ = false;
  QString wanted_counter_;  ///< Kept from one sweep to the next.
  QTimer redrawing_;

  std::array<AxisRow, 3> rows_;
  QComboBox* counter_;
  QComboBox* launch_;
  QComboBox* across_;
  QPushButton* start_;
  QPushButton* cancel_;
  QPushButton* save_;
  QPushButton* export_;
  QLabel* state_;
  QLabel* problem_;
  views::Plot* plot_;
};

}  // namespace warpglass::ui
