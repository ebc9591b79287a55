#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::compile {

/// A program of the CUDA Toolkit: in $CUDA_HOME/bin, on the PATH, or with no CUDA_HOME in
/// /usr/local/cuda/bin.
std::optional<std::filesystem::path> find_tool(const std::string& name);

/// Text that changes when the file is replaced, for cache keys.
std::string identity_of(const std::filesystem::path& file);

bool any_changed_since(const std::vector<std::string>& files, std::filesystem::file_time_type start);

/// An environment variable; empty if it is not set.
std::string environment(const char* name);

}  // namespace warpglass::compile
