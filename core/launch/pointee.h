#pragma once

#include <optional>
#include <string>

#include "core/launch/element.h"

namespace warpglass::launch {

/// The element type that a pointer points to.
struct Pointee {
  const Element* element = nullptr;
  bool is_vector = false;  ///< Such as float4, of which `element` is one component.
};

/// From a type such as "const float*" or Rust's "*mut u32". Nothing for void, structs, pointers, unknown
/// typedefs and the types of PTX.
std::optional<Pointee> pointee_of(const std::string& pointer_type);

}  // namespace warpglass::launch
