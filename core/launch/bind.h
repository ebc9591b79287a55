#pragma once

#include "core/compile/source.h"
#include "core/launch/launch_file.h"
#include "core/launch/workload.h"

namespace warpglass::launch {

/// Checks each launch against its kernel and against CUDA's limits. Data files are read only as far as
/// their headers. Throws InputError.
Workload bind_workload(const LaunchFile& file, const compile::Source& source);

/// The kernel that a launch names, in Module::functions. Throws InputError.
uint32_t kernel_for(const Launch& launch, const LaunchFile& file, const compile::Source& source);

}  // namespace warpglass::launch
