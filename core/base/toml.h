#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// A TOML value with its source location. Every accessor throws InputError with FILE:LINE on a mismatch.
struct TomlValue {
  enum class Kind { string, number, boolean, array, table };

  Kind kind = Kind::table;
  std::string key;    ///< Array items have their array's key.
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

TomlValue parse_toml(std::string_view text, const std::string& file_name);
TomlValue read_toml(const std::filesystem::path& path);

// These return one value as TOML text. Text that is not UTF-8 throws InputError.
std::string toml_string(std::string_view text);
std::string toml_integer(int64_t value, bool is_hexadecimal = false);
/// A bare number or boolean if TomlValue::scalar would return the same text, and otherwise a string.
std::string toml_scalar(const std::string& text);
/// The values are TOML text. A long array is wrapped, because the reader limits the length of a line.
std::string toml_array(const std::vector<std::string>& values);

/// Writes a table with its keys in the order in which they were added. toml++'s own tables sort them.
class TomlTable {
 public:
  /// The value is TOML text, from one of the functions above or from `inline_table`.
  void add(std::string_view key, std::string_view value);
  /// Like `add`, but a key such as "l2.kib" is written as a dotted key, without quotes.
  void add_dotted(std::string_view key, std::string_view value);

  std::string lines() const;
  /// The lines under a header such as "[set]" or "[[launch]]". Empty if the table is.
  std::string section(std::string_view header) const;
  std::string inline_table() const;

 private:
  std::vector<std::string> entries_;
};

}  // namespace warpglass
