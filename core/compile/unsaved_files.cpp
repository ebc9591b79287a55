#include "core/compile/unsaved_files.h"

#include <fmt/core.h>

#include <set>

#include "core/base/errors.h"
#include "core/base/files.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMirrorFolder = "warpglass-unsaved";
constexpr size_t kMaxMirrorLinks = 20'000;

/// Calls `visit` with each folder of the include path and the flag that it follows.
void for_each_include_folder(auto& words, const auto& visit) {
  for (auto& word : words) {
    for (const std::string_view flag : {"-I", "-isystem", "-iquote", "-idirafter"}) {
      if (word.starts_with(flag)) visit(word, flag, fs::path(word.substr(flag.size())));
    }
  }
}

/// A link would lead out of the mirror, so it is followed first. Other paths keep their spelling.
std::string mirrored(const fs::path& path) {
  if (path.is_relative()) return path.string();
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return kMirrorFolder + (error || real / "" == path.lexically_normal() / "" ? path : real).string();
}

/// The folders that an #include may start from or pass through, since `..` behind a link leaves the mirror.
std::set<fs::path> folders_to_make(const Unit& unit) {
  std::set<fs::path> folders;
  const auto add = [&](const fs::path& folder) {
    std::error_code error;
    fs::path spelled;
    for (const fs::path& part : folder) {
      spelled /= part;
      if (!fs::is_directory(spelled, error)) return;
      fs::path above = fs::canonical(spelled, error);
      while (!above.empty() && folders.insert(above).second) above = above.parent_path();
    }
  };
  add(unit.file.parent_path());
  for (const auto& [path, text] : unit.unsaved_files) add(fs::path(path).parent_path());
  for (const std::string& include : unit.flags.forced_includes) add(fs::path(include).parent_path());
  for_each_include_folder(unit.flags.preprocessor,
                          [&](const std::string&, std::string_view, const fs::path& folder) { add(folder); });
  return folders;
}

std::vector<std::string> mirror_prefixes(const fs::path& folder) {
  std::vector<std::string> prefixes = {folder.string() + "/./", folder.string() + "/", "./", ""};
  for (std::string& prefix : prefixes) prefix.append(kMirrorFolder).push_back('/');
  return prefixes;
}

}  // namespace

Unit through_mirror(Unit unit) {
  if (unit.unsaved_files.empty()) return unit;
  unit.file = kMirrorFolder + unit.file.string();
  for (std::string& include : unit.flags.forced_includes) include = mirrored(include);
  for_each_include_folder(unit.flags.preprocessor,
                          [](std::string& word, std::string_view flag, const fs::path& folder) {
                            word = fmt::format("{}{}", flag, mirrored(folder));
                          });
  return unit;
}

void write_mirror(const Unit& unit, const fs::path& folder) {
  if (unit.unsaved_files.empty()) return;
  const auto in_mirror = [&](const fs::path& path) { return folder / kMirrorFolder / path.relative_path(); };
  const std::set<fs::path> folders = folders_to_make(unit);
  std::error_code error;
  for (const fs::path& real : folders) fs::create_directories(in_mirror(real), error);
  for (const auto& [path, text] : unit.unsaved_files) write_file(in_mirror(unsaved_file_key(path)), text);
  // The links come last, so that nothing is ever written through one.
  size_t links = 0;
  for (const fs::path& real : folders) {
    for (const fs::directory_entry& entry : fs::directory_iterator(real, error)) {
      if (++links > kMaxMirrorLinks) {
        throw InputError(
            fmt::format("unsaved text cannot be compiled, since {} holds too many files; save the file first",
                        real.string()));
      }
      fs::create_symlink(entry.path(), in_mirror(entry.path()), error);  // fails for what was made above
    }
  }
}

std::string with_real_paths(std::string text, const fs::path& folder) {
  for (const std::string& prefix : mirror_prefixes(folder)) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;)
      text.replace(at, prefix.size(), "/");
  }
  return text;
}

std::string with_real_line_table(std::string output, const fs::path& folder) {
  for (const std::string& prefix : mirror_prefixes(folder)) {
    const std::string padded = std::string(prefix.size() - 1, ' ') + "\"/";
    for (size_t at = 0; (at = output.find('"' + prefix, at)) != std::string::npos;)
      output.replace(at, padded.size(), padded);
  }
  return output;
}

void check_unsaved_files_were_read(const UnsavedFiles& unsaved_files,
                                   const std::vector<std::string>& dependencies, const fs::path& folder) {
  for (const auto& [path, text] : unsaved_files) {
    for (const std::string& dependency : dependencies) {
      if (std::error_code error; !fs::equivalent(folder / dependency, path, error)) continue;
      throw InputError(
          fmt::format("{} is included through a symbolic link or an absolute path, so its edits are compiled "
                      "only once they are saved",
                      path));
    }
  }
}

}  // namespace warpglass::compile
