#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/compile/flags.h"

namespace warpglass::compile {

/// The flags with which a build compiles `source`, from the compile_commands.json that is given or else from
/// one near the source. A header has those of the nearest .cu file. Says what it did in `notes`. Throws
/// InputError only for a file that was given.
Flags flags_from_build(const std::filesystem::path& source,
                       const std::optional<std::filesystem::path>& database, std::vector<std::string>& notes);

/// The build's flags, and then the user's. Throws InputError.
Flags flags_for(const std::filesystem::path& source, const Options& options, std::vector<std::string>& notes);

}  // namespace warpglass::compile
