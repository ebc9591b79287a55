#pragma once

#include <string>

#include "core/ptx/parser.h"

namespace warpglass::ptx {

/// The header shares line 1 with the text.
inline Module module_of(const std::string& text) {
  return parse(".version 8.0 .target sm_80, debug .address_size 64 " + text, "k.ptx");
}

}  // namespace warpglass::ptx
