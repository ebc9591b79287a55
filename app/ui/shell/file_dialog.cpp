#include "app/ui/shell/file_dialog.h"

#include <QFileDialog>

#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

QFileDialog* new_file_dialog(QWidget& parent, const QString& title, const std::filesystem::path& start,
                             const QStringList& filters, const UsePath& use) {
  auto* dialog = new QFileDialog(&parent, title, views::qt_text(start.parent_path().string()));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  QObject::connect(dialog, &QFileDialog::fileSelected, &parent,
                   [use](const QString& name) { use(path_of(name)); });
  return dialog;
}

}  // namespace

QString file_name_of(const std::filesystem::path& file) { return views::qt_text(file.filename().string()); }

std::filesystem::path path_of(const QString& name) { return QFile::encodeName(name).toStdString(); }

void ask_to_read(QWidget& parent, const QString& title, const std::filesystem::path& start,
                 const QStringList& filters, const UsePath& use) {
  QFileDialog* dialog = new_file_dialog(parent, title, start, filters, use);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void ask_to_write(QWidget& parent, const QString& title, const std::filesystem::path& start,
                  const QStringList& filters, const UsePath& use) {
  QFileDialog* dialog = new_file_dialog(parent, title, start, filters, use);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  const auto follow = [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section('.', -1).chopped(1));
  };
  follow(filters.front());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, follow);
  dialog->selectFile(views::qt_text(start.stem().string()));
  dialog->open();
}

}  // namespace warpglass::ui
