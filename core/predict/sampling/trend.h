#pragma once

#include <algorithm>
#include <cmath>

namespace warpglass::sampling {

/// A straight line through points, by least squares.
class Trend {
 public:
  void add(double x, double y) {
    count_ += 1;
    const double dx = x - mean_x_;
    const double dy = y - mean_y_;
    mean_x_ += dx / count_;
    mean_y_ += dy / count_;
    xx_ += dx * (x - mean_x_);
    xy_ += dx * (y - mean_y_);
    yy_ += dy * (y - mean_y_);
  }

  double count() const { return count_; }
  double mean() const { return mean_y_; }
  double slope() const { return xx_ != 0 ? xy_ / xx_ : 0; }
  /// The slope that would spread the line's own values as far as the points stray from it.
  double noise() const { return xx_ != 0 ? std::sqrt(std::max(0.0, yy_ - slope() * xy_) / xx_) : 0; }

 private:
  double count_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double xx_ = 0;
  double xy_ = 0;
  double yy_ = 0;
};

}  // namespace warpglass::sampling
