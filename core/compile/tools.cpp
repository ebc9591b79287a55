#include "core/compile/tools.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::compile {
namespace fs = std::filesystem;

namespace {

std::mutex work_folders_mutex;
std::vector<fs::path> work_folders;

}  // namespace

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<fs::path> find_tool(const std::string& name) {
  std::vector<std::string> folders = split(environment("PATH"), ':');
  const std::string home = environment("CUDA_HOME");
  if (home.empty()) {
    folders.emplace_back("/usr/local/cuda/bin");
  } else {
    folders.insert(folders.begin(), home + "/bin");
  }
  for (const std::string& folder : folders) {
    fs::path program = fs::path(folder) / name;
    // A relative folder could be the one that someone else's files came in.
    std::error_code error;
    if (program.is_absolute() && fs::is_regular_file(program, error) && access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  return std::nullopt;
}

std::string identity_of(const fs::path& file) {
  std::error_code error;
  return fmt::format("{} {} {}", fs::canonical(file, error).string(), fs::file_size(file, error),
                     fs::last_write_time(file, error).time_since_epoch().count());
}

bool any_changed_since(const std::vector<std::string>& files, fs::file_time_type start) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    std::error_code error;
    const fs::file_time_type changed = fs::last_write_time(file, error);
    return changed >= start && changed <= fs::file_time_type::clock::now();
  });
}

WorkFolder::WorkFolder() {
  // nvcc puts the real path of its working folder into shell commands.
  std::error_code error;
  std::string parent = fs::canonical(fs::temp_directory_path(error), error).string();
  if (error || parent.find_first_of("$`\"'\\ \n;&|<>()*?") != std::string::npos) parent = "/tmp";
  std::string pattern = parent + "/warpglass-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw MissingToolError(
        fmt::format("cannot make a folder in {}: {}; set TMPDIR to one that can be written", parent,
                    std::strerror(errno)));
  }
  path_ = pattern;
  const std::scoped_lock lock(work_folders_mutex);
  work_folders.push_back(path_);
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  const std::scoped_lock lock(work_folders_mutex);
  std::erase(work_folders, path_);
}

std::vector<fs::path> WorkFolder::all() {
  const std::scoped_lock lock(work_folders_mutex);
  return work_folders;
}

}  // namespace warpglass::compile
