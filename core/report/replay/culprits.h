#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::report {

/// Parts of one buffer, for the Arrays view to light up.
struct MarkedSectors {
  std::string buffer;
  std::vector<uint64_t> sectors;  ///< Ascending, and counted from the buffer's start.
};

/// Bytes of a buffer, or of "local memory".
struct ByteRange {
  std::string buffer;
  uint64_t from = 0;
  uint64_t to = 0;  ///< Excluded.
};

struct LineOfSource {
  std::string file;
  uint32_t line = 0;
};

/// A cache line in the chosen sets. A *refetch* brings it back after an eviction.
struct SetResident {
  ByteRange bytes;  ///< From the first sector that was touched to the last.
  LineOfSource source;
  uint64_t accesses = 0;
  uint64_t misses = 0;
  uint64_t refetches = 0;
  std::optional<ByteRange> evictor;  ///< The line that caused most of those.
};

/// How often one buffer's lines took the place of lines that were then fetched again.
struct BufferConflict {
  std::string evictor;
  std::string victim;
  LineOfSource evictor_source;  ///< That did most of it.
  LineOfSource victim_source;
  uint64_t refetches = 0;
};

/// Accesses of one source line to one buffer, whose cache lines another source line touched last.
struct ReusePair {
  std::optional<LineOfSource> last;  ///< Absent for cold accesses, and if it is not known.
  bool is_after_earlier_launch = false;
  LineOfSource next;
  ByteRange bytes;  ///< From the lowest sector to the highest.
  uint64_t accesses = 0;
};

/// What lies behind some cache sets, or a bar of the reuse histogram. Lists have the largest few, in order.
struct Culprits {
  /// A sampled launch is replayed only up to this cycle.
  std::optional<uint64_t> ends_at;
  std::string marks_label;  ///< For a legend: "In L1 set 8".
  std::vector<MarkedSectors> marks;

  uint64_t accesses = 0;
  uint64_t cache_lines = 0;  ///< Distinct ones.
  /// There were too many lines to follow, so all but `accesses` and `conflict_misses` are lower bounds.
  bool is_cut = false;

  uint64_t conflict_misses = 0;
  uint64_t refetches = 0;
  std::vector<BufferConflict> conflicts;
  std::vector<SetResident> residents;

  std::vector<ReusePair> pairs;
};

}  // namespace warpglass::report
