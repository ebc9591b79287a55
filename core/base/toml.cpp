#include "core/base/toml.h"

#include <fmt/core.h>

// Malformed keys trip toml++'s assertions. With those disabled, its ordinary checks report the error.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace warpglass {
namespace {

constexpr uint64_t kMaxFileBytes = 4 << 20;
constexpr size_t kMaxLineBytes = 16 << 10;  // bounds the depth of dotted keys, on which toml++ recurses
constexpr int kMaxDepth = 32;

TomlValue convert(const toml::node& node, std::string_view key, const std::string& file, int depth) {
  TomlValue value{.key = std::string(key), .where = fmt::format("{}:{}", file, node.source().begin.line)};
  if (depth > kMaxDepth) value.fail(fmt::format("values are nested more than {} deep", kMaxDepth));
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<std::string_view, const toml::node*>> entries;
    for (const auto& [name, item] : *table) entries.emplace_back(name.str(), &item);
    std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [name, item] : entries) value.items.push_back(convert(*item, name, file, depth + 1));
  } else if (const auto* array = node.as_array()) {
    value.kind = TomlValue::Kind::array;
    for (const auto& item : *array) value.items.push_back(convert(item, key, file, depth + 1));
  } else if (const auto* string = node.as_string()) {
    value.kind = TomlValue::Kind::string;
    value.text = string->get();
    if (value.text.find('\0') != std::string::npos) value.fail("a string contains a NUL character");
  } else if (const auto* integer = node.as_integer()) {
    value.kind = TomlValue::Kind::number;
    value.text = std::to_string(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.kind = TomlValue::Kind::number;
    value.text = fmt::format("{:#}", real->get());
  } else if (const auto* boolean = node.as_boolean()) {
    value.kind = TomlValue::Kind::boolean;
    value.text = boolean->get() ? "true" : "false";
  } else {
    value.fail(fmt::format("'{}' cannot be a date or a time", key));
  }
  return value;
}

std::string formatted(const toml::node& node) {
  std::ostringstream text;
  text << toml::toml_formatter(
      node, toml::format_flags::allow_unicode_strings | toml::format_flags::allow_hexadecimal_integers);
  return text.str();
}

/// toml++ formats a key only as part of a table.
std::string formatted_key(std::string_view key) {
  toml_string(key);  // throws unless the key is UTF-8
  toml::table table;
  table.insert(key, 0);
  const std::string line = formatted(table);
  return line.substr(0, line.rfind(" = "));
}

/// The TomlValue::text that the reader makes of a value; nothing if it is not valid TOML.
std::optional<std::string> read_back(std::string_view value) {
  try {
    return convert(toml::parse(fmt::format("v = {}", value)), "", "the new TOML file", 0).items.at(0).text;
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace

void TomlValue::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", where, cause)); }

const std::string& TomlValue::string() const {
  if (kind != Kind::string) fail(fmt::format("'{}' must be a string in quotes", key));
  return text;
}

const std::string& TomlValue::scalar() const {
  if (kind == Kind::array || kind == Kind::table) fail(fmt::format("'{}' must be a number or a string", key));
  return text;
}

uint64_t TomlValue::integer(uint64_t minimum, uint64_t maximum) const {
  return parse_bounded(scalar(), minimum, maximum, fmt::format("{}: '{}'", where, key));
}

const std::vector<TomlValue>& TomlValue::array() const {
  if (kind != Kind::array) fail(fmt::format("'{}' must be a list in [brackets]", key));
  return items;
}

const std::vector<TomlValue>& TomlValue::table() const {
  if (kind != Kind::table) fail(fmt::format("'{}' must be a table", key));
  return items;
}

const TomlValue* TomlValue::find(std::string_view name) const {
  const auto found = std::ranges::find(table(), name, &TomlValue::key);
  return found == items.end() ? nullptr : &*found;
}

void TomlValue::allow_only(const std::vector<std::string>& keys) const {
  for (const TomlValue& item : table()) {
    if (std::ranges::find(keys, item.key) == keys.end()) {
      item.fail(fmt::format("unknown key '{}'; the keys here are {}", item.key, joined(keys)));
    }
  }
}

std::vector<TomlValue> TomlValue::flattened() const {
  std::vector<TomlValue> leaves;
  for (const TomlValue& item : table()) {
    if (item.kind != Kind::table) {
      leaves.push_back(item);
      continue;
    }
    for (TomlValue& leaf : item.flattened()) {
      leaf.key = fmt::format("{}.{}", item.key, leaf.key);
      leaves.push_back(std::move(leaf));
    }
  }
  return leaves;
}

std::string toml_string(std::string_view text) {
  std::string quoted = formatted(toml::value<std::string>(std::string(text)));
  // toml++ escapes a byte that is not UTF-8 as a Unicode character, which would name another file.
  if (read_back(quoted) != text)
    throw InputError(
        fmt::format("cannot write '{}' in a TOML file, because it is not UTF-8", printable(text)));
  return quoted;
}

std::string toml_integer(int64_t value, bool is_hexadecimal) {
  toml::value<int64_t> integer(value);
  if (is_hexadecimal) integer.flags(toml::value_flags::format_as_hexadecimal);
  return formatted(integer);
}

// The text keeps its own digits, because toml++ would print 0.1 as 0.10000000000000001.
std::string toml_scalar(const std::string& text) {
  const bool may_be_bare = parse_real(text) || text == "true" || text == "false";
  return may_be_bare && read_back(text) == text ? text : toml_string(text);
}

std::string toml_array(const std::vector<std::string>& values) {
  constexpr size_t kWrapColumn = 100;
  std::string text = "[";
  size_t line_start = 0;
  for (const std::string& value : values) {
    if (text.size() > 1) {
      const bool wraps = text.size() - line_start + value.size() > kWrapColumn;
      if (wraps) line_start = text.size();
      text += wraps ? ",\n  " : ", ";
    }
    text += value;
  }
  return text + ']';
}

void TomlTable::add(std::string_view key, std::string_view value) {
  entries_.push_back(fmt::format("{} = {}", formatted_key(key), value));
}

void TomlTable::add_dotted(std::string_view key, std::string_view value) {
  std::vector<std::string> parts = split(key, '.');
  std::ranges::transform(parts, parts.begin(), formatted_key);
  entries_.push_back(fmt::format("{} = {}", joined(parts, "."), value));
}

std::string TomlTable::lines() const { return entries_.empty() ? "" : joined(entries_, "\n") + '\n'; }

std::string TomlTable::section(std::string_view header) const {
  return entries_.empty() ? "" : fmt::format("\n{}\n{}", header, lines());
}

std::string TomlTable::inline_table() const { return fmt::format("{{ {} }}", joined(entries_)); }

TomlValue parse_toml(std::string_view text, const std::string& file_name) {
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].size() > kMaxLineBytes) {
      throw InputError(fmt::format("{}:{}: this line is longer than the limit of {} bytes", file_name, i + 1,
                                   kMaxLineBytes));
    }
  }
  try {
    return convert(toml::parse(text), "", file_name, 0);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}:{}: {}", file_name, error.source().begin.line, error.description()));
  }
}

TomlValue read_toml(const std::filesystem::path& path) {
  return parse_toml(read_text_file(path, kMaxFileBytes), path.string());
}

}  // namespace warpglass
