#pragma once

#include <map>
#include <string>

#include "core/program/device_memory.h"
#include "core/program/kernel.h"

namespace warpglass::program {

struct Reached {
  std::string element_type = "u8";
  bool holds_pointers = false;
};

/// By slot, the memory that a launch can get to from its parameters and its module's variables, through
/// any pointers in the data.
std::map<uint32_t, Reached> memory_in_reach(const Kernel& kernel, const launch::BoundLaunch& launch,
                                            const DeviceMemory& memory);

}  // namespace warpglass::program
