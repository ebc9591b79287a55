#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "core/sim/census/census.h"

namespace warpglass::sim {

/// Requests whose repeats are not all known yet, with copies of their shapes.
class RequestLog {
 public:
  size_t size() const { return requests_.size(); }
  std::span<RepeatedRequest> from(size_t first) { return std::span(requests_).subspan(first); }
  void clear() { requests_.clear(); }

  void add(const RepeatedRequest& request) {
    if (shapes_.size() == size()) shapes_.emplace_back();
    const events::Shape& shape = shapes_[size()] = *request.shape;
    requests_.emplace_back(request).shape = &shape;
  }

 private:
  std::vector<RepeatedRequest> requests_;
  std::deque<events::Shape> shapes_;
};

/// Says that the request repeats so many times along a dimension.
inline void set_count(RepeatedRequest& request, uint32_t dimension, uint64_t count, uint64_t steps = 0) {
  request.repeats[dimension].count = count;
  request.repeats[dimension].steps = steps;
  request.repeated |= count > 1 ? 1U << dimension : 0;
}

}  // namespace warpglass::sim
