#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace warpglass::sim {

/// A list that is filled and emptied thousands of times per second. Unlike a vector, it does not initialise
/// the elements that it hands out.
template <typename Event>
class EventList {
 public:
  /// The caller writes all of them.
  Event* add(size_t count) {
    if (count * sizeof(Event) > static_cast<size_t>(limit_ - end_) * sizeof(Event)) [[unlikely]]
      grow(count);
    return (end_ += count) - count;
  }

  std::span<const Event> events() const { return {storage_.data(), end_}; }
  void clear() { end_ = storage_.data(); }

 private:
  [[gnu::noinline]] void grow(size_t count) {
    const size_t used = events().size();
    storage_.resize(2 * (used + count));
    end_ = storage_.data() + used;
    limit_ = storage_.data() + storage_.size();
  }

  std::vector<Event> storage_;
  Event* end_ = nullptr;
  Event* limit_ = nullptr;
};

}  // namespace warpglass::sim
