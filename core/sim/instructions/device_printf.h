#pragma once

#include <cstdint>
#include <string>

namespace warpglass::sim {

/// Device memory as one thread sees it.
class DeviceReader {
 public:
  virtual ~DeviceReader() = default;
  virtual uint64_t read(uint64_t address, uint32_t bytes) = 0;

  /// Up to its terminator, or its first few thousand characters.
  std::string read_string(uint64_t address);
};

/// Returns what vprintf prints for a format and its packed arguments. An unknown conversion is copied as is.
std::string format_printf(DeviceReader& memory, uint64_t format, uint64_t arguments);

}  // namespace warpglass::sim
