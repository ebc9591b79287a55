#include "core/compile/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "core/support/errors.h"
#include "core/support/files.h"
#include "core/support/text.h"

namespace warpglass::compile {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMostResponseFileBytes = 1 << 20;

enum class Use {
  // With no value:
  pass,
  debug,
  ignore,
  // With one:
  macro,
  folder,
  forced_include,
  standard,
  boolean,
  architecture,
  registers,
  response_file,
  ignore_value,
};

struct Known {
  std::string_view short_name;
  std::string_view long_name;
  Use use;
};

constexpr Known kKnown[] = {
    {"-D", "--define-macro", Use::macro},
    {"-U", "--undefine-macro", Use::macro},
    {"-I", "--include-path", Use::folder},
    {"-isystem", "--system-include", Use::folder},
    {"-include", "--pre-include", Use::forced_include},
    {"-std", "--std", Use::standard},
    {"-G", "--device-debug", Use::debug},
    {"-arch", "--gpu-architecture", Use::architecture},
    {"-maxrregcount", "--maxrregcount", Use::registers},
    {"-use_fast_math", "--use_fast_math", Use::pass},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", Use::pass},
    {"-extended-lambda", "--extended-lambda", Use::pass},
    {"-expt-extended-lambda", "--expt-extended-lambda", Use::pass},
    {"-restrict", "--restrict", Use::pass},
    {"-extra-device-vectorization", "--extra-device-vectorization", Use::pass},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", Use::pass},
    {"-ftz", "--ftz", Use::boolean},
    {"-fmad", "--fmad", Use::boolean},
    {"-prec-div", "--prec-div", Use::boolean},
    {"-prec-sqrt", "--prec-sqrt", Use::boolean},
    {"-rdc", "--relocatable-device-code", Use::boolean},
    {"-optf", "--options-file", Use::response_file},
    // These do not change the PTX, and come along when a build's flags are pasted.
    {"-O", "--optimize", Use::ignore_value},
    {"-gencode", "--generate-code", Use::ignore_value},
    {"-g", "--debug", Use::ignore},
    {"-lineinfo", "--generate-line-info", Use::ignore},
    {"-w", "--disable-warnings", Use::ignore},
};

struct Flag {
  const Known* known = nullptr;
  std::string value;
};

/// Reads the flag at words[at], and moves `at` to its last word.
Flag take_flag(const std::vector<std::string>& words, size_t& at) {
  const std::string_view word = trimmed(words[at]);
  for (const Known& known : kKnown) {
    const bool has_value = known.use > Use::ignore;
    for (const std::string_view name : {known.short_name, known.long_name}) {
      if (word == name) return {&known, has_value && at + 1 < words.size() ? words[++at] : ""};
      if (!has_value || !word.starts_with(name)) continue;
      const std::string_view rest = word.substr(name.size());
      if (rest[0] == '=' || rest[0] == ' ') return {&known, std::string(trimmed(rest.substr(1)))};
      if (name.size() == 2 || name == "-isystem") return {&known, std::string(rest)};
    }
  }
  return {};
}

bool is_macro(const std::string& text) {
  return !text.empty() && (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_') &&
         text.find_first_of("\r\n") == std::string::npos;
}

/// "90a" for "sm_90a" or "compute_90a"; empty for anything else.
std::string architecture_in(const std::string& value) {
  if (!value.starts_with("sm_") && !value.starts_with("compute_")) return "";
  const std::string name = value.substr(value.find('_') + 1);
  const size_t digits = name.size() - (name.ends_with('a') || name.ends_with('f') ? 1 : 0);
  return digits >= 2 && digits <= 3 && parse_unsigned(name.substr(0, digits)) ? name : "";
}

/// Returns whether the value is one that the flag takes.
bool apply(Flags& flags, const Flag& flag, const fs::path& folder) {
  const std::string name(flag.known->short_name);
  const std::string& value = flag.value;
  const auto pass_if_among = [&](std::initializer_list<std::string_view> values) {
    const bool is_among = std::ranges::find(values, value) != values.end();
    if (is_among) {
      std::erase_if(flags.nvcc, [&](const std::string& earlier) { return earlier.starts_with(name + "="); });
      flags.nvcc.push_back(fmt::format("{}={}", name, value));
    }
    return is_among;
  };
  switch (flag.known->use) {
    case Use::pass: flags.nvcc.push_back(name); return true;
    case Use::debug: flags.is_debug = true; return true;
    case Use::ignore:
    case Use::ignore_value: return true;
    case Use::standard: return pass_if_among({"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"});
    case Use::boolean: return pass_if_among({"true", "false"});
    case Use::response_file: return false;
    case Use::macro:
      if (is_macro(value)) flags.preprocessor.push_back(name + value);
      return is_macro(value);
    case Use::folder:
      if (!value.empty()) flags.preprocessor.push_back(name + fs::absolute(folder / value).string());
      return !value.empty();
    case Use::forced_include: {
      if (value.empty() || value.starts_with('@')) return false;  // the compiler would read @FILE as flags
      std::error_code error;
      const fs::path file = fs::absolute(folder / value);
      flags.forced_includes.push_back(fs::exists(file, error) ? file.string() : value);
      return true;
    }
    case Use::architecture:
      flags.architecture = architecture_in(value);
      return !flags.architecture.empty() || value == "native";
    case Use::registers: {
      const uint64_t most = parse_unsigned(value).value_or(0);
      if (most > 0 && most <= 255) flags.most_registers = most;
      return most > 0 && most <= 255;
    }
  }
  return false;
}

void add_known_flags(Flags& flags, const std::vector<std::string>& words, const fs::path& folder,
                     bool follows_files) {
  for (size_t at = 0; at < words.size(); ++at) {
    if (words[at].starts_with("-X") && words[at].find('=') == std::string::npos) {
      ++at;  // the next word is another tool's flag
      continue;
    }
    const Flag flag = take_flag(words, at);
    if (flag.known == nullptr || flag.known->use == Use::architecture) continue;
    if (flag.known->use == Use::response_file && follows_files) {  // where CMake puts the include folders
      add_known_flags(flags, split_command(read_text_file(folder / flag.value, kMostResponseFileBytes)),
                      folder, false);
    } else {
      apply(flags, flag, folder);
    }
  }
}

}  // namespace

void add_flags(Flags& flags, const std::vector<std::string>& words, const fs::path& folder) {
  for (size_t at = 0; at < words.size(); ++at) {
    const Flag flag = take_flag(words, at);
    if (flag.known == nullptr || flag.known->use == Use::response_file) {
      std::vector<std::string> names;
      for (const Known& known : kKnown) {
        if (known.use != Use::response_file) names.emplace_back(known.short_name);
      }
      throw InputError(
          fmt::format("the compiler flag '{}' is not allowed, so that opening a file can start no other "
                      "program; the allowed "
                      "ones are {}",
                      words[at], joined(names)));
    }
    if (!apply(flags, flag, folder)) {
      throw InputError(
          fmt::format("the compiler flag {} cannot take '{}'", flag.known->short_name, flag.value));
    }
  }
}

void add_build_flags(Flags& flags, const std::vector<std::string>& words, const fs::path& folder) {
  add_known_flags(flags, words, folder, true);
}

std::vector<std::string> with_paths(const std::vector<std::string>& words, const fs::path& folder,
                                    const std::function<std::string(const fs::path&)>& change) {
  std::vector<std::string> changed = words;
  for (size_t at = 0; at < words.size(); ++at) {
    const auto [known, value] = take_flag(words, at);
    if (known == nullptr || value.empty() || fs::path(value).is_absolute()) continue;
    std::error_code error;
    if (known->use == Use::folder || (known->use == Use::forced_include && fs::exists(folder / value, error)))
      changed[at].replace(changed[at].rfind(value), value.size(), change(folder / value));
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
