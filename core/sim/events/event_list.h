#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/base/gpu_constants.h"

namespace warpglass::events {

/// A list that is filled and emptied thousands of times per second. Unlike a vector, it does not initialise
/// the elements that it hands out.
template <typename Event>
class EventList {
 public:
  EventList() = default;
  EventList(EventList&& other) noexcept { *this = std::move(other); }
  EventList& operator=(EventList&& other) noexcept {
    storage_.swap(other.storage_);
    std::swap(end_, other.end_);
    std::swap(limit_, other.limit_);
    return *this;
  }

  /// For kWarpSize more.
  bool has_room() const { return end_ < limit_; }
  void make_room() {
    if (!has_room()) [[unlikely]]
      grow();
  }

  /// The caller writes all of them.
  Event* add_in_room(size_t count) { return (end_ += count) - count; }
  Event* add(size_t count) {
    make_room();
    return add_in_room(count);
  }

  std::span<const Event> events() const { return {storage_.data(), end_}; }
  std::span<Event> events() { return {storage_.data(), end_}; }
  Event& back() { return end_[-1]; }
  void clear() { end_ = storage_.data(); }

 private:
  [[gnu::noinline]] void grow() {
    const size_t used = events().size();
    storage_.resize(2 * (used + kWarpSize));
    end_ = storage_.data() + used;
    limit_ = storage_.data() + storage_.size() - kWarpSize;
  }

  Event* end_ = nullptr;
  Event* limit_ = nullptr;
  std::vector<Event> storage_;
};

}  // namespace warpglass::events
