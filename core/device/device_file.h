#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/device/device.h"

namespace warpglass::device {

/// Overrides of a device file's keys, as typed: {"l1.ways", "8"}.
using Settings = std::map<std::string, std::string>;

std::vector<std::string> preset_names();

/// A preset, or the device file at that path. Throws InputError. For messages, `locations` may give the
/// FILE:LINE of each setting, and under "device" that of the name.
Device load_device(const std::string& name_or_path, const Settings& settings = {},
                   const std::map<std::string, std::string>& locations = {});

}  // namespace warpglass::device
