#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "views/figures/figure.h"

namespace warpglass::views {

/// A timeline's rows as they are drawn: one to a track, or several where one would be too thin to read.
/// A track has its holds above its waits.
class Tracks {
 public:
  static constexpr double kHoldShare = 0.5;

  Tracks(size_t rows, const Viewport& view) : rows_(rows), view_(view) {
    constexpr double kMinPixels = 4;
    const double fitting = static_cast<double>(rows) * view.height / view.y.size() / kMinPixels;
    count_ = std::clamp<size_t>(static_cast<size_t>(fitting), 1, rows);
  }

  bool are_merged() const { return count_ < rows_; }
  size_t first_row(size_t track) const { return track * rows_ / count_; }

  /// A position on the axis of rows, counted in tracks.
  double position_of(double y) const { return y * static_cast<double>(count_) / static_cast<double>(rows_); }
  size_t at(double y) const {
    return std::min(static_cast<size_t>(std::max(0.0, position_of(y))), count_ - 1);
  }

  /// The pixel, from the panel's top, at that share of a track's height.
  int pixel_of(size_t track, double share) const {
    const double position = static_cast<double>(track) + share - position_of(view_.y.from);
    return static_cast<int>(std::lround(position * view_.height / position_of(view_.y.size())));
  }

 private:
  size_t rows_;
  Viewport view_;
  size_t count_;
};

}  // namespace warpglass::views
