#include "core/predict/sampling/block_touches.h"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/base/errors.h"

namespace warpglass::sampling {

BlockTouches::BlockTouches(const Subject& subject, const Census& census, analysis::LineSample sample)
    : subject_(subject), census_(census), sample_(sample), period_(int64_t{sample.period} * kLineBytes) {
  constexpr uint64_t kMinBlocks = 24;
  double room = 8 << 20;
  for (size_t index = 0; index < census.classes.size(); ++index) {
    const TracedClass& traced = census.classes[index];
    if (volume(traced.blocks.size) < kMinBlocks || traced.streams.empty()) continue;
    double iterations = 0;
    for (const Stream& stream : traced.streams) iterations += stream.iterations();
    if (iterations > room) continue;
    room -= iterations;
    indices_[index] = indices_of(traced);
  }
}

std::vector<BlockTouches::Index> BlockTouches::indices_of(const TracedClass& traced) const {
  std::map<std::tuple<events::Space, int64_t, int64_t, int64_t, int64_t>, Index> groups;
  for (const Stream& stream : traced.streams) {
    Index& index = groups[{stream.by.space, stream.bytes, stream.repeats[0].stride, stream.repeats[1].stride,
                           stream.repeats[2].stride}];
    stream.for_each_iteration(
        [&](int64_t start, float phase) { index.push_back({start, remainder_of(start), phase, &stream}); });
  }
  std::vector<Index> indices;
  for (auto& [group, index] : groups) {
    boost::sort::pdqsort_branchless(index.begin(), index.end(), [](const Iteration& a, const Iteration& b) {
      return a.remainder < b.remainder;
    });
    indices.push_back(std::move(index));
  }
  return indices;
}

void BlockTouches::add(uint64_t block, const Census::Row& row, std::vector<LineTouch>& touches) const {
  const TracedClass& traced = census_.classes[row.traced];
  const Dim3 position = position_in(traced, block, subject_.launch.grid);
  for (const LineTouch& touch : touches_at(traced, position)) {
    if (sample_.has(touch.line)) touches.push_back(touch);
  }
  const auto indexed = indices_.find(row.traced);
  if (indexed == indices_.end()) {
    for (const Stream& stream : traced.streams) {
      if (subject_.options.stop.stop_requested()) throw Cancelled();
      stream.add_touches(shift_of(subject_, stream, block, position), sample_, touches);
    }
    return;
  }
  for (const Index& index : indexed->second) {
    const Stream& any = *index.front().stream;
    const int64_t shift = shift_of(subject_, any, block, position);
    const uint32_t lowest = remainder_of(1 - any.bytes - shift);
    const size_t first = std::ranges::lower_bound(index, lowest, {}, &Iteration::remainder) - index.begin();
    for (size_t at = first; at < first + index.size(); ++at) {
      const bool wraps = at >= index.size();
      const Iteration& one = index[wraps ? at - index.size() : at];
      if (one.remainder + (wraps ? period_ : 0) - lowest >= any.bytes + kLineBytes - 1) break;
      one.stream->add_iteration(one.start + shift, one.phase, sample_, touches);
    }
  }
}

}  // namespace warpglass::sampling
