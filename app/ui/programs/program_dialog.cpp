#include "app/ui/programs/program_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

#include "app/ui/shell/command_words.h"
#include "app/ui/shell/file_dialog.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

QLineEdit* new_program_field(const char* name, const QString& example, const QString& tip) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setPlaceholderText(example);
  field->setToolTip(tip);
  return field;
}

std::optional<uint64_t> number_in(const QLineEdit& field, std::string_view what) {
  const std::string text = field.text().trimmed().toStdString();
  if (text.empty()) return std::nullopt;
  return parse_bounded(text, 0, INT64_MAX, what);
}

}  // namespace

ProgramDialog::ProgramDialog(QWidget& parent)
    : QDialog(&parent),
      files_(new_program_field("program_files", "main.cu other.cu",
                               "Sources, objects and libraries, or one program built with -cudart shared.\n"
                               "Relative paths start at the folder of the opened source.")),
      arguments_(new_program_field("program_arguments", "None", "Quote an argument that has spaces")),
      flags_(new_program_field("program_flags", "-Iinclude -DN=64 -O2 -lm", "Flags for nvcc")),
      folder_(new_program_field("program_folder", "The source's folder", "The program's working folder")),
      kernels_(new_program_field("program_kernels", "All, or names, or regex:EXPRESSION",
                                 "Other kernels run without analysis, which is faster")),
      skip_(new_program_field("program_skip", "0", "The number of matching launches to skip")),
      count_(new_program_field("program_count", "All", "The maximum number of launches to analyse")) {
  setWindowTitle("Run program");
  setMinimumWidth(560);
  auto* add = new QPushButton("Add…");
  add->setAutoDefault(false);
  connect(add, &QPushButton::clicked, this, [this] {
    ask_to_read(*this, "Add a file", source_,
                {"Sources, objects and libraries (*.cu *.c *.cc *.cpp *.cxx *.o *.a *.so)", "All files (*)"},
                [this](const std::filesystem::path& path) {
                  const std::string name = path.lexically_proximate(source_.parent_path()).string();
                  files_->setText(files_->text() + ' ' + command_text({name}));
                });
  });
  auto* files = new QHBoxLayout;
  files->addWidget(files_);
  files->addWidget(add);
  auto* hint = new QLabel(
      "Kernels run in Warpglass, on the form's device. Host code runs on this machine, with your "
      "permissions.");
  hint->setObjectName("hint");
  hint->setWordWrap(true);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* run = buttons->addButton("Run", QDialogButtonBox::AcceptRole);
  run->setObjectName("start_program");
  run->setDefault(true);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

  auto* rows = new QFormLayout(this);
  auto* files_label = new QLabel("&Files");
  files_label->setBuddy(files_);
  rows->addRow(files_label, files);
  rows->addRow("&Arguments", arguments_);
  rows->addRow("F&lags", flags_);
  rows->addRow("Work&ing folder", folder_);
  rows->addRow("Analyse &kernels", kernels_);
  rows->addRow("&Skip launches", skip_);
  rows->addRow("Analyse at &most", count_);
  rows->addRow(hint);
  rows->addRow(buttons);
}

void ProgramDialog::fill_from(const launch::LaunchFile& file) {
  const std::filesystem::path source = std::filesystem::absolute(file.source);
  if (std::exchange(source_, source) != source) {
    for (QLineEdit* field : {arguments_, flags_, folder_, kernels_, skip_, count_}) field->clear();
    files_->setText(command_text({source.filename().string()}));
    form_flags_.clear();
  }
  if (flags_->text() == form_flags_) flags_->setText(form_flags_ = command_text(file.compile.flags));
  arguments_->setFocus();
}

program::Request ProgramDialog::request(const launch::LaunchFile& file) const {
  const std::filesystem::path home = source_.parent_path();
  program::Request asked{
      .arguments = command_words(arguments_->text()),
      .working_folder = home / path_of(folder_->text().trimmed()),
      .compile = file.compile,
      .device = file.device,
      .settings = file.settings,
      .filter = {command_words(kernels_->text()), number_in(*skip_, "Skip launches").value_or(0),
                 number_in(*count_, "Analyse at most")}};
  for (const std::string& name : command_words(files_->text())) asked.files.push_back(home / name);
  if (asked.files.empty()) throw InputError("Files must include the source that defines main.");
  asked.compile.flags = command_words(flags_->text());
  return asked;
}

}  // namespace warpglass::ui
