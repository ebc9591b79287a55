#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/base/gpu_constants.h"

namespace warpglass::sim {

/// A list that is filled and emptied thousands of times per second. Unlike a vector, it does not initialise
/// the elements that it hands out.
template <typename Event>
class EventList {
 public:
  /// At most kWarpSize. The caller writes all of them.
  Event* add(size_t count) {
    if (end_ >= limit_) [[unlikely]]
      grow();
    return (end_ += count) - count;
  }

  std::span<const Event> events() const { return {storage_.data(), end_}; }
  void clear() { end_ = storage_.data(); }

 private:
  [[gnu::noinline]] void grow() {
    const size_t used = events().size();
    storage_.resize(2 * (used + kWarpSize));
    end_ = storage_.data() + used;
    limit_ = storage_.data() + storage_.size() - kWarpSize;
  }

  std::vector<Event> storage_;
  Event* end_ = nullptr;
  Event* limit_ = nullptr;
};

}  // namespace warpglass::sim
