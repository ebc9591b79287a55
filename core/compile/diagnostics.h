#pragma once

#include <map>
#include <string>

namespace warpglass::compile {

/// The first errors of nvcc's output, with source locations as FILE:LINE, and a hint where one is known.
std::string readable_errors(const std::string& output);

/// The host API names in the errors that CUDA 13 removed, each with a name that can stand in
/// for it in code that is never run.
std::map<std::string, std::string> dropped_names_in(const std::string& output);

}  // namespace warpglass::compile
