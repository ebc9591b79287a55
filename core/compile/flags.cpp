#include "core/compile/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/flag_table.h"
#include "core/compile/ptxas_options.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxResponseFileBytes = 1 << 20;

/// The items of a list as nvcc reads it: a comma between quotes or after a backslash separates nothing.
std::vector<std::string> list_items(std::string_view value) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (size_t at = 0; at < value.size(); ++at) {
    if (value.substr(at).starts_with("\\,")) {
      items.back() += value[++at];
    } else if (value[at] == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      is_quoted ^= value[at] == '"';
      items.back() += value[at];
    }
  }
  return items;
}

bool is_macro(const std::string& text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '$'; };
  const auto end = std::ranges::find_if_not(text, in_name);
  return end != text.begin() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         (end == text.end() || *end == '=' || *end == '(') && text.find_first_of("\r\n") == std::string::npos;
}

bool is_balanced(const std::string& text) {
  const auto count = [&](char c) { return std::ranges::count(text, c); };
  return count('(') == count(')') && count('{') == count('}') && count('[') == count(']');
}

/// A value that is not a valid list, such as "T=pair<int,int>" or "SIZES=1,2", is one definition.
std::vector<std::string> macros_in(const std::string& value) {
  const std::vector<std::string> items = list_items(value);
  const bool is_list = std::ranges::all_of(items, is_macro) && std::ranges::all_of(items, is_balanced);
  return is_list ? items : std::vector{value};
}

std::vector<std::string> paths_in(const std::string& value, const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder / value, error)) return {value};
  std::vector<std::string> paths = list_items(value);
  for (std::string& path : paths) {
    if (path.size() > 1 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
  }
  std::erase(paths, "");
  return paths;
}

/// Sorts one list of words into Flags.
class FlagReader {
 public:
  enum class Origin { user, build, response_file };

  FlagReader(Flags& flags, fs::path folder) : flags_(flags), folder_(std::move(folder)) {}

  std::vector<std::string> refused;

  /// Only nvcc reads lists, where the host compiler takes a comma for an ordinary character.
  void read(const std::vector<std::string>& words, Origin origin, bool is_for_nvcc) {
    for (size_t at = 0; at < words.size(); ++at) {
      const size_t first = at;
      Flag flag = take_flag(nvcc_flags(), words, at);
      if (words[first].starts_with('@') && first == at) flag = {&kHostResponseFile, words[at].substr(1)};
      const bool is_taken =
          flag.known != nullptr ? add(flag, origin, is_for_nvcc) : add_for_host(words[at], origin);
      if (!is_taken) refused.push_back(joined({&words[first], &words[at] + 1}, " "));
    }
    if (is_for_nvcc && !unfinished_.empty()) refused.push_back("-Xcompiler " + unfinished_);
  }

 private:
  static constexpr KnownFlag kHostResponseFile{"@", "", FlagUse::response_file, "*"};

  bool add_for_host(const std::string& word, Origin origin) {
    const std::optional<FlagUse> use = use_of_host_flag(word);
    if (use == FlagUse::pass) flags_.host.push_back(word);
    const bool is_file_of_build = origin != Origin::user && !word.starts_with('-');
    return use.has_value() || is_file_of_build;
  }

  void set(std::string_view name, std::string_view value) {
    const std::string start = fmt::format("{}=", name);
    std::erase_if(flags_.nvcc,
                  [&](const std::string& earlier) { return earlier == name || earlier.starts_with(start); });
    flags_.nvcc.push_back(value.empty() ? std::string(name) : start + std::string(value));
  }

  bool add(const Flag& flag, Origin origin, bool is_for_nvcc) {
    const std::string name(flag.known->short_name);
    const std::string& value = flag.value;
    if (!flag.known->accepts(value)) return false;
    const auto paths = [&] { return is_for_nvcc ? paths_in(value, folder_) : std::vector{value}; };
    switch (flag.known->use) {
      case FlagUse::ignore: return true;
      case FlagUse::refuse: return false;
      case FlagUse::pass: set(name, value); return true;
      case FlagUse::relocatable: set("-rdc", "true"); return true;
      case FlagUse::whole_program: set("-rdc", "false"); return true;
      case FlagUse::debug: flags_.is_debug = true; return true;
      case FlagUse::optimisation: flags_.host.push_back(name + value); return true;
      case FlagUse::language: flags_.language = value == "cuda" ? "cu" : value; return true;
      case FlagUse::standard: return set_standard(value);
      case FlagUse::architecture: return set_architecture(value, origin);
      case FlagUse::generated_code: return offer_architecture(value, origin);
      case FlagUse::shared_with_ptxas:
        set(name, value);
        flags_.ptxas[name] = value;
        return true;
      case FlagUse::for_ptxas:
        for (const std::string& word : add_ptxas_options(flags_.ptxas, forwarded_words(value)))
          refused.push_back("-Xptxas " + word);
        return true;
      case FlagUse::for_host: return is_for_nvcc && add_forwarded(value, origin);
      case FlagUse::macro:
        return std::ranges::all_of(is_for_nvcc ? macros_in(value) : std::vector{value},
                                   [&](const std::string& macro) {
                                     if (is_macro(macro)) flags_.preprocessor.push_back(name + macro);
                                     return is_macro(macro);
                                   });
      case FlagUse::folder:
        for (const std::string& path : paths())
          flags_.preprocessor.push_back(name + fs::absolute(folder_ / path).string());
        return true;
      case FlagUse::forced_include:
        return std::ranges::all_of(paths(), [&](const std::string& path) { return force_include(path); });
      case FlagUse::response_file:  // where CMake puts the include folders
        if (origin != Origin::build) return false;
        for (const std::string& path : paths())
          read(split_command(read_text_file(folder_ / path, kMaxResponseFileBytes)), Origin::response_file,
               is_for_nvcc);
        return true;
    }
    return false;
  }

  /// A flag's value may follow in the next -Xcompiler, as in "-Xcompiler -isystem -Xcompiler FOLDER".
  bool add_forwarded(const std::string& value, Origin origin) {
    std::vector<std::string> words = forwarded_words(value);
    if (!unfinished_.empty()) words.insert(words.begin(), std::exchange(unfinished_, {}));
    if (!words.empty() && is_among(words.back(), "-I|-D|-U|-isystem|-iquote|-idirafter|-include")) {
      unfinished_ = words.back();
      words.pop_back();
    }
    const size_t before = refused.size();
    read(words, origin, false);
    for (std::string& word : std::span(refused).subspan(before)) word.insert(0, "-Xcompiler ");
    return true;
  }

  bool force_include(const std::string& path) {
    if (path.starts_with('@')) return false;  // the compiler would read @FILE as flags
    std::error_code error;
    const fs::path file = fs::absolute(folder_ / path);
    flags_.forced_includes.push_back(fs::exists(file, error) ? file.string() : path);
    return true;
  }

  bool set_standard(const std::string& value) {
    if (!value.starts_with("gnu") && !value.starts_with('c')) return false;
    const std::string rest = value.substr(value.starts_with('c') ? 1 : 3);
    const bool is_cpp = rest.starts_with("++");
    if (!is_among(rest.substr(is_cpp ? 2 : 0),
                  is_cpp ? "98|03|0x|11|1y|14|1z|17|2a|20|2b|23|2c|26" : "89|90|99|11|17|18|2x|23"))
      return false;
    (is_cpp ? flags_.cpp_standard : flags_.c_standard) = value;
    return true;
  }

  bool set_architecture(const std::string& value, Origin origin) {
    const std::optional<ptx::Target> target = ptx::target_named(value);
    if (origin != Origin::user || !target) return offer_architecture(value, origin);
    flags_.architecture = target;
    return true;
  }

  /// Takes "sm_80", or "arch=compute_80,code=...".
  bool offer_architecture(const std::string& value, Origin origin) {
    const size_t key = value.find("arch=");
    std::string name =
        key == std::string::npos ? value : value.substr(key + 5, value.find(',', key) - key - 5);
    if (!ptx::target_named(name) && name != "native" && name != "all" && name != "all-major") return false;
    // The user's own choice replaces a build's.
    if (origin == Origin::user && !std::exchange(has_offered_, true)) flags_.offered_architectures.clear();
    if (name != "native") flags_.offered_architectures.push_back(std::move(name));
    return true;
  }

  Flags& flags_;
  fs::path folder_;
  std::string unfinished_;
  bool has_offered_ = false;
};

}  // namespace

void add_flags(Flags& flags, const std::vector<std::string>& words, const fs::path& folder) {
  FlagReader reader(flags, folder);
  reader.read(words, FlagReader::Origin::user, true);
  if (reader.refused.empty()) return;
  throw InputError(
      fmt::format("the compiler flag '{}' is not allowed. To prevent a file from running other programs when "
                  "it is opened, only the flags listed in the manual are accepted, such as -D, -I, "
                  "-std=c++20, -arch=sm_80, -maxrregcount=64 and -Xptxas=-dlcm=cg",
                  reader.refused.front()));
}

void add_flags(Flags& flags, const Options& options) {
  add_flags(flags, options.flags, options.flags_folder);
  add_flags(flags, options.later_flags, {});
}

std::vector<std::string> add_build_flags(Flags& flags, const std::vector<std::string>& command,
                                         const fs::path& folder) {
  // The compiler may stand behind a launcher, such as ccache.
  const auto end =
      std::ranges::find_if(command, [](const std::string& word) { return word.starts_with('-'); });
  const bool is_for_nvcc = std::any_of(command.begin(), end, [](const std::string& word) {
    return fs::path(word).filename().string().find("nvcc") != std::string::npos;
  });
  FlagReader reader(flags, folder);
  reader.read(command, FlagReader::Origin::build, is_for_nvcc);
  return reader.refused;
}

// nvcc hands each item to a shell as it is.
std::vector<std::string> forwarded_words(std::string_view value) {
  if (value.size() > 1 && value.starts_with('"') && value.find('"', 1) == value.size() - 1)
    value = value.substr(1, value.size() - 2);
  return split_command(joined(list_items(value), " "));
}

std::vector<std::string> with_paths(const std::vector<std::string>& words, const fs::path& folder,
                                    const std::function<std::string(const fs::path&)>& change) {
  std::vector<std::string> changed = words;
  for (size_t at = 0; at < words.size(); ++at) {
    const auto [known, value] = take_flag(nvcc_flags(), words, at);
    if (known == nullptr || value.empty()) continue;
    std::vector<std::string> items;
    if (known->use == FlagUse::for_host) {
      const std::vector<std::string> forwarded = forwarded_words(value);
      items = with_paths(forwarded, folder, [&](const fs::path& path) { return '"' + change(path) + '"'; });
      if (items == forwarded) continue;
    } else if (known->use == FlagUse::folder || known->use == FlagUse::forced_include) {
      items = paths_in(value, folder);
      for (std::string& path : items) {
        std::error_code error;
        if (fs::path(path).is_relative() &&
            (known->use == FlagUse::folder || fs::exists(folder / path, error)))
          path = change(folder / path);
      }
    } else {
      continue;
    }
    changed[at].replace(changed[at].rfind(value), value.size(), joined(items, ","));
  }
  return changed;
}

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < command.size(); ++i) {
    const char c = command[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    const char next = i + 1 < command.size() ? command[i + 1] : '\0';
    if (c == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += command[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

}  // namespace warpglass::compile
