#include "core/predict/sampling/stream.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <span>
#include <tuple>

#include "core/base/errors.h"

namespace warpglass::sampling {
namespace {

using Repeat = Stream::Repeat;

/// A gap this small holds no whole sector.
constexpr int64_t kMaxHiddenGap = kSectorBytes - 1;

/// What has to be equal for two streams to merge.
std::strong_ordering compare_kinds(const Stream& a, const Stream& b) {
  const auto kind = [](const Stream& stream) {
    uint64_t together = Stream::kMergedSteps;
    for (const Repeat& repeat : stream.repeats)
      together = repeat.steps != 0 && repeat.count > 1 ? repeat.steps : together;
    return std::tuple(stream.location, stream.by.space, stream.by.buffer, stream.by.operation,
                      stream.by.policy, stream.pitch, stream.filled, stream.start % stream.pitch,
                      stream.step / together);
  };
  for (uint32_t dimension = 0; dimension < sim::kDimensions; ++dimension) {
    const auto shape = [&](const Stream& stream) {
      return std::pair(stream.repeats[dimension].count, stream.repeats[dimension].stride);
    };
    if (const auto order = shape(a) <=> shape(b); order != 0) return order;
  }
  return kind(a) <=> kind(b);
}

void add_runs(int64_t start, int64_t bytes, std::span<const Repeat> repeats, analysis::SectorSet& footprint,
              const std::stop_token& stop) {
  if (repeats.empty()) return footprint.add_bytes(start, start + bytes);
  for (uint64_t turn = 0; turn < repeats.back().count; ++turn, start += repeats.back().stride) {
    if (turn % 1024 == 0 && stop.stop_requested()) throw Cancelled();
    add_runs(start, bytes, repeats.first(repeats.size() - 1), footprint, stop);
  }
}

}  // namespace

double Stream::iterations() const {
  double count = 1;
  for (const Repeat& repeat : std::span(repeats).subspan(sim::kGridDimensions))
    count *= static_cast<double>(repeat.count);
  return count;
}

int64_t Stream::shift_of(const Dim3& position) const {
  int64_t shift = 0;
  for (size_t axis = 0; axis < position.size(); ++axis)
    shift += position[axis] * repeats[sim::dimension_of_axis(axis)].stride;
  return shift;
}

void Stream::add_touches(int64_t shift, analysis::LineSample sample, std::vector<LineTouch>& touches) const {
  for_each_loop([&](int64_t first, uint64_t steps, const Repeat& loop) {
    for (uint64_t turn = 0; turn < loop.count;) {
      const int64_t at = first + shift + static_cast<int64_t>(turn) * loop.stride;
      const int64_t short_by =
          static_cast<int64_t>(sample.next(at / kLineBytes) * kLineBytes) - (at + bytes - 1);
      if (short_by <= 0) add_iteration(at, phase_at(steps + turn * loop.steps), sample, touches);
      // An ascending loop goes straight to the next sampled line, and a stationary one never gets there.
      turn += short_by <= 0 || loop.stride < 0 ? 1
              : loop.stride == 0               ? loop.count
                                               : (short_by + loop.stride - 1) / loop.stride;
    }
  });
}

void Stream::add_iteration(int64_t address, float phase, analysis::LineSample sample,
                           std::vector<LineTouch>& touches) const {
  const auto range = [](int64_t first, int64_t end) {
    return end > first ? static_cast<uint32_t>((uint64_t{1} << end) - (uint64_t{1} << first)) : 0;
  };
  for (uint64_t line = sample.next(address / kLineBytes);
       static_cast<int64_t>(line * kLineBytes) < address + bytes; line += sample.period) {
    const int64_t origin = address - static_cast<int64_t>(line * kLineBytes);
    const int64_t first = std::max<int64_t>(origin, 0);
    const int64_t end = std::min<int64_t>(origin + bytes, kLineBytes);
    uint32_t words = range((first + 3) / 4, end / 4);
    for (int64_t word = 0; pitch != filled && word < kWarpSize; ++word) {
      if (4 * word >= origin && (4 * word - origin) % pitch + 4 > filled) words &= ~(1U << word);
    }
    const auto sectors =
        static_cast<events::SectorMask>(range(first / kSectorBytes, (end + kSectorBytes - 1) / kSectorBytes));
    touches.push_back({by, static_cast<events::LineId>(line), words, 0, phase, sectors});
  }
}

void add_streams(const Stream& first, const events::Shape& shape, std::vector<Stream>& streams) {
  const auto add = [&](int64_t offset, int64_t bytes) {
    Stream& added = streams.emplace_back(first);
    added.start += offset;
    added.bytes = bytes;
  };
  if (shape.has_no_gaps()) return add(shape.lowest, shape.end - shape.lowest);
  boost::container::static_vector<int64_t, kWarpSize> offsets;
  events::for_each_bit(shape.mask, [&](uint32_t lane) { offsets.push_back(shape.offsets[lane]); });
  std::ranges::sort(offsets);
  const size_t own = streams.size();
  for (const int64_t offset : offsets) {
    if (streams.size() == own) {
      add(offset, shape.width);
      continue;
    }
    Stream& last = streams.back();
    const int64_t gap = first.start + offset - last.start - last.bytes;
    // What a store leaves unwritten matters to ECC, so its gaps have to be regular.
    const bool is_store = first.by.operation == events::Operation::store;
    if (is_store && gap > 0 && gap <= kMaxHiddenGap && last.bytes == shape.width) {
      last.filled = shape.width;
      last.pitch = shape.width + gap;
    }
    if (gap < 0 || (is_store ? gap == last.pitch - last.filled : gap <= kMaxHiddenGap)) {
      last.bytes += gap + shape.width;
    } else {
      add(offset, shape.width);
    }
  }
}

void merge_streams(std::vector<Stream>& streams) {
  std::vector<const Stream*> order;
  order.reserve(streams.size());
  for (const Stream& stream : streams) order.push_back(&stream);
  std::ranges::stable_sort(order, [](const Stream* a, const Stream* b) {
    const auto kinds = compare_kinds(*a, *b);
    return kinds != 0 ? kinds < 0 : a->start < b->start;
  });
  std::vector<Stream> merged;
  for (const Stream* next : order) {
    const int64_t gap =
        next->by.operation == events::Operation::store ? next->pitch - next->filled : kMaxHiddenGap;
    Stream* const last = merged.empty() ? nullptr : &merged.back();
    if (last != nullptr && next->start <= last->start + last->bytes + gap &&
        compare_kinds(*last, *next) == 0) {
      last->bytes = std::max(last->bytes, next->start + next->bytes - last->start);
    } else {
      merged.push_back(*next);
    }
  }
  streams = std::move(merged);
}

void add_footprint(const Stream& stream, analysis::SectorSet& footprint, const std::stop_token& stop) {
  int64_t start = stream.start;
  int64_t bytes = stream.bytes;
  boost::container::static_vector<Repeat, sim::kDimensions> ascending;
  for (const auto& [stride, count, steps] : stream.repeats) {
    if (count == 1 || stride == 0) continue;
    start += std::min<int64_t>(stride, 0) * static_cast<int64_t>(count - 1);
    ascending.push_back({std::abs(stride), count});
  }
  std::ranges::sort(ascending, {}, &Repeat::stride);
  boost::container::static_vector<Repeat, sim::kDimensions> kept;
  for (const Repeat& repeat : ascending) {
    const auto continued = std::ranges::find_if(kept, [&](const Repeat& inner) {
      return repeat.stride % inner.stride == 0 &&
             static_cast<uint64_t>(repeat.stride / inner.stride) <= inner.count;
    });
    if (repeat.stride <= bytes + kMaxHiddenGap) {
      bytes += repeat.stride * static_cast<int64_t>(repeat.count - 1);
    } else if (continued != kept.end()) {
      continued->count += repeat.stride / continued->stride * (repeat.count - 1);
    } else {
      kept.push_back(repeat);
    }
  }
  add_runs(start, bytes, {kept.data(), kept.size()}, footprint, stop);
}

}  // namespace warpglass::sampling
