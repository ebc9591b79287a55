#pragma once

#include <string>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Adds a module and its text to the end of a source. Names are not linked: each module keeps its own.
void append_module(Source& source, ptx::Module module, const std::string& text);

/// Parses PTX. Several modules one after another, each from its `.version` on, are linked: a function or
/// an extern variable that one only declares is the one that another defines. Throws InputError.
Source link_modules(const std::string& text, const std::string& file_name);

}  // namespace warpglass::compile
