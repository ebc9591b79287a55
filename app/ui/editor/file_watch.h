#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace warpglass::ui {

/// Reports files that another program has saved, in place or by a rename.
class FileWatch {
 public:
  explicit FileWatch(std::function<void(const std::set<std::string>&)> on_changed);

  /// Replaces the set of watched files. Pending changes to files that stay in it are still reported.
  void watch(const std::set<std::string>& files);

  /// Marks a file as up to date, after this program has written it.
  void accept(const std::string& file);

 private:
  void update_watches();
  void check();

  std::function<void(const std::set<std::string>&)> on_changed_;
  std::map<std::string, std::string> identities_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

}  // namespace warpglass::ui
