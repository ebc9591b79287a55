#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace warpglass::report {

/// Bytes of a source file, from a function's heading to its closing brace.
struct DeviceFunction {
  size_t begin = 0;
  size_t end = 0;
  /// It is marked __global__ or __device__. Otherwise a macro or `constexpr` may make it device code.
  bool is_certain = false;
};

/// Finds functions and lambdas by their brackets, with no preprocessing. Text that has no marked function, as
/// in another language, or whose brackets do not pair, is one uncertain function.
std::vector<DeviceFunction> find_device_functions(std::string_view source);

}  // namespace warpglass::report
