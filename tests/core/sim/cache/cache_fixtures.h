#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>

#include "core/device/device_file.h"
#include "core/sim/cache/l1.h"
#include "core/sim/cache/l2.h"

namespace warpglass::cache {

using device::CacheGeometry;
using device::SetIndex;
using events::Operation;

inline constexpr uint32_t kL1Latency = 30;
inline constexpr uint32_t kL2Latency = 200;
inline constexpr uint32_t kDramLatency = 500;

/// One plain L2 with bandwidth to spare, and then the given settings.
inline device::Device plain_device(const CacheGeometry& l2, const device::Settings& more = {}) {
  device::Settings settings = more;
  settings.insert({{"l1.latency", std::to_string(kL1Latency)},
                   {"l2.latency", std::to_string(kL2Latency)},
                   {"dram.latency", std::to_string(kDramLatency)},
                   {"l2.sets", std::to_string(l2.sets)},
                   {"l2.ways", std::to_string(l2.ways)},
                   {"l2.index", l2.index == SetIndex::hashed ? "hashed" : "modulo"},
                   {"l1.merge_lines", "0"},
                   {"l1.queue_lines", "0"},
                   {"dram.partial_writes", "masked"},
                   {"l1.replacement", "lru"},
                   {"dram.queue_ns", "0"},
                   {"l2.write_back_age", "16"},
                   {"dram.fetch_bytes", "32"},
                   {"dram.bytes_per_cycle", "1000000"},
                   {"l2.crossing_latency", "100"}});
  return device::load_device("a100", settings);
}

/// Each set is a list, newest first.
class NaiveCache {
 public:
  struct Line {
    events::LineId id = 0;
    int valid = 0;
    int dirty = 0;
  };

  explicit NaiveCache(uint32_t ways) : ways_(ways) {}

  Line& use(uint32_t set, events::LineId id, bool is_evicted_first) {
    auto& lines = sets_[set];
    const auto found = std::ranges::find(lines, id, &Line::id);
    const Line line = found != lines.end() ? *found : Line{id};
    displaced = 0;
    if (found != lines.end()) {
      lines.erase(found);
    } else if (lines.size() == ways_) {
      displaced = lines.back().dirty;
      lines.pop_back();
    }
    return *lines.insert(is_evicted_first ? lines.end() : lines.begin(), line);
  }

  /// A set that is not yet full would take a marked line's place last, where the real one takes it first.
  bool is_full(uint32_t set) { return sets_[set].size() == ways_; }

  unsigned displaced = 0;

 private:
  uint32_t ways_;
  std::map<uint32_t, std::list<Line>> sets_;
};

inline const std::vector<CacheGeometry> kGeometries{
    {1, 1}, {8, 4}, {3, 40}, {4, 100, SetIndex::hashed}, {20, 16, SetIndex::hashed}};

}  // namespace warpglass::cache
