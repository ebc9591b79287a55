#include "core/compile/tools.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/text.h"

namespace warpglass::compile {
namespace fs = std::filesystem;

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

}  // namespace warpglass::compile
