#pragma once

#include <QDialog>

#include "core/launch/launch_file.h"
#include "core/program/program.h"

class QLineEdit;

namespace warpglass::ui {

/// What to build and run, and which of its launches to analyse. It keeps its values for one source.
class ProgramDialog : public QDialog {
 public:
  explicit ProgramDialog(QWidget& parent);

  /// Resets the fields to the file's source and flags, unless the source is unchanged.
  void fill_from(const launch::LaunchFile& file);

  /// The request, with the file's device. Throws InputError.
  program::Request request(const launch::LaunchFile& file) const;

 private:
  std::filesystem::path source_;
  QString form_flags_;  ///< The form's flags when they were last copied to the field.
  QLineEdit* files_;
  QLineEdit* arguments_;
  QLineEdit* flags_;
  QLineEdit* folder_;
  QLineEdit* kernels_;
  QLineEdit* skip_;
  QLineEdit* count_;
};

}  // namespace warpglass::ui
