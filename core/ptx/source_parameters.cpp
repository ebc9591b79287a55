#include "core/ptx/source_parameters.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/ptx/names.h"
#include "core/ptx/signature.h"

namespace warpglass::ptx {
namespace {

constexpr size_t kMaxParameterListBytes = 16384;
constexpr size_t kMaxFilesSearched = 8;
constexpr size_t kMaxMentions = 256;

void blank_comments(std::string& text, bool is_python) {
  for (size_t i = 0; i < text.size(); ++i) {
    size_t end = i;
    if (text[i] == '"') {
      i = std::min(text.find_first_of("\"\n", i + 1), text.size());
    } else if (is_python ? text[i] == '#' : text.compare(i, 2, "//") == 0) {
      end = std::min(text.find('\n', i), text.size());
    } else if (!is_python && text.compare(i, 2, "/*") == 0) {
      end = std::min(text.find("*/", i + 2), text.size() - 2) + 2;
    }
    for (; i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
  }
}

/// "const float *__restrict__" becomes "const float*".
std::string tidied_type(std::string_view type) {
  std::string result;
  for (size_t i = 0; i < type.size();) {
    size_t end = i;
    while (end < type.size() && is_identifier_part(type[end])) ++end;
    const std::string_view part = type.substr(i, std::max<size_t>(end - i, 1));
    const bool is_word = end > i;
    i += part.size();
    if (trimmed(part).empty() || part.starts_with("__restrict") || part == "__grid_constant__") continue;
    if (is_word && !result.empty() && result.back() != '<' && result.back() != ':') result += ' ';
    result += part;
  }
  return result;
}

SourceParameter cpp_parameter(std::string_view text) {
  text = trimmed(text.substr(0, text.find('=')));
  if (const size_t star = text.find("(*"); star != kNowhere) {  // float (*rows)[32]
    const size_t close = std::min(text.find(')', star), text.size());
    return {cpp_parameter("T " + std::string(text.substr(star + 2, close - star - 2))).name,
            tidied_type(text.substr(0, star + 2)) + tidied_type(text.substr(close))};
  }
  const bool is_array = text.ends_with(']');
  if (is_array) text = trimmed(text.substr(0, text.find('[')));
  size_t start = text.size();
  while (start > 0 && is_identifier_part(text[start - 1])) --start;
  const std::string_view name = text.substr(start);
  const std::string type = tidied_type(text.substr(0, start));
  if (type.empty() || type == "const" || type.ends_with(':') || name == "int" ||
      name.starts_with("__restrict")) {
    return {"", tidied_type(text)};
  }
  return {std::string(name), is_array ? type + "*" : type};
}

/// Python and Rust put the name first.
SourceParameter name_first_parameter(std::string_view text, bool has_type) {
  if (text.starts_with("mut ")) text.remove_prefix(4);
  const size_t end = std::min(text.find_first_of(":="), text.size());
  const bool typed = has_type && end < text.size();
  return {std::string(trimmed(text.substr(0, end))), typed ? std::string(trimmed(text.substr(end + 1))) : ""};
}

/// The parameters, if the name between these two texts is being defined.
std::optional<std::vector<SourceParameter>> definition_between(std::string_view before,
                                                               std::string_view after) {
  after = trimmed(after.substr(0, kMaxParameterListBytes));
  if (!after.starts_with('(') || (!before.empty() && is_identifier_part(before.back()))) return std::nullopt;
  size_t close = 1;
  for (int depth = 1; close < after.size(); ++close) {
    depth += after[close] == '(' ? 1 : 0;
    if (after[close] == ')' && --depth == 0) break;
  }
  if (close == after.size()) return std::nullopt;
  const bool is_python = before.ends_with("def "), is_rust = before.ends_with("fn ");
  if (!is_python && !is_rust && !trimmed(after.substr(close + 1)).starts_with('{')) return std::nullopt;

  std::vector<SourceParameter> parameters;
  for (const std::string& part : split_list(after.substr(1, close - 1))) {
    if (part == "void" || (is_python && part.find("constexpr") != kNowhere))
      continue;  // Triton compiles those in
    parameters.push_back(is_python || is_rust ? name_first_parameter(part, is_rust) : cpp_parameter(part));
  }
  return parameters;
}

}  // namespace

const std::string& SourceReader::text_of(uint32_t file) {
  const auto [entry, is_new] = texts_.try_emplace(file);
  if (!is_new) return entry->second;
  if (const auto given = given_.find(module_.files[file]); given != given_.end()) {
    blank_comments(entry->second = given->second, given->first.ends_with(".py"));
    return entry->second;
  }
  // A relative path is tried beside the PTX, and then from here.
  std::filesystem::path path = std::filesystem::path(module_.files[0]).parent_path() / module_.files[file];
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) path = module_.files[file];
  if (!std::filesystem::is_regular_file(path, error)) return entry->second;
  try {
    entry->second = read_text_file(path, kMaxSourceBytes);
  } catch (const InputError&) {
    return entry->second;  // names are optional; the kernel works without them
  }
  blank_comments(entry->second, path.extension() == ".py");
  return entry->second;
}

std::vector<std::vector<SourceParameter>> SourceReader::parameter_lists(const Function& function) {
  std::map<uint32_t, uint32_t> first_lines;
  for (const Instruction& instruction : function.instructions) {
    const Location& location = instruction.location;
    if (location.file != 0 && !location.in_toolkit && first_lines.size() < kMaxFilesSearched) {
      first_lines.emplace(location.file, location.line);
    }
  }
  const std::string name = short_name(function.name);
  std::multimap<int64_t, std::vector<SourceParameter>> by_distance;
  for (const auto& [file, first_line] : first_lines) {
    const std::string_view text = text_of(file);
    int64_t line = 1;
    size_t counted = 0, mentions = 0;
    for (size_t at = text.find(name); at != kNowhere && mentions++ < kMaxMentions;
         at = text.find(name, at + 1)) {
      line += std::ranges::count(text.substr(counted, at - counted), '\n');
      counted = at;
      if (auto found = definition_between(text.substr(0, at), text.substr(at + name.size()))) {
        by_distance.emplace(std::abs(line - first_line), std::move(*found));
      }
    }
  }
  std::vector<std::vector<SourceParameter>> lists;
  lists.reserve(by_distance.size());
  for (auto& [distance, list] : by_distance) lists.push_back(std::move(list));
  return lists;
}

}  // namespace warpglass::ptx
