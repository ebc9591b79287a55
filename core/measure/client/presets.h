#pragma once

#include <string>

#include "core/device/device.h"
#include "core/measure/protocol.h"
#include "core/report/report.h"

// A real GPU in the terms of the device files.
namespace warpglass::measure {

/// It has the name of the preset that describes it, if there is one.
report::Device describe_gpu(const GpuFacts& gpu);

/// `chosen` if that has the GPU's architecture and SMs. Else the nearest preset, with the GPU's parameters
/// and the settings of `chosen` for its caches.
device::Device model_of(const GpuFacts& gpu, const device::Device& chosen);

std::string device_file_of(const GpuFacts& gpu);

}  // namespace warpglass::measure
