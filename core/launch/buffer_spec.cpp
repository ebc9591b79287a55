#include "core/launch/buffer_spec.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/launch/element.h"
#include "core/launch/npy.h"
#include "core/launch/workload.h"

namespace warpglass::launch {

std::optional<BufferSpec> parse_buffer_spec(const std::string& text, const std::filesystem::path& folder) {
  if (text == "auto") return BufferSpec{.is_auto = true};
  if (has_npy_extension(text)) return BufferSpec{.file = folder / text};
  const std::vector<std::string> parts = split(text, ':');
  if (parts.size() < 2 || parts[1].empty()) return std::nullopt;  // "ns::table" names a variable
  if (parts.size() == 4 || parts.size() > 5) {
    throw InputError(
        fmt::format("'{}' is not TYPE:COUNT, TYPE:COUNT:FILL or TYPE:COUNT:random:MIN:MAX", text));
  }
  BufferSpec spec{.type = std::string(element_named(parts[0]).name)};
  spec.count = parse_bounded(parts[1], 0, kMaxBufferBytes, fmt::format("the count of buffer '{}'", text));
  if (parts.size() > 2) spec.fill = parts[2];
  if (parts.size() > 3) {
    spec.min = parts[3];
    spec.max = parts[4];
  }
  return spec;
}

}  // namespace warpglass::launch
