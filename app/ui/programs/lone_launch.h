#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "core/launch/launch_file.h"
#include "core/program/program.h"

namespace warpglass::ui {

/// Runs the program up to one launch, and describes that launch with the data that it would find, which is
/// written to the empty `folder`. Its source is the program's if that alone gives the kernel, so that edits
/// apply, and otherwise the program's PTX. Throws InputError or Cancelled.
launch::LaunchFile take_launch(program::Request request, uint64_t number, const std::string& kernel,
                               const std::filesystem::path& folder, Progress& progress,
                               const std::stop_token& stop);

}  // namespace warpglass::ui
