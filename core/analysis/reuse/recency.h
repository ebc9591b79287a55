#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/sim/events/fetch_queue.h"

namespace warpglass::analysis {

/// Counts exact reuse distances. Each touch takes the next stamp and leaves a hole at its line's last one,
/// so a distance is the stamps since then, less the holes among them.
///
/// Holes are a bitmap under a 16-way tree in which each node holds the holes in its later siblings. A
/// count is then one load for each level, and making a hole one vector addition. Most holes are made in the
/// latest word or page of stamps, so the levels above hear of those all at once.
class Recency {
 public:
  using Stamp = uint32_t;
  static constexpr Stamp kNoStamp = ~Stamp{0};

  Recency() { restart(0, 0); }

  /// How many touches can come next. If none, it has to be restarted.
  uint32_t room() { return next_ != page_end_ || turn_page() ? page_end_ - next_ : 0; }
  uint32_t live() const { return live_; }
  /// The next touch takes this stamp, and the ones after it count up.
  Stamp next() const { return next_; }

  /// Makes `distances.size()` touches, of lines whose last stamps `stamp_of` gives. For kNoStamp the distance
  /// is what `unstamped` makes of the number of live stamps.
  [[gnu::always_inline]] void touch_all(std::span<uint32_t> distances, auto stamp_of, auto unstamped) {
    Page page = latest_page();
    for (size_t i = 0; i < distances.size();) {
      const size_t word = (next_ + i) / 64;
      const Stamp word_start = 64 * word;
      const size_t end = std::min<size_t>(distances.size(), word_start + 64 - next_);
      uint64_t bits = page.words[word];
      uint32_t uncounted = 0;  // holes in this word that the tree lacks
      for (Stamp latest = next_ + i - 1; i < end; ++i, ++latest) {
        const Stamp stamp = stamp_of(i);
        if (stamp < word_start) {
          distances[i] = latest - uncounted - stamp - make_hole(stamp, page);
        } else if (stamp != kNoStamp) {
          distances[i] = latest - stamp - std::popcount(bits >> stamp % 64);
          bits |= uint64_t{1} << stamp % 64;
          ++uncounted;
        } else {
          distances[i] = unstamped(live_++);
        }
      }
      page.words[word] = bits;
      count_before(page.by_word, word, static_cast<uint16_t>(uncounted));
      count_before(page.by_run, word / kFanOut, static_cast<uint16_t>(uncounted));
      page.holes += uncounted;
    }
    next_ += distances.size();
    latest_holes_ = page.holes;
  }

  void prefetch(const auto& touches, auto stamp_of) const {
    const uint64_t* const words = holes_.data();
    const uint16_t* const by_word = by_word_.data();
    for (const Stamp last = next_; const auto& touch : touches) {
      const size_t word = std::min<Stamp>(std::invoke(stamp_of, touch), last) / 64;
      events::fetch_ahead(words + word);
      events::fetch_ahead(by_word + word);
    }
  }

  /// Adds the memory that touches at short distances use.
  void list_latest(events::FetchList& list) const {
    constexpr size_t kWords = 64;
    const size_t first = std::max<size_t>(next_ / 64, kWords) - kWords;
    list.add(std::span(holes_).subspan(first, kWords));
    list.add_piece(by_word_.data() + first);
    list.add_piece(by_run_.data() + first / kFanOut);
  }

  /// The live stamps after this one.
  uint32_t distance(Stamp stamp) const {
    const size_t word = stamp / 64;
    const uint32_t holes =
        std::popcount(holes_[word] >> stamp % 64) + by_word_[word] + by_run_[word / kFanOut];
    return next_ - 1 - stamp - holes -
           (stamp + kPageStamps < page_end_ ? holes_after(stamp / kPageStamps) : 0);
  }

  /// Forgets a line.
  void retire(Stamp stamp) {
    Page page = latest_page();
    make_hole(stamp, page);
    latest_holes_ = page.holes;
    --live_;
  }

  /// What a live stamp becomes at the next restart.
  Stamp rank(Stamp stamp) const { return live_ - 1 - distance(stamp); }

  /// Closes the holes: stamps below `live` are in use, and at least `spare` more are free.
  void restart(uint32_t live, uint64_t spare);

 private:
  static constexpr uint32_t kFanOut = 16;
  static constexpr uint32_t kPageStamps = 64 * kFanOut * kFanOut;

  /// Siblings never straddle two of the host's cache lines.
  template <typename Count>
  using Nodes = std::vector<Count, boost::alignment::aligned_allocator<Count, 64>>;

  /// Adds to each sibling before `node`, and returns the node's own count.
  template <typename Count>
  [[gnu::always_inline]] static Count count_before(Count* nodes, size_t node, Count holes) {
    alignas(64) static constexpr auto kOnesBefore = [] {
      std::array<std::array<Count, kFanOut>, kFanOut> rows{};
      for (size_t row = 0; row < kFanOut; ++row) std::fill_n(rows[row].begin(), row, 1);
      return rows;
    }();
    const Count own = nodes[node];
    using Siblings [[gnu::vector_size(kFanOut * sizeof(Count)), gnu::aligned(sizeof(Count))]] = Count;
    *reinterpret_cast<Siblings*>(nodes + (node & -size_t{kFanOut})) +=
        *reinterpret_cast<const Siblings*>(kOnesBefore[node % kFanOut].data()) * holes;
    return own;
  }

  /// A copy of what each touch needs, which a loop can keep in registers.
  struct Page {
    uint64_t* words;
    uint16_t* by_word;
    uint16_t* by_run;
    Stamp start;
    uint32_t holes;
  };
  Page latest_page() {
    return {holes_.data(), by_word_.data(), by_run_.data(), page_end_ - kPageStamps, latest_holes_};
  }

  /// Returns the holes after it.
  [[gnu::always_inline]] uint32_t make_hole(Stamp stamp, Page& page) {
    const size_t word = stamp / 64;
    const uint64_t bits = page.words[word];
    page.words[word] = bits | uint64_t{1} << stamp % 64;
    const uint32_t in_page = std::popcount(bits >> stamp % 64) +
                             count_before(page.by_word, word, uint16_t{1}) +
                             count_before(page.by_run, word / kFanOut, uint16_t{1});
    if (stamp < page.start) [[unlikely]]
      return in_page + count_holes(stamp / kPageStamps, 1) + page.holes;
    ++page.holes;
    return in_page;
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
  Nodes<uint16_t> by_word_;
  Nodes<uint16_t> by_run_;   ///< Of 16 words.
  Nodes<uint32_t> by_page_;  ///< Level after level.
  std::array<uint32_t, 4> level_starts_{};
  uint32_t levels_ = 0;
  Stamp next_ = 0;
  Stamp page_end_ = 0;
  uint32_t latest_holes_ = 0;  ///< In the page that `next_` is in.
  uint32_t live_ = 0;
};

}  // namespace warpglass::analysis
