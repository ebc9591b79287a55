#pragma once

#include <filesystem>
#include <string>

#include "core/launch/launch_file.h"

namespace warpglass::launch {

/// The text of a launch file that means the same when it is saved in `folder`: each path is relative to that.
/// Throws InputError if it could not be read again, as with a path that is not UTF-8.
std::string launch_file_text(const LaunchFile& file, const std::filesystem::path& folder);

/// Whether writing this file again would give the same text, so that it holds no comment or layout of
/// someone's own. False for anything that is no launch file.
bool is_as_written(const std::filesystem::path& path);

}  // namespace warpglass::launch
