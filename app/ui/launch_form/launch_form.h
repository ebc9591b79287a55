#pragma once

#include <QTimer>
#include <QWidget>
#include <functional>
#include <map>
#include <vector>

#include "app/ui/launch_form/form_text.h"
#include "app/ui/launch_form/mistakes.h"
#include "app/ui/launch_form/outline.h"
#include "app/ui/shell/inputs.h"
#include "app/ui/shell/worker.h"

class QBoxLayout;
class QComboBox;
class QLabel;
class QLineEdit;

namespace warpglass::ui {

class FormRows;

/// Edits a launch file in memory. Text is kept as typed, and a pause in typing has it checked. The form is
/// hidden while no source or launch file is open.
class LaunchForm : public QWidget {
 public:
  LaunchForm();

  void set_file(launch::LaunchFile file);

  /// As set_file, for the file that the form was just saved as. The kernels and the chosen launch stay.
  void set_saved_file(launch::LaunchFile file);

  /// As if the user had typed it, and then chosen that launch. It has as many launches as the file.
  void set_text(FileText text, std::optional<size_t> launch = {});
  const FileText& text() const { return text_; }

  /// Puts back the defaults of the fields that no launch file holds.
  void reset_options();

  /// While a program makes the launches, the fields that describe one give way to a note.
  void set_runs_program(bool runs_program);
  bool runs_program() const { return runs_program_; }

  /// Lists the source's kernels, names the arguments, and fills in each launch that has none yet.
  void set_outline(Outline outline);

  /// Takes up a kernel's name that is still being typed.
  void commit_kernel();

  /// The file as far as outline_of needs it: launches have only their kernels. Throws InputError.
  launch::LaunchFile file_to_outline() const;

  /// The file with every edit. Throws InputError.
  launch::LaunchFile edited_file() const;

  /// The same, but it also throws while the launches are a program's.
  launch::LaunchFile file_to_run() const;

  FormState state() const;

  /// Whether a bare source's form holds only what was guessed for it.
  bool is_as_suggested() const;

  /// Whether anything that a launch file holds differs from the opened one.
  bool is_edited() const { return text_ != text_of(file_); }

  /// With no edit.
  const launch::LaunchFile& opened_file() const { return file_; }

  /// Of the launches' kernels, but for pointers.
  std::vector<std::string> parameter_names() const;

  /// The seeds and the sampling. Throws InputError.
  PredictOptions options() const;

  /// A preset's name, or a device file's path.
  std::string device() const { return text_.device.toStdString(); }
  void use_device(const std::string& name_or_path);

  /// Puts a feature's button beside Predict.
  void add_button(QWidget* button);

  /// Puts one beside the source's name.
  void add_tool(QWidget* button);

  std::function<void(launch::LaunchFile&)> amend;  ///< Has the last word on each file that the form gives.
  std::function<void()> on_predict;
  std::function<void()> on_edit_device;
  std::function<void()> on_unknown_kernel;   ///< The user typed a name that the outline lacks.
  std::function<void()> on_describe_launch;  ///< The user left a program's launches for one of the form's.
  std::function<void(size_t)> on_launch_chosen;
  std::function<void(size_t mistakes)> on_checked;

 private:
  /// A launch as it was before its kernel's name changed.
  struct RenamedLaunch {
    LaunchText text;
    std::optional<KernelOutline> kernel;
  };

  QLineEdit* new_field(const QString& name, const QString& example, const QString& tip);
  FormRows* new_launch_rows();
  FormRows* new_target_rows();
  FormRows* new_model_rows();
  QWidget* new_program_note();
  std::optional<LaunchText> launch_kept_for(size_t index, const QString& name,
                                            const KernelOutline& kernel) const;
  void show_text(FileText text, int launch);
  void list_kernels();
  void show_launch();
  void show_arguments();
  void add_argument_row(qsizetype index, const ptx::Parameter& parameter);
  void add_contents_rows();
  void check_soon();
  void check();
  void show_mistakes(const Mistakes& mistakes);
  LaunchText& shown_launch();

  launch::LaunchFile file_;
  FileText text_;
  Outline outline_;
  std::map<std::pair<int, QString>, LaunchText>
      set_aside_;  ///< By launch, for each kernel that it had before.
  std::map<size_t, RenamedLaunch> renamed_;
  bool runs_program_ = false;

  QWidget* program_note_ = nullptr;
  QBoxLayout* head_ = nullptr;
  QBoxLayout* buttons_ = nullptr;
  QBoxLayout* argument_place_ = nullptr;
  FormRows* arguments_ = nullptr;
  QLabel* source_ = nullptr;
  QComboBox* launches_ = nullptr;
  QComboBox* kernel_ = nullptr;
  QLineEdit* grid_ = nullptr;
  QLineEdit* block_ = nullptr;
  QLineEdit* shared_ = nullptr;
  QComboBox* device_ = nullptr;
  QLineEdit* settings_ = nullptr;
  QLineEdit* flags_ = nullptr;
  QComboBox* scheduling_ = nullptr;
  QComboBox* sampling_ = nullptr;
  QLineEdit* share_ = nullptr;
  QLineEdit* seed_ = nullptr;
  QLineEdit* tries_ = nullptr;
  std::vector<FormRows*> fixed_rows_;

  QTimer pause_;
  QTimer check_poller_;
  Worker checker_;
};

}  // namespace warpglass::ui
