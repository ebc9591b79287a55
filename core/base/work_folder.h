#pragma once

#include <filesystem>
#include <vector>

namespace warpglass {

/// A new temporary folder whose path has no shell metacharacters. The destructor removes it.
class WorkFolder {
 public:
  WorkFolder();
  ~WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// The paths of all work folders that currently exist.
  static std::vector<std::filesystem::path> all();

 private:
  std::filesystem::path path_;
};

}  // namespace warpglass
