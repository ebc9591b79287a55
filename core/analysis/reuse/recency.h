#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/sim/events/prefetch.h"

namespace warpglass::analysis {

/// Counts exact reuse distances. Each touch takes the next stamp and leaves a hole at its line's last one,
/// so a distance is the stamps since then, less the holes among them.
///
/// Holes are a bitmap under a 16-way tree in which each node holds the holes in its later siblings. A
/// count is then one load for each level, and making a hole one vector addition. Most holes are made in the
/// latest page of stamps, so the levels above the pages hear of those only when that page is full.
class Recency {
 public:
  using Stamp = uint32_t;

  Recency() { restart(0, 0); }

  /// To be asked before each `take`.
  bool is_full() { return next_ == page_end_ && !turn_page(); }
  uint32_t live() const { return live_; }

  Stamp take() {
    ++live_;
    return next_++;
  }

  void prefetch(Stamp stamp) const {
    events::fetch_ahead(&holes_[stamp / 64]);
    events::fetch_ahead(&by_word_[stamp / 64]);
    events::fetch_ahead(&by_run_[stamp / 64 / kFanOut]);
  }

  /// The live stamps after this one.
  uint32_t distance(Stamp stamp) const {
    const size_t word = stamp / 64;
    const uint32_t holes =
        std::popcount(holes_[word] >> stamp % 64) + by_word_[word] + by_run_[word / kFanOut];
    return next_ - 1 - stamp - holes -
           (stamp + kPageStamps < page_end_ ? holes_after(stamp / kPageStamps) : 0);
  }

  /// Makes a hole of the stamp, and returns the distance that it had.
  [[gnu::always_inline]] uint32_t retire(Stamp stamp) {
    const size_t word = stamp / 64;
    uint32_t found = next_ - 1 - stamp - std::popcount(holes_[word] >> stamp % 64);
    holes_[word] |= uint64_t{1} << stamp % 64;
    found -= count_before(by_word_.data(), word, uint16_t{1});
    found -= count_before(by_run_.data(), word / kFanOut, uint16_t{1});
    --live_;
    if (stamp + kPageStamps < page_end_) {
      found -= count_holes(stamp / kPageStamps, 1) + latest_holes_;
    } else {
      ++latest_holes_;
    }
    return found;
  }

  /// What a live stamp becomes at the next restart.
  Stamp rank(Stamp stamp) const { return live_ - 1 - distance(stamp); }

  /// Closes the holes: stamps below `live` are in use, and at least `spare` more are free.
  void restart(uint32_t live, uint64_t spare);

 private:
  static constexpr uint32_t kFanOut = 16;
  static constexpr uint32_t kPageStamps = 64 * kFanOut * kFanOut;

  /// Adds to each sibling before `node`, and returns the node's own count.
  template <typename Count>
  [[gnu::always_inline]] static Count count_before(Count* nodes, size_t node, Count holes) {
    static constexpr auto kEarlier = [] {
      std::array<std::array<Count, kFanOut>, kFanOut> ones{};
      for (uint32_t location = 0; location < kFanOut; ++location)
        std::fill_n(ones[location].begin(), location, 1);
      return ones;
    }();
    const Count own = nodes[node];
    using Siblings [[gnu::vector_size(kFanOut * sizeof(Count)), gnu::aligned(sizeof(Count))]] = Count;
    *reinterpret_cast<Siblings*>(nodes + node / kFanOut * kFanOut) +=
        *reinterpret_cast<const Siblings*>(kEarlier[node % kFanOut].data()) * holes;
    return own;
  }

  uint32_t holes_after(uint32_t page) const {
    uint32_t holes = latest_holes_;
    for (uint32_t level = 0; level < levels_; ++level, page /= kFanOut)
      holes += by_page_[level_starts_[level] + page];
    return holes;
  }

  /// Returns the holes in the full pages after it.
  uint32_t count_holes(uint32_t page, uint32_t holes) {
    uint32_t later = 0;
    for (uint32_t level = 0; level < levels_; ++level, page /= kFanOut)
      later += count_before(&by_page_[level_starts_[level]], page, holes);
    return later;
  }

  [[gnu::noinline]] bool turn_page();

  std::vector<uint64_t> holes_;
  std::vector<uint16_t> by_word_;
  std::vector<uint16_t> by_run_;   ///< Of 16 words.
  std::vector<uint32_t> by_page_;  ///< Level after level.
  std::array<uint32_t, 4> level_starts_{};
  uint32_t levels_ = 0;
  Stamp next_ = 0;
  Stamp page_end_ = 0;
  uint32_t latest_holes_ = 0;  ///< In the page that `next_` is in.
  uint32_t live_ = 0;
};

}  // namespace warpglass::analysis
