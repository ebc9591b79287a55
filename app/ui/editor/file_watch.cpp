#include "app/ui/editor/file_watch.h"

#include <QFileInfo>

#include "core/compile/tools.h"

namespace warpglass::ui {

FileWatch::FileWatch(std::function<void(const std::set<std::string>&)> on_changed)
    : on_changed_(std::move(on_changed)) {
  constexpr int kSettlingMilliseconds = 150;
  settling_.setSingleShot(true);
  settling_.setInterval(kSettlingMilliseconds);
  const auto on_event = [this] {
    if (!settling_.isActive()) settling_.start();  // a busy folder must not postpone the check forever
  };
  QObject::connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, on_event);
  QObject::connect(&watcher_, &QFileSystemWatcher::directoryChanged, &settling_, on_event);
  QObject::connect(&settling_, &QTimer::timeout, &settling_, [this] { check(); });
}

void FileWatch::watch(const std::set<std::string>& files) {
  constexpr size_t kMaxFiles = 1000;
  const size_t dropped =
      std::erase_if(identities_, [&](const auto& one) { return !files.contains(one.first); });
  const size_t kept = identities_.size();
  for (const std::string& file : files) {
    if (identities_.size() < kMaxFiles && !identities_.contains(file))
      identities_[file] = compile::identity_of(file);
  }
  if (dropped != 0 || identities_.size() != kept) update_watches();
}

void FileWatch::accept(const std::string& file) {
  if (identities_.contains(file)) identities_[file] = compile::identity_of(file);
}

// A rename ends the watch on a file, so its folder is watched too, and the file is added again.
void FileWatch::update_watches() {
  QSet<QString> wanted;
  for (const auto& [file, identity] : identities_) {
    const QFileInfo named(QFile::decodeName(file.c_str()));
    if (named.exists()) wanted << named.canonicalFilePath() << named.canonicalPath();
    if (QFileInfo::exists(named.absolutePath())) wanted << named.absolutePath();
  }
  for (const QString& path : watcher_.files() + watcher_.directories()) {
    if (!wanted.remove(path)) watcher_.removePath(path);
  }
  if (!wanted.isEmpty()) watcher_.addPaths(wanted.values());
}

void FileWatch::check() {
  update_watches();
  std::set<std::string> changed;
  for (auto& [file, identity] : identities_) {
    if (std::error_code error; !std::filesystem::exists(file, error))
      continue;  // it may be about to be replaced
    std::string now = compile::identity_of(file);
    if (std::exchange(identity, now) != now) changed.insert(file);
  }
  if (!changed.empty()) on_changed_(changed);
}

}  // namespace warpglass::ui
