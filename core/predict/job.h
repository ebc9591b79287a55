#pragma once

#include <stop_token>

#include "core/compile/source.h"
#include "core/device/device.h"
#include "core/launch/launch_file.h"
#include "core/launch/workload.h"

namespace warpglass {

/// A launch file with everything that it names found, compiled and checked.
struct Job {
  device::Device device;
  compile::Source source;
  launch::Workload workload;
};

/// Throws InputError, MissingToolError or Cancelled.
Job prepare_job(const launch::LaunchFile& file, const std::stop_token& stop = {});

}  // namespace warpglass
