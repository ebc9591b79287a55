#pragma once

#include <QStringList>
#include <QWidget>
#include <functional>
#include <vector>

#include "app/ui/inputs.h"
#include "app/ui/outline.h"
#include "core/launch/launch_file.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace warpglass::ui {

/// Edits a launch file in memory. Text is kept as typed, and parsed only when it is asked for.
class LaunchForm : public QWidget {
 public:
  LaunchForm();

  void set_file(launch::LaunchFile file);

  /// Lists the source's kernels, names the arguments, and fills in each launch that has none yet.
  void set_outline(Outline outline);

  /// Takes up a kernel's name that is still being typed.
  void commit_kernel();

  /// The file as far as outline_of needs it: launches have only their kernels. Throws InputError.
  launch::LaunchFile file_to_outline() const;

  /// The file with every edit. Throws InputError.
  launch::LaunchFile edited_file() const;

  /// Whether anything that a launch file holds differs from the opened one.
  bool is_edited() const;

  /// With no edit.
  const launch::LaunchFile& opened_file() const { return file_; }

  /// Of the launches' kernels, but for pointers.
  std::vector<std::string> parameter_names() const;

  /// The seeds and the sampling. Throws InputError.
  PredictOptions options() const;

  /// A preset's name, or a device file's path.
  std::string device() const;
  void use_device(const std::string& name_or_path);

  /// Puts a feature's button below Predict.
  void add_button(QWidget* button);

  std::function<void(launch::LaunchFile&)> amend;  ///< Has the last word on each file that the form gives.
  std::function<void()> on_predict;
  std::function<void()> on_edit_device;
  std::function<void()> on_unknown_kernel;  ///< The user typed a name that the outline lacks.
  std::function<void(size_t)> on_launch_chosen;

 private:
  struct Draft {
    QString kernel;
    QString grid;
    QString block;
    QString shared;
    QStringList arguments;
    bool awaits_suggestion = false;

    bool operator==(const Draft&) const = default;
  };

  static Draft draft_of(const launch::Launch& launch);
  launch::Launch edited_launch(size_t index) const;
  QLineEdit* new_field(const QString& name, const QString& example);
  void add_launch_rows(QFormLayout& rows);
  void add_machine_rows(QFormLayout& rows);
  void add_schedule_rows(QFormLayout& rows);
  void add_sampling_row(QFormLayout& rows);
  void show_draft();
  void show_arguments();
  Draft& draft();

  launch::LaunchFile file_;
  Outline outline_;
  std::vector<Draft> drafts_;  ///< One for each of the file's launches.

  QLabel* source_ = nullptr;
  QComboBox* launches_ = nullptr;
  QComboBox* kernel_ = nullptr;
  QLineEdit* grid_ = nullptr;
  QLineEdit* block_ = nullptr;
  QLineEdit* shared_ = nullptr;
  QFormLayout* arguments_ = nullptr;
  QComboBox* device_ = nullptr;
  QLineEdit* settings_ = nullptr;
  QLineEdit* flags_ = nullptr;
  QComboBox* scheduling_ = nullptr;
  QComboBox* sampling_ = nullptr;
  QLineEdit* fraction_ = nullptr;
  QLineEdit* seed_ = nullptr;
  QLineEdit* seed_count_ = nullptr;
};

}  // namespace warpglass::ui
