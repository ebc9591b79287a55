#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/sim/events/prefetch.h"

namespace warpglass::events {

/// Memory that is soon going to be used, in pieces of a few of the host's cache lines. It is only a hint, so
/// the memory may have been freed.
class FetchList {
 public:
  static constexpr size_t kPieceBytes = 4 * kHostLineBytes;
  using Pieces = std::span<const uintptr_t>;

  /// For about a piece or less.
  void add_piece(const void* start) { pieces_.push_back(reinterpret_cast<uintptr_t>(start)); }

  template <typename T>
  void add(std::span<T> items) {
    const auto start = reinterpret_cast<uintptr_t>(items.data());
    const uintptr_t end = items.empty() ? 0 : start + items.size_bytes();
    for (uintptr_t at = start & -kHostLineBytes; at < end; at += kPieceBytes) pieces_.push_back(at);
  }

  void keep_first(size_t count) { pieces_.resize(count); }
  Pieces pieces() const { return pieces_; }

 private:
  std::vector<uintptr_t> pieces_;
};

/// Prefetches a list bit by bit, in the middle of other work. The host drops most of a long burst.
class FetchQueue {
 public:
  FetchQueue() = default;
  explicit FetchQueue(FetchList::Pieces pieces) : first_(pieces.data()), next_(first_ + pieces.size()) {}

  bool is_of(FetchList::Pieces pieces) const { return first_ == pieces.data(); }

  /// From the list's end.
  void fetch(size_t pieces) {
    const uintptr_t* next = next_;
    for (; pieces != 0 && next != first_; --pieces) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read
      const auto* const piece = reinterpret_cast<const std::byte*>(*--next);
      for (size_t at = 0; at < FetchList::kPieceBytes; at += kHostLineBytes) fetch_ahead(piece + at);
    }
    next_ = next;
  }
  void fetch_rest() { fetch(SIZE_MAX); }

 private:
  const uintptr_t* first_ = nullptr;
  const uintptr_t* next_ = nullptr;
};

}  // namespace warpglass::events
