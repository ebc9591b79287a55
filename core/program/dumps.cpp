#include "core/program/dumps.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/launch/npy.h"
#include "core/program/reach.h"

namespace warpglass::program {

void Dumps::keep(const Kernel& kernel, const launch::BoundLaunch& launch, const DeviceMemory& memory) {
  if (paths_.empty()) return;
  for (const auto& [slot, use] : memory_in_reach(kernel, launch, memory)) {
    const std::string& name = memory.buffer(slot).name;
    const std::span<const std::byte> contents = memory.contents(slot);
    if (paths_.contains(name)) copies_[name] = {use.element_type, {contents.begin(), contents.end()}};
  }
}

std::vector<std::string> Dumps::write() const {
  std::vector<std::string> complaints;
  for (const auto& [name, path] : paths_) {
    const auto copy = copies_.find(name);
    if (copy == copies_.end()) {
      complaints.push_back(
          fmt::format("{} was not written, since no launch that was analysed and completed has a buffer '{}'",
                      path.string(), name));
      continue;
    }
    try {
      launch::write_npy(path, {.element_type = copy->second.element_type}, copy->second.contents);
    } catch (const InputError& error) {
      complaints.emplace_back(error.what());
    }
  }
  return complaints;
}

}  // namespace warpglass::program
