#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::launch {

/// An argument as typed: a number, "i32:100", a buffer's name, TYPE:COUNT[:FILL], a .npy path or "auto".
/// With `fields`, it is a struct.
struct Argument {
  std::string text;
  std::vector<Argument> fields;
};

/// A buffer, or the contents of a module's variable, as typed. Its contents come from one of `file`,
/// `values` and `fill`.
struct BufferSpec {
  std::string name;
  std::string where;  ///< "FILE:LINE", or empty.
  bool is_auto = false;
  std::string type;  ///< Empty if the file, the values or the variable determine it.
  std::optional<uint64_t> count;
  std::vector<uint64_t> shape;

  std::filesystem::path file;    ///< A .npy file, or raw bytes.
  std::vector<Argument> values;  ///< Numbers, pointers and structs, one after another with C alignment.
  std::string fill;              ///< "zeros", "iota", "random", "permutation", a number, or empty.
  std::string min;               ///< The bounds of a random fill; the start of an iota.
  std::string max;
  std::string step;
  uint64_t seed = 0;
  std::optional<bool> holds_locks;
  std::optional<uint64_t> address;  ///< Its address in the program that it was saved from.
  bool holds_pointers = false;      ///< Words that lie in a buffer's `address` range are pointers into it.
};

/// Reads "auto", a .npy path relative to `folder`, or TYPE:COUNT[:FILL[:MIN:MAX]]; nothing if the text has
/// none of these forms. Throws InputError for a bad count.
std::optional<BufferSpec> parse_buffer_spec(const std::string& text, const std::filesystem::path& folder);

}  // namespace warpglass::launch
