#pragma once

#include "core/launch/launch_file.h"
#include "core/ptx/signature.h"

namespace warpglass::ui {

/// A first launch for the user to edit, guessed from the indices that the kernel reads and from its
/// parameters' names. It is small, and its sizes match its grid.
launch::LaunchSpec suggest_launch(const ptx::Module& module, const ptx::Signature& kernel);

}  // namespace warpglass::ui
