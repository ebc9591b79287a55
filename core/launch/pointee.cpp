#include "core/launch/pointee.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"

namespace warpglass::launch {
namespace {

/// By the words of a type, as the demangler or a programmer spells them, without "signed" and "unsigned".
const Element* scalar_named(const std::string& words, bool is_unsigned) {
  static const std::map<std::string_view, std::string_view> names = {{"float", "f32"},
                                                                     {"double", "f64"},
                                                                     {"half", "f16"},
                                                                     {"Float16", "f16"},
                                                                     {"nv_half", "f16"},
                                                                     {"nv_bfloat16", "bf16"},
                                                                     {"char", "i8"},
                                                                     {"short", "i16"},
                                                                     {"short int", "i16"},
                                                                     {"int", "i32"},
                                                                     {"", "i32"},
                                                                     {"long", "i64"},
                                                                     {"long int", "i64"},
                                                                     {"long long", "i64"},
                                                                     {"longlong", "i64"},
                                                                     {"long long int", "i64"},
                                                                     {"uchar", "u8"},
                                                                     {"ushort", "u16"},
                                                                     {"uint", "u32"},
                                                                     {"ulong", "u64"},
                                                                     {"ulonglong", "u64"},
                                                                     {"int8_t", "i8"},
                                                                     {"int16_t", "i16"},
                                                                     {"int32_t", "i32"},
                                                                     {"int64_t", "i64"},
                                                                     {"uint8_t", "u8"},
                                                                     {"uint16_t", "u16"},
                                                                     {"uint32_t", "u32"},
                                                                     {"uint64_t", "u64"},
                                                                     {"size_t", "u64"},
                                                                     {"ssize_t", "i64"},
                                                                     {"ptrdiff_t", "i64"},
                                                                     {"usize", "u64"},
                                                                     {"isize", "i64"},
                                                                     {"c10::Half", "f16"},
                                                                     {"c10::BFloat16", "bf16"},
                                                                     {"cutlass::half_t", "f16"},
                                                                     {"cutlass::bfloat16_t", "bf16"}};
  const auto found = names.find(words);
  if (found == names.end()) return nullptr;
  return find_element(is_unsigned ? "u" + std::string(found->second.substr(1)) : found->second);
}

}  // namespace

std::optional<Pointee> pointee_of(const std::string& pointer_type) {
  if (std::ranges::count(pointer_type, '*') != 1) return std::nullopt;
  const bool is_rust = pointer_type.starts_with('*');
  // A pointer to rows, "float (*) [32]", points to their elements too.
  const std::string target =
      is_rust ? pointer_type.substr(1) : pointer_type.substr(0, pointer_type.find_first_of("(*"));
  if (pointer_type.find('(', pointer_type.find('*')) != std::string::npos) return std::nullopt;  // a function

  std::vector<std::string> words = split(target, ' ');
  const bool is_unsigned = std::ranges::count(words, "unsigned") != 0;
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || word == "const" || word == "mut" || word == "volatile" || word == "signed" ||
           word == "unsigned";
  });
  std::string name = joined(words, " ");
  if (name.starts_with("std::")) name.erase(0, 5);
  name.erase(0, name.find_first_not_of('_'));
  if (is_rust || name == "bool") {
    if (const Element* element = find_element(name)) return Pointee{element};
  }
  if (const Element* element = scalar_named(name, is_unsigned)) return Pointee{element};
  if (name.size() < 2 || name.back() < '2' || name.back() > '4') return std::nullopt;
  name.pop_back();
  const Element* component = scalar_named(name, false);
  return component ? std::optional(Pointee{component, true}) : std::nullopt;
}

}  // namespace warpglass::launch
