#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/device/device.h"

namespace warpglass::device {

inline constexpr uint64_t kMinClock = 100;
inline constexpr uint64_t kMaxClock = 100'000;

/// One key's value as typed, with where it came from.
struct Parameter {
  std::string text;
  std::string origin;
  std::string where;  ///< "FILE:LINE", or empty.
};

using Parameters = std::map<std::string, Parameter>;

bool is_field(const std::string& key);

/// The required keys that only the duration depends on.
std::vector<std::string> time_keys();

/// Throws InputError for a key that is unknown, missing or out of range, and for parameters that disagree.
Device device_from(const std::string& name, const Parameters& parameters);

}  // namespace warpglass::device
