#pragma once

#include <filesystem>
#include <string>

#include "core/launch/launch_file.h"

namespace warpglass::launch {

/// The text of a launch file that means the same when it is saved in `folder`: each path is relative to that.
/// Throws InputError if it could not be read again, as with a path that is not UTF-8.
std::string launch_file_text(const LaunchFile& file, const std::filesystem::path& folder);

/// Whether the path holds exactly that file's text, so that overwriting it loses no comment or edit.
bool is_as_written(const std::filesystem::path& path, const LaunchFile& file);

}  // namespace warpglass::launch
