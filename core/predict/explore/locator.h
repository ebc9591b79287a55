#pragma once

#include <optional>
#include <vector>

#include "core/predict/explore/recorder.h"

namespace warpglass::explore {

/// Finds what a replay's events refer to in the launch's report.
class Locator {
 public:
  explicit Locator(const Question& question);

  /// One of Kernel::arrays, and a byte in it.
  struct Spot {
    uint8_t array = 0;
    int64_t offset = 0;
  };

  /// Of the request's origin.
  std::optional<Spot> spot_of(const events::Request& request) const;
  /// Of the line's start.
  std::optional<Spot> spot_of(events::LineId line) const;

  /// In Kernel::lines.
  std::optional<uint16_t> line_of(uint32_t instruction) const {
    return lines_[launch_.memory_instructions[instruction].location];
  }

 private:
  struct Extent {
    events::LineId first = 0;
    uint64_t end = 0;
    uint8_t array = 0;
  };

  const events::LaunchInfo& launch_;
  std::vector<std::optional<uint8_t>> buffers_;
  std::vector<std::optional<uint8_t>> shared_arrays_;
  std::vector<Extent> extents_;
  std::vector<std::optional<uint16_t>> lines_;
};

/// The entry of a report's lines for a source line. The report may have lost the folders of its files.
std::optional<size_t> listed_line(const report::Kernel& kernel, const std::string& file, uint32_t line);

/// Calls `visit` with the start and end of each run of bytes that lanes access, from the request's origin,
/// and the lanes on each of its bytes.
void for_each_run(const events::Shape& shape, const auto& visit) {
  int64_t start = 0;
  int64_t end = 0;
  uint32_t lanes = 0;
  events::for_each_bit(shape.mask, [&](uint32_t lane) {
    const int64_t offset = shape.offsets[lane];
    if (lanes != 0 && offset == start && end == start + shape.width) {
      ++lanes;
    } else if (lanes == 1 && offset == end) {
      end += shape.width;
    } else {
      if (lanes != 0) visit(start, end, lanes);
      start = offset, end = offset + shape.width, lanes = 1;
    }
  });
  if (lanes != 0) visit(start, end, lanes);
}

}  // namespace warpglass::explore
