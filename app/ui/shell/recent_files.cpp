#include "app/ui/shell/recent_files.h"

#include <QDir>
#include <QSettings>

#include "app/ui/shell/file_dialog.h"
#include "views/plot/qt_text.h"

namespace warpglass::ui {
namespace {

constexpr auto kRecentKey = "window/recent";
constexpr int kMaxRecentFiles = 9;  // each has a digit in the menu

QStringList recent_names() { return QSettings().value(kRecentKey).toStringList().mid(0, kMaxRecentFiles); }

}  // namespace

QList<std::filesystem::path> recent_files() {
  QList<std::filesystem::path> paths;
  for (const QString& name : recent_names()) paths << path_of(name);
  return paths;
}

void add_recent_file(const std::filesystem::path& path) {
  const QString name = QFileInfo(QFile::decodeName(path.c_str())).absoluteFilePath();
  QStringList names = recent_names();
  names.removeAll(name);
  names.prepend(name);
  QSettings().setValue(kRecentKey, names);
}

void forget_recent_files() { QSettings().remove(kRecentKey); }

QString folder_text(const std::filesystem::path& file) {
  constexpr int kLongest = 40;
  QString folder = views::qt_text(file.parent_path().string());
  const QString home = QDir::homePath();
  if ((folder + '/').startsWith(home + '/')) folder.replace(0, home.size(), "~");
  return folder.size() > kLongest ? "…" + folder.right(kLongest - 1) : folder;
}

}  // namespace warpglass::ui
