#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// A TOML value that knows its place. Every accessor throws InputError with FILE:LINE on a mismatch.
struct TomlValue {
  enum class Kind { string, number, boolean, array, table };

  Kind kind = Kind::table;
  std::string key;    ///< An array's items have the array's.
  std::string where;  ///< "FILE:LINE"
  std::string text;   ///< Of a string, number or boolean. A real number has a point or an exponent.
  std::vector<TomlValue> items;  ///< Of an array or a table, in the order of the file.

  [[noreturn]] void fail(std::string_view cause) const;

  const std::string& string() const;
  const std::string& scalar() const;
  uint64_t integer(uint64_t minimum, uint64_t maximum) const;
  const std::vector<TomlValue>& array() const;
  const std::vector<TomlValue>& table() const;

  const TomlValue* find(std::string_view name) const;
  void allow_only(const std::vector<std::string>& keys) const;
  /// The values under this table and the tables in it, with dotted keys.
  std::vector<TomlValue> flattened() const;
};

/// The text in quotes, as TOML spells it.
std::string toml_string(std::string_view text);

TomlValue parse_toml(std::string_view text, const std::string& file_name);
TomlValue read_toml(const std::filesystem::path& path);

}  // namespace warpglass
