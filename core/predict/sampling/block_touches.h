#pragma once

#include <map>
#include <vector>

#include "core/predict/sampling/census.h"

namespace warpglass::sampling {

/// Finds the sampled lines that any block touches.
class BlockTouches {
 public:
  /// The sample is the census's, or thinner.
  BlockTouches(const Subject& subject, const Census& census, analysis::LineSample sample);

  /// May be called from several threads.
  void add(uint64_t block, const Census::Row& row, std::vector<LineTouch>& touches) const;

 private:
  struct Iteration {
    int64_t start = 0;
    uint32_t remainder = 0;  ///< Of its start, in the sample's period.
    float phase = 0;
    const Stream* stream = nullptr;
  };

  /// The iterations of streams of one length that shift together, by remainder. Those that reach a sampled
  /// line in a given block are then consecutive.
  using Index = std::vector<Iteration>;

  std::vector<Index> indices_of(const TracedClass& traced) const;
  uint32_t remainder_of(int64_t address) const { return (address % period_ + period_) % period_; }

  const Subject& subject_;
  const Census& census_;
  analysis::LineSample sample_;
  int64_t period_;                                ///< In bytes.
  std::map<size_t, std::vector<Index>> indices_;  ///< Of the classes with enough blocks to repay them.
};

}  // namespace warpglass::sampling
