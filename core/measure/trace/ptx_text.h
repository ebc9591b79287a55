#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/compile/source.h"

// Locates the parts of a parsed module in the text that it was read from.
namespace warpglass::measure {

/// One of the modules that a source concatenates, which a GPU has to load separately.
struct ModuleText {
  std::string_view text;
  uint32_t lines_before = 0;
  uint32_t first_function = 0;
  uint32_t end_function = 0;
};

std::vector<ModuleText> modules_of(const compile::Source& source);
uint32_t module_at_line(const std::vector<ModuleText>& modules, uint32_t ptx_line);

/// A statement's bytes in its module's text, from its guard to its semicolon.
struct Extent {
  size_t begin = 0;
  size_t end = 0;
};

/// Those of the module's instructions. One that is spelled with blanks between its modifiers is left out.
std::map<const ptx::Instruction*, Extent> locate_instructions(const ptx::Module& module,
                                                              const ModuleText& part);

/// The text with each `.loc` naming its own line in that text. The GPU's tools report only the innermost
/// frame of a source location, which is often in a toolkit header, and this line leads back to all frames.
std::string with_own_line_numbers(std::string_view text);

}  // namespace warpglass::measure
