#include "core/launch/element.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace warpglass::launch {
namespace {

using enum Element::Kind;

// NumPy has no bfloat16; the ml_dtypes package saves one as two opaque bytes.
constexpr Element kElements[] = {
    {"u8", unsigned_integer, 1, "u1"},  {"u16", unsigned_integer, 2, "u2"},
    {"u32", unsigned_integer, 4, "u4"}, {"u64", unsigned_integer, 8, "u8"},
    {"i8", signed_integer, 1, "i1"},    {"i16", signed_integer, 2, "i2"},
    {"i32", signed_integer, 4, "i4"},   {"i64", signed_integer, 8, "i8"},
    {"f16", floating, 2, "f2", 10},     {"bf16", floating, 2, "V2", 7},
    {"f32", floating, 4, "f4", 23},     {"f64", floating, 8, "f8", 52},
    {"bool", boolean, 1, "b1"},
};

std::optional<double> parse_c_real(std::string_view text) {
  if (const auto whole = parse_unsigned(text)) return static_cast<double>(*whole);
  if (const auto value = parse_real(text)) return value;
  if (text.ends_with('f') || text.ends_with('F')) return parse_real(text.substr(0, text.size() - 1));
  return std::nullopt;
}

uint64_t infinity_of(const Element& type) {
  return (uint64_t{1} << (8 * type.bytes - 1)) - (uint64_t{1} << type.mantissa_bits);
}

uint64_t encode_integer(std::string_view text, const Element& type) {
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const bool is_negative = text.starts_with('-');
  const auto size = parse_unsigned(text.substr(is_negative || text.starts_with('+') ? 1 : 0));
  const bool takes_negatives = type.kind == signed_integer || type.kind == bits;
  const uint64_t most_negative = takes_negatives ? uint64_t{1} << (8 * type.bytes - 1) : 0;
  if (!size || *size > (is_negative ? most_negative : type.maximum())) {
    throw InputError(fmt::format("'{}' is not a whole number from {}{} to {}", text,
                                 takes_negatives ? "-" : "", most_negative, type.maximum()));
  }
  return is_negative ? 0 - *size : *size;
}

}  // namespace

uint64_t Element::maximum() const {
  if (kind == boolean) return 1;
  return ~uint64_t{0} >> (64 - 8 * bytes + (kind == signed_integer ? 1 : 0));
}

const Element* find_element(std::string_view name) {
  const auto* found = std::ranges::find(kElements, lower_case(name), &Element::name);
  return found == std::end(kElements) ? nullptr : found;
}

const Element* find_npy_element(std::string_view npy) {
  const auto* found = std::ranges::find(kElements, npy, &Element::npy);
  return found == std::end(kElements) ? nullptr : found;
}

const Element& element_named(std::string_view name) {
  if (const Element* element = find_element(name)) return *element;
  std::vector<std::string> names;
  for (const Element& element : kElements) names.emplace_back(element.name);
  throw InputError(fmt::format("unknown type '{}'; the types are {} (a float is f32, and an int i32)", name,
                               joined(names)));
}

bool is_number(std::string_view text) {
  if (text == "true" || text == "false" || parse_c_real(text)) return true;
  return text.starts_with('-') && parse_unsigned(text.substr(1));
}

double real_from(std::string_view text) {
  const auto value = parse_c_real(text);
  if (!value) throw InputError(fmt::format("'{}' is not a number", text));
  return *value;
}

uint64_t encode(std::string_view text, const Element& type) {
  if (!type.is_floating()) return encode_integer(text, type);
  const double value = real_from(text);
  if (std::isfinite(value) && encode_real(std::abs(value), type) == infinity_of(type)) {
    throw InputError(fmt::format("{} is too large for {}", text, type.name));
  }
  return encode_real(value, type);
}

uint64_t encode_real(double value, const Element& type) {
  if (type.bytes == 8) return std::bit_cast<uint64_t>(value);
  if (type.bytes == 4) return std::bit_cast<uint32_t>(static_cast<float>(value));
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7FFF;
  if (std::isinf(value)) return sign | infinity_of(type);
  const int mantissa_bits = static_cast<int>(type.mantissa_bits);
  const int min_exponent = 2 - (1 << (14 - mantissa_bits));
  const int exponent = value == 0 ? min_exponent : std::max(std::ilogb(value), min_exponent);
  // The leading one, and any carry out of the rounding, add themselves to the exponent field.
  const auto mantissa =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), mantissa_bits - exponent)));
  const uint64_t magnitude = (static_cast<uint64_t>(exponent - min_exponent) << mantissa_bits) + mantissa;
  return sign | std::min(magnitude, infinity_of(type));
}

}  // namespace warpglass::launch
