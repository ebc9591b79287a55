#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/compile/source.h"

namespace warpglass::compile {

/// Adds the options that are on the list, and returns the other words.
std::vector<std::string> add_ptxas_options(PtxasOptions& options, const std::vector<std::string>& words);

/// As above, for the line that nvcc stores beside a module's PTX. `notes` lists the options that are ignored.
PtxasOptions stored_ptxas_options(std::string_view line, std::vector<std::string>& notes);

/// The options as command-line arguments for ptxas.
std::vector<std::string> words_of(const PtxasOptions& options);

/// -maxrregcount
std::optional<uint32_t> max_registers_in(const PtxasOptions& options);

/// The PTX with the cache operators of -dlcm, -flcm, -dscm and -fscm written on the loads and stores that
/// ptxas gives them to, so that they hold wherever the text goes. Lines keep their numbers.
std::string with_cache_operators(std::string text, const PtxasOptions& options);

/// The PTX with no paths in its .file directives, since ptxas fails on quotes and on non-ASCII characters
/// there.
std::string without_file_paths(std::string_view text);

}  // namespace warpglass::compile
