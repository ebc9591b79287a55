#include "core/launch/workload.h"

#include <algorithm>

#include "core/base/text.h"

namespace warpglass::launch {

std::optional<uint32_t> Workload::find_buffer(std::string_view name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) return std::nullopt;
  return found - buffers.begin();
}

std::string Workload::buffer_names() const {
  std::vector<std::string> names;
  for (const Buffer& buffer : buffers) {
    if (!buffer.name.starts_with('$')) names.push_back(buffer.name);  // the compiler's own strings
  }
  return names.empty() ? "none" : joined(names);
}

}  // namespace warpglass::launch
