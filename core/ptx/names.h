#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"

namespace warpglass::ptx {

inline constexpr size_t kNowhere = std::string_view::npos;

/// A symbol as its source spells it.
struct SourceName {
  std::string name;  ///< "ns::copy<float4>"; anonymous namespaces and ABI tags are left out.
  std::optional<std::vector<std::string>> parameter_types;  ///< Absent if the symbol does not encode them.
};

/// A symbol that is not mangled is its own name.
SourceName demangled(std::string_view symbol);

/// "get" for ns::View<float>::get(int) const, and "operator()" for a lambda.
std::string function_name(std::string_view symbol);

/// Splits at the commas outside all brackets, and trims the parts.
std::vector<std::string> split_list(std::string_view list);
bool is_identifier_part(char c);

}  // namespace warpglass::ptx
