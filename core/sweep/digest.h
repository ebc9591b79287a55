#pragma once

#include <string>

#include "core/job.h"
#include "core/sweep/keys.h"

namespace warpglass::sweep {

/// Tells one sweep from another by what was asked. No folder goes into it, so machines agree on it.
std::string identity_of(const Setup& base, const std::vector<Axis>& axes);

/// Changes when anything on disk that a point was predicted from does: its PTX, device or data files.
std::string inputs_of(const launch::LaunchFile& file, const Job& job);

}  // namespace warpglass::sweep
