#pragma once

#include <string>
#include <vector>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Parses a module, with the cache operators of its options written into its text. Throws InputError.
ptx::Module parse_module(ModuleCode& code, const std::string& file_name);

/// Adds a module and its text to the end of a source. Names are not linked: each module keeps its own.
void append_module(Source& source, ptx::Module module, ModuleCode code);

/// Points each use of a name that its module only declares, or defines weakly, at the one definition.
void resolve_declarations(ptx::Module& module);

/// Whether this is the PTX of libcudadevrt, whose functions end in calls to the driver. It is never linked,
/// so that such a call is named where the program makes it.
bool is_device_runtime(const ModuleCode& code);

/// The modules of a text that may hold several, each from its `.version` on.
std::vector<ModuleCode> modules_in(const std::string& text, const PtxasOptions& options);

/// Parses modules, joins them and resolves their declarations. Throws InputError.
Source link_modules(std::vector<ModuleCode> modules, const std::string& file_name);

}  // namespace warpglass::compile
