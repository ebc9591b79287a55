#pragma once

#include <cupti_result.h>

#include <filesystem>
#include <string>

#include "core/measure/server/gpu/driver.h"

namespace warpglass::measure {

/// Loads a libcupti, and the libraries beside it that it needs. Null if it cannot.
void* open_cupti(const std::filesystem::path& file);

/// Loads the newest libcupti that this driver can use, if none is loaded yet. Everything here throws a
/// Failure that gives the remedy.
void* cupti_library(int driver_version = CUDA_VERSION);
void check_cupti(CUptiResult result, const char* call);

template <typename Function, typename... Arguments>
void call_cupti(Symbol<Function> symbol, Arguments... arguments) {
  check_cupti(symbol.call(arguments...), symbol.name);
}

/// Calls a function of CUPTI; the second form returns the result instead of checking it.
#define WARPGLASS_CUPTI(name, ...) call_cupti(WARPGLASS_SYMBOL(cupti_library(), name), __VA_ARGS__)
#define WARPGLASS_TRY_CUPTI(name, ...) WARPGLASS_SYMBOL(cupti_library(), name).call(__VA_ARGS__)

/// Starts CUPTI, checks that it can profile the GPU, and returns the chip's name, such as "GH100".
std::string start_profiling(OpenGpu& gpu);

}  // namespace warpglass::measure
