#include "core/analysis/arrays/line_counts.h"

#include <algorithm>
#include <utility>

namespace warpglass::analysis {
namespace {

/// A strip is updated at every access, so it has to stay in the host's cache.
constexpr uint64_t kMaxStripCells = 1 << 13;

void add_strip(LineCounts::Strip& to, const LineCounts::Strip& from) {
  for (size_t cell = 0; cell < from.cells.size(); ++cell) {
    if (from.cells[cell].sectors == 0) continue;
    LineCounts::Count& count = to.cells[cell >> (to.shift - from.shift)];
    count.sectors += from.cells[cell].sectors;
    count.missed += from.cells[cell].missed;
  }
}

}  // namespace

LineCounts::LineCounts(const events::LaunchInfo& launch) {
  strips_.reserve(launch.buffers.size());
  for (const events::Buffer& buffer : launch.buffers) strips_.push_back({buffer.first_line});
}

void LineCounts::make_room(Strip& strip, uint64_t line, unsigned min_shift) {
  Strip wider{strip.first_line, std::max(strip.shift, min_shift)};
  while (line >> wider.shift >= kMaxStripCells) ++wider.shift;
  const size_t kept = strip.cells.size() >> (wider.shift - strip.shift);
  wider.cells.resize(std::max<size_t>(std::bit_ceil((line >> wider.shift) + 1), kept));
  wider.lines = wider.cells.size() << wider.shift;
  add_strip(wider, strip);
  strip = std::move(wider);
}

void LineCounts::merge(const LineCounts& other) {
  for (size_t buffer = 0; buffer < strips_.size(); ++buffer) {
    const Strip& from = other.strips_[buffer];
    if (from.cells.empty()) continue;
    make_room(strips_[buffer], (from.cells.size() << from.shift) - 1, from.shift);
    add_strip(strips_[buffer], from);
  }
}

}  // namespace warpglass::analysis
