#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpglass::launch {

/// The type of a buffer's elements, or of a number in an argument.
struct Element {
  /// `bits` is an integer whose signedness is not known, so it takes the values of both.
  enum class Kind { unsigned_integer, signed_integer, bits, floating, boolean };

  std::string_view name;
  Kind kind = Kind::unsigned_integer;
  uint32_t bytes = 1;
  std::string_view npy;        ///< NumPy's name for it, without the byte order.
  uint32_t mantissa_bits = 0;  ///< Excludes the implicit leading one.

  bool is_floating() const { return kind == Kind::floating; }
  /// The largest value of an integer type.
  uint64_t maximum() const;
};

const Element* find_element(std::string_view name);
const Element* find_npy_element(std::string_view npy);

/// Throws InputError listing the types.
const Element& element_named(std::string_view name);

bool is_number(std::string_view text);

/// A real number, which may have C's `f` suffix. Throws InputError.
double real_from(std::string_view text);

/// The bits of that number in that type, a negative integer extended to 64. Throws InputError if the text
/// is not a number of the type, or is out of its range.
uint64_t encode(std::string_view text, const Element& type);

/// The nearest value of a floating type, ties to even.
uint64_t encode_real(double value, const Element& type);

}  // namespace warpglass::launch
