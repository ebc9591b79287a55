#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/analysis/reuse/line_sample.h"
#include "core/analysis/reuse/sector_set.h"
#include "core/sim/census/census.h"

namespace warpglass::sampling {

/// What accesses memory, and how.
struct Accessor {
  uint32_t instruction = 0;
  uint32_t buffer = 0;
  cache::Policy policy = cache::Policy::normal;
  events::Operation operation = events::Operation::load;
  events::Space space = events::Space::global;
  uint8_t warp = 0;
};

/// An access to one line.
struct LineTouch {
  Accessor by;
  events::LineId line = 0;
  uint32_t words = 0;  ///< As in cache::Transfer.
  uint32_t block = 0;  ///< Its index in its class.
  float phase = 0;     ///< The share of the block's life that has passed.
  events::SectorMask sectors = 0;
  uint16_t sm = 0;  ///< Once its block has one.
};

/// A run of bytes that one source line accesses, and its repeats in other blocks and iterations. Neighbouring
/// warps and unrolled instructions merge into one.
struct Stream {
  /// Outside loops, accesses within this many steps of each other may become one stream.
  static constexpr uint32_t kMergedSteps = 64;

  using Repeat = sim::RepeatedRequest::Repeat;

  Accessor by;
  uint32_t location = 0;
  int64_t start = 0;  ///< In the device's memory.
  int64_t bytes = 0;
  /// A store with gaps writes `filled` bytes in each `pitch`.
  uint8_t pitch = 1;
  uint8_t filled = 1;
  uint64_t step = 0;          ///< Of its warp, at its first iteration.
  double phase_per_step = 0;  ///< Known once its block has ended.
  std::array<Repeat, sim::kDimensions> repeats{};

  /// In one block.
  double iterations() const;
  double lines() const { return iterations() * (1 + static_cast<double>(bytes - 1) / kLineBytes); }

  /// How far the block at this position in its class is from the first.
  int64_t shift_of(const Dim3& position) const;

  /// Calls `visit` with the start and the phase of each iteration in the class's first block.
  void for_each_iteration(auto&& visit) const {
    for_each_loop([&](int64_t at, uint64_t steps, const Repeat& loop) {
      for (uint64_t turn = 0; turn < loop.count; ++turn, at += loop.stride, steps += loop.steps)
        visit(at, phase_at(steps));
    });
  }

  /// Adds the sampled lines of one iteration that starts at this address.
  void add_iteration(int64_t address, float phase, analysis::LineSample sample,
                     std::vector<LineTouch>& touches) const;
  /// Adds those of every iteration, in a block that is shifted by so much.
  void add_touches(int64_t shift, analysis::LineSample sample, std::vector<LineTouch>& touches) const;

  /// Calls `visit` with the start and the step of each run of the innermost loop, and that loop. It may leave
  /// out those that lie outside the two steps.
  void for_each_loop(auto&& visit, double first_step = 0, double end_step = sim::kMaxSteps) const {
    uint32_t innermost = sim::kDimensions - 1;
    while (innermost > sim::kGridDimensions && repeats[innermost].count == 1) --innermost;
    descend(sim::kGridDimensions, innermost, start, step, {first_step, end_step}, visit);
  }

  /// The iterations of a loop that starts at step `from` which overlap the two steps.
  static std::pair<int64_t, int64_t> turns_between(const Repeat& loop, uint64_t from,
                                                   std::pair<double, double> steps) {
    if (loop.count == 1) return {0, 1};
    const auto turn_at = [&](double at, double more) {
      return static_cast<int64_t>(
          std::clamp((at - static_cast<double>(from)) / static_cast<double>(loop.steps) + more, 0.0,
                     static_cast<double>(loop.count)));
    };
    return {turn_at(steps.first, 0), turn_at(steps.second, 1)};
  }

 private:
  float phase_at(uint64_t steps) const {
    return static_cast<float>(static_cast<double>(steps) * phase_per_step);
  }

  void descend(uint32_t dimension, uint32_t innermost, int64_t at, uint64_t steps,
               std::pair<double, double> wanted, auto& visit) const {
    const Repeat& loop = repeats[dimension];
    if (dimension == innermost) return visit(at, steps, loop);
    for (auto [turn, end] = turns_between(loop, steps, wanted); turn < end; ++turn)
      descend(dimension + 1, innermost, at + turn * loop.stride, steps + turn * loop.steps, wanted, visit);
  }
};

/// Adds the request's runs of bytes. `first` has all that they share, with the request's origin as its start.
void add_streams(const Stream& first, const events::Shape& shape, std::vector<Stream>& streams);

/// Joins those that touch and are accessed at about the same time.
void merge_streams(std::vector<Stream>& streams);

/// Adds every sector of a stream in global memory, in time that follows its footprint more than its repeats.
void add_footprint(const Stream& stream, analysis::SectorSet& footprint, const std::stop_token& stop);

}  // namespace warpglass::sampling
