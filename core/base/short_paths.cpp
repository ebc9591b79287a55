#include "core/base/short_paths.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace warpglass {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kSeparators = "/\\";

/// A line table from Windows has drive letters, which may have been joined to a local folder.
bool is_rooted(std::string_view file) {
  return file.starts_with('/') || file.find(":\\") != std::string_view::npos ||
         file.find(":/") != std::string_view::npos;
}

/// From above the home folder, a relative path would still hold the user's name.
std::string usable_working_folder() {
  std::error_code error;
  const std::string folder = (fs::current_path(error) / "").string();
  const char* home = std::getenv("HOME");
  const bool is_above_home =
      home != nullptr && fs::weakly_canonical(home, error).string().starts_with(folder);
  return folder == "/" || is_above_home ? "" : folder;
}

/// Each suffix of a path that starts after a separator, shortest first.
std::vector<std::string_view> suffixes_of(std::string_view file) {
  std::vector<std::string_view> ends;
  for (size_t at = file.size(); at-- > 0;) {
    if (kSeparators.find(file[at]) != std::string_view::npos) ends.push_back(file.substr(at + 1));
  }
  return ends;
}

bool may_start_path(std::string_view before) {
  if (before.empty() || before.ends_with(" -I") || before.ends_with(" -L")) return true;
  return std::string_view(" \t\n'\"`([<=:,+@").find(before.back()) != std::string_view::npos;
}

/// The length of the folders of the absolute path that the text starts with. A space ends the path, unless a
/// folder of that name exists.
size_t folder_bytes(std::string_view text) {
  constexpr size_t kMaxPathBytes = 4096;
  if (text.size() < 2 || text[0] != '/' || text[1] == '/' || text[1] == ' ') return 0;
  text = text.substr(0, std::min(text.find('\n'), kMaxPathBytes));
  size_t bytes = 1;
  for (size_t slash = text.find('/', 1); slash != std::string_view::npos; slash = text.find('/', bytes)) {
    const bool is_one_word =
        text.substr(bytes, slash - bytes).find_first_of(" \t'\"`(),:") == std::string_view::npos;
    if (std::error_code absent; !is_one_word && !fs::is_directory(text.substr(0, slash), absent)) break;
    bytes = slash + 1;
  }
  return bytes > 1 ? bytes : 0;
}

}  // namespace

ShortPaths::ShortPaths(const std::set<std::string>& files) : working_folder_(usable_working_folder()) {
  std::map<std::string_view, size_t> claims;
  std::vector<const std::string*> elsewhere;
  for (const std::string& file : files) {
    if (!working_folder_.empty() && file.starts_with(working_folder_) &&
        !is_rooted(file.substr(working_folder_.size()))) {
      ++claims[names_[file] = file.substr(working_folder_.size())];
    } else if (is_rooted(file)) {
      elsewhere.push_back(&file);
      for (const std::string_view end : suffixes_of(file)) ++claims[end];
    } else {
      ++claims[file];
    }
  }
  for (const std::string* file : elsewhere) {
    for (const std::string_view end : suffixes_of(*file)) {
      names_[*file] = end;
      if (claims[end] == 1) break;
    }
  }
}

const std::string& ShortPaths::name_of(const std::string& file) const {
  const auto found = names_.find(file);
  return found != names_.end() ? found->second : file;
}

std::string ShortPaths::shortened(std::string_view text, bool takes_any_path) const {
  if (text.find_first_of(kSeparators) == std::string_view::npos) return std::string(text);
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (may_start_path(text.substr(0, at))) {
      const auto known =
          std::ranges::find_if(names_, [&](const auto& entry) { return rest.starts_with(entry.first); });
      if (known != names_.end()) {
        result += known->second;
        at += known->first.size();
        continue;
      }
      if (const size_t folders = takes_any_path ? folder_bytes(rest) : 0; folders != 0) {
        at +=
            !working_folder_.empty() && rest.starts_with(working_folder_) ? working_folder_.size() : folders;
        continue;
      }
    }
    result += text[at++];
  }
  return result;
}

}  // namespace warpglass
