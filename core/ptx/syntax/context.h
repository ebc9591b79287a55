#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "core/ptx/module.h"
#include "core/ptx/syntax/lexer.h"
#include "core/ptx/syntax/line_table.h"

namespace warpglass::ptx::syntax {

/// What the parts of the parser share while they read one text.
struct Context {
  struct Global {
    Operand::Kind kind = Operand::Kind::function;  ///< Or module_variable.
    uint32_t index = 0;
  };

  Lexer lexer;
  Module module;
  LineTable lines;
  std::unordered_map<std::string_view, Global> globals;
  /// The .global and .const variables that the current function has declared, for initialisers to name.
  std::unordered_map<std::string_view, Global> function_statics;
  uint64_t initial_bytes = 0;
};

}  // namespace warpglass::ptx::syntax
