#include "core/predict/explore/locator.h"

#include <algorithm>

#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::explore {

std::optional<size_t> listed_line(const report::Kernel& kernel, const std::string& file, uint32_t line) {
  if (const std::optional<size_t> found = report::find_line(kernel, file, line)) return found;
  const std::string name = report::readable_location(file, line);
  const auto found = std::ranges::find_if(kernel.lines, [&](const report::Line& listed) {
    return listed.line == line && !listed.file.starts_with('/') &&
           report::readable_location(listed.file, line) == name;
  });
  return found != kernel.lines.end() ? std::optional<size_t>(found - kernel.lines.begin()) : std::nullopt;
}

Locator::Locator(const Question& question)
    : launch_(question.launch),
      buffers_(launch_.buffers.size()),
      shared_arrays_(launch_.shared_arrays.size()) {
  for (const events::SourceLocation& location : launch_.locations)
    lines_.emplace_back(listed_line(question.kernel, location.file, location.line));
  if (!question.kernel.arrays) return;
  uint8_t array = 0;
  for (const report::ArrayMap& map : *question.kernel.arrays) {
    if (map.space == report::Space::shared) {
      const auto shared = std::ranges::find(launch_.shared_arrays, map.offset, &events::SharedArray::offset);
      // Dynamic arrays may have one offset, and accesses count for the last of them.
      if (shared != launch_.shared_arrays.end())
        shared_arrays_[launch_.shared_array_at(shared->offset).value_or(0)] = array;
    } else if (const auto found = std::ranges::find(launch_.buffers, map.name, &events::Buffer::name);
               found != launch_.buffers.end()) {
      buffers_[found - launch_.buffers.begin()] = array;
      extents_.push_back(
          {found->first_line, found->first_line + (map.bytes + kLineBytes - 1) / kLineBytes, array});
    }
    ++array;
  }
}

std::optional<Locator::Spot> Locator::spot_of(const events::Request& request) const {
  if (request.space == events::Space::global) {
    const std::optional<uint8_t> array = buffers_[request.buffer];
    return array ? std::optional(Spot{*array, request.origin}) : std::nullopt;
  }
  if (request.space != events::Space::shared) return std::nullopt;
  const std::optional<uint32_t> index = launch_.shared_array_at(request.origin + request.shape->lowest);
  if (!index) return std::nullopt;
  const std::optional<uint8_t> array = shared_arrays_[*index];
  return array ? std::optional(Spot{*array, request.origin - launch_.shared_arrays[*index].offset})
               : std::nullopt;
}

std::optional<Locator::Spot> Locator::spot_of(events::LineId line) const {
  for (const Extent& extent : extents_) {
    if (line >= extent.first && line < extent.end)
      return Spot{extent.array, int64_t{line - extent.first} * kLineBytes};
  }
  return std::nullopt;
}

}  // namespace warpglass::explore
