#pragma once

#include <string>
#include <string_view>

#include "core/ptx/module.h"

namespace warpglass::ptx {

/// Parses PTX text. Any opcode is accepted; the executor decides which it can run.
/// Throws InputError with "FILE:LINE: cause" for text that is not PTX.
Module parse(std::string_view text, const std::string& file_name);

}  // namespace warpglass::ptx
