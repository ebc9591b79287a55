#pragma once

#include <map>
#include <string>

#include "core/device/device.h"

namespace warpglass::device {

/// One key's value as typed, with where it came from.
struct Figure {
  std::string text;
  std::string origin;
  std::string where;  ///< "FILE:LINE", or empty.
};

using Figures = std::map<std::string, Figure>;

bool is_field(const std::string& key);

/// Throws InputError for a key that is unknown, missing or out of range, and for figures that disagree.
Device device_from(const std::string& name, const Figures& figures);

}  // namespace warpglass::device
