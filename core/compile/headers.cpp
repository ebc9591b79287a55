#include "core/compile/headers.h"

#include <map>
#include <set>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/bounds.h"
#include "core/compile/cache.h"
#include "core/compile/tools.h"
#include "core/ptx/toolkit_headers.h"

// The compiler lists the files that it found, but not the paths that it tried without success. So every name
// that it may have looked for is tried in every folder where it may have looked. An unnecessary name costs at
// most a recompile.
namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxHeaderNameBytes = 255;

/// Relative names, by their first part.
using HeaderNames = std::map<std::string, std::set<std::string>>;

void add_name(HeaderNames& names, std::string_view name) {
  names[std::string(name.substr(0, name.find('/')))].emplace(name);
}

/// Adds everything that is written as "name" or <name>.
void add_delimited_names(HeaderNames& names, std::string_view text) {
  for (size_t at = 0; (at = text.find_first_of("\"<", at)) != std::string_view::npos;) {
    const char closing = text[at] == '<' ? '>' : '"';
    const std::string_view rest = text.substr(++at, kMaxHeaderNameBytes);
    const size_t end = rest.find_first_of("\"<>\n");
    if (end != std::string_view::npos && end != 0 && rest[end] == closing)
      add_name(names, rest.substr(0, end));
  }
}

/// A user's file may hand __has_include any name through a macro. The system's, which are many, spell it out.
void add_tested_names(HeaderNames& names, const std::string& file, std::string_view text) {
  if (!ptx::is_toolkit_header(file)) return add_delimited_names(names, text);
  for (size_t at = 0; (at = text.find("has_include", at)) != std::string_view::npos; ++at)
    add_delimited_names(names, text.substr(at, text.find('\n', at) - at));
}

std::set<std::string> search_folders(const std::vector<std::string>& read, const Flags& flags) {
  std::set<std::string> folders{"/usr/local/include", "/usr/include"};
  for (const std::string& file : read) folders.insert(file.substr(0, file.rfind('/') + 1));
  for (const std::string& word : flags.preprocessor) {
    if (!word.starts_with("-D") && !word.starts_with("-U")) folders.insert(word.substr(word.find('/')));
  }
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    for (const std::string& folder : split(environment(variable), ':')) {
      if (folder.starts_with('/')) folders.insert(folder);
    }
  }
  return folders;
}

}  // namespace

std::optional<HeaderState> header_state(const std::vector<std::string>& read, const Flags& flags) {
  std::string digests;
  HeaderNames names;
  for (const std::string& word : flags.preprocessor) add_delimited_names(names, word);
  for (const std::string& file : read) {
    try {
      const std::string text = read_file(file, kMaxSourceBytes);
      digests += digest_of(text);
      add_tested_names(names, file, text);
    } catch (const InputError&) {
      return std::nullopt;
    }
    for (size_t slash = 0; (slash = file.find('/', slash)) != std::string::npos;)
      add_name(names, std::string_view(file).substr(++slash));
  }

  std::set<std::string> found;
  for (const std::string& path : search_folders(read, flags)) {
    const fs::path folder = path;
    std::vector<std::string> starts{"", ".", ".."};
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
      starts.push_back(entry->path().filename().string());
    for (const std::string& start : starts) {
      const auto candidates = names.find(start);
      if (candidates == names.end()) continue;
      for (const std::string& name : candidates->second) {
        if (fs::is_regular_file(folder / name, error)) found.insert((folder / name).string());
      }
    }
  }
  HeaderState state{.files = read};
  state.files.insert(state.files.end(), found.begin(), found.end());
  state.digest = digest_of(digests + joined(state.files, "\n"));
  return state;
}

}  // namespace warpglass::compile
