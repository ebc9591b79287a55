#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/program/device_memory.h"
#include "core/program/kernel.h"

namespace warpglass::program {

/// The buffers of Request::dumps. They are copied after each launch, since the program may then free them.
class Dumps {
 public:
  explicit Dumps(std::map<std::string, std::filesystem::path> paths) : paths_(std::move(paths)) {}

  void keep(const Kernel& kernel, const launch::BoundLaunch& launch, const DeviceMemory& memory);
  /// Returns a sentence for each that could not be written.
  std::vector<std::string> write() const;

 private:
  struct Copy {
    std::string element_type;
    std::vector<std::byte> contents;
  };

  std::map<std::string, std::filesystem::path> paths_;
  std::map<std::string, Copy> copies_;
};

}  // namespace warpglass::program
