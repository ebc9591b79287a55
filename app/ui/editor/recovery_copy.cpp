#include "app/ui/editor/recovery_copy.h"

#include <sys/file.h>

#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <QStandardPaths>
#include <QUuid>
#include <cerrno>

#include "app/ui/shell/file_dialog.h"
#include "core/base/files.h"
#include "core/compile/bounds.h"

namespace warpglass::ui {
namespace {

QDir recovery_folder() {
  return {QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/warpglass/recovery"};
}

QString recovery_prefix(const std::string& file) {
  return QCryptographicHash::hash(QByteArray::fromStdString(file), QCryptographicHash::Sha256)
      .toHex()
      .left(16);
}

}  // namespace

RecoveryCopy::RecoveryCopy(const std::string& file)
    : path_(recovery_folder().filePath(recovery_prefix(file) + "-" +
                                       QUuid::createUuid().toString(QUuid::Id128) + ".txt")) {}

std::vector<RecoveryCopy> RecoveryCopy::abandoned(const std::string& file) {
  std::vector<RecoveryCopy> copies;
  for (const QFileInfo& entry :
       recovery_folder().entryInfoList({recovery_prefix(file) + "-*.txt"}, QDir::Files, QDir::Time)) {
    RecoveryCopy copy;
    copy.path_ = entry.filePath();
    if (copy.lock()) copies.push_back(std::move(copy));
  }
  return copies;
}

// QLockFile relies on the process ID and the host name, so it can miss that the owner has died.
bool RecoveryCopy::lock() {
  lock_ = std::make_unique<QFile>(path_ + ".lock");
  const bool is_held = lock_->open(QIODevice::WriteOnly) && flock(lock_->handle(), LOCK_EX | LOCK_NB) != 0 &&
                       errno == EWOULDBLOCK;
  if (is_held) lock_ = nullptr;
  return !is_held;
}

void RecoveryCopy::write(std::string_view text) {
  if (!lock_) {
    const QString folder = QFileInfo(path_).path();
    QDir().mkpath(folder);
    QFile::setPermissions(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    lock();
  }
  write_file(path_of(path_), text);
}

std::string RecoveryCopy::read() const { return read_file(path_of(path_), compile::kMaxSourceBytes); }

void RecoveryCopy::remove() {
  if (!lock_) return;
  QFile::remove(path_);
  lock_->remove();
  lock_ = nullptr;
}

QString RecoveryCopy::time_written() const {
  return QFileInfo(path_).lastModified().toString("yyyy-MM-dd hh:mm");
}

}  // namespace warpglass::ui
