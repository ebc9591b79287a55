#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace warpglass::ui {

/// Tells of files that another program has saved, in place or by a rename.
class FileWatch {
 public:
  explicit FileWatch(std::function<void(const std::set<std::string>&)> on_changed);

  /// Replaces the set. A file that was in it keeps any change that has not been told yet.
  void watch(const std::set<std::string>& files);

  /// Takes a file as it is now, after this program wrote it.
  void accept(const std::string& file);

 private:
  void listen();
  void look();

  std::function<void(const std::set<std::string>&)> on_changed_;
  std::map<std::string, std::string> identities_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

}  // namespace warpglass::ui
