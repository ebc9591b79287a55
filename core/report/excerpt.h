#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// An excerpt is a source file with all but some device code emptied, so its lines keep their numbers.
namespace warpglass::report {

/// Keeps the __global__ and __device__ functions that hold any of these lines of instructions. Of other
/// functions it keeps those lines alone, and not even those where they are plainly host code, as after an
/// edit.
std::string device_excerpt(std::string_view source, const std::set<uint32_t>& lines);

/// Whether the source has the excerpt's text at the same lines.
bool is_excerpt_of(std::string_view excerpt, std::string_view source);

struct ExcerptRow {
  uint32_t line = 0;
  std::string_view text;
};

/// The lines to show: all but runs of empty ones.
std::vector<ExcerptRow> excerpt_rows(std::string_view excerpt);

}  // namespace warpglass::report
