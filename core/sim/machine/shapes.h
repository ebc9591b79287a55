#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/sim/events/prefetch.h"
#include "core/sim/events/shape.h"
#include "core/sim/value.h"

namespace warpglass::sim {

/// One host thread's request shapes. Those of compact addresses are cached; all stay valid until `recycle`.
class Shapes {
 public:
  struct Layout {
    LaneMask mask = 0;
    uint8_t width = 0;
    bool is_shared = false;
    events::Banking banking = events::Banking::broadcast;
    uint8_t in_line = 0;  ///< The base's distance from a line boundary.

    uint64_t packed() const {
      return uint64_t{mask} << 32 | static_cast<uint32_t>(width << 16 | static_cast<int>(banking) << 9 |
                                                          (is_shared ? 256 : 0) | in_line);
    }
  };

  const events::Shape& of_pattern(const Pattern* pattern, Layout layout) {
    const uint64_t packed = layout.packed();
    Known& known = known_[hash_of(pattern, packed) >> (64 - kKnownBits)];
    if (known.pattern != pattern || known.layout != packed) [[unlikely]]
      remember(known, pattern, layout);
    return *known.shape;
  }

  /// Masks that depend on data seldom come again, and their shapes would push out those that do. So a partial
  /// one is worth caching only once it has been asked about before.
  bool is_worth_caching(const Pattern* pattern, Layout layout) {
    if (layout.mask == kAllLanes) return true;
    const uint64_t hash = hash_of(pattern, layout.packed());
    const auto mark = static_cast<uint16_t>(hash >> 32);
    return std::exchange(asked_[hash >> (64 - kKnownBits)], mark) == mark;
  }
  /// As `of_pattern`, but not cached.
  const events::Shape& of_pattern_once(const Pattern* pattern, Layout layout) {
    return measure_pattern(temporary_.take(), pattern, layout);
  }

  /// The caller sets the offsets of the lanes in the mask, and then has it measured.
  events::Shape& blank() { return temporary_.take(); }
  static const events::Shape& measured(events::Shape& shape, Layout layout);

  const events::Shape& of_offsets(const events::LaneOffsets& offsets, Layout layout);

  /// Returns whether the cached shapes were dropped too.
  bool recycle();

 private:
  static constexpr unsigned kKnownBits = 12;

  struct Known {
    const Pattern* pattern = nullptr;
    uint64_t layout = 0;
    const events::Shape* shape = nullptr;
  };

  struct Pool {
    std::vector<std::unique_ptr<events::Shape>> shapes;
    size_t used = 0;

    events::Shape& take() {
      if (++used > shapes.size()) shapes.push_back(std::make_unique<events::Shape>());
      if (used < shapes.size()) {
        events::fetch_ahead(shapes[used].get());
        events::fetch_all_ahead(std::span<const int64_t>(shapes[used]->offsets));
      }
      shapes[used - 1]->min_passes = 0;
      return *shapes[used - 1];
    }
  };

  static uint64_t hash_of(const Pattern* pattern, uint64_t layout) {
    return (std::rotl(layout, 13) + reinterpret_cast<uintptr_t>(pattern)) * kGolden;
  }
  static const events::Shape& measure_pattern(events::Shape& shape, const Pattern* pattern, Layout layout);
  [[gnu::noinline]] void remember(Known& known, const Pattern* pattern, Layout layout);

  std::array<Known, 1 << kKnownBits> known_{};
  std::array<uint16_t, 1 << kKnownBits> asked_{};
  Pool remembered_;
  Pool temporary_;
};

}  // namespace warpglass::sim
