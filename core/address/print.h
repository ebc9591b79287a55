#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/address/algebra.h"

namespace warpglass::address {

/// Longer texts are cut, and end in "...".
inline constexpr size_t kMaxExpressionLength = 240;

/// The pointer to which the rest of an address is an offset.
std::optional<AtomId> base_of(const Algebra& algebra, const Polynomial& address);

std::string print(const Algebra& algebra, const Polynomial& value);

/// As base + size*(index), where the element's size is `width` or the largest part of it that fits.
std::string print_address(const Algebra& algebra, const Polynomial& address, uint32_t width);

}  // namespace warpglass::address
