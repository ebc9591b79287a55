#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpglass::compile {

/// The PTX of fatbins that lie one after another, as a program registers them: from each, the module for
/// the architecture nearest the device's. Empty if they hold only machine code. Throws InputError, or
/// MissingToolError if the system lacks the library that unpacks it.
std::string ptx_in_fatbins(std::string_view fatbins, uint32_t compute_capability);

}  // namespace warpglass::compile
