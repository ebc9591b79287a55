#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/sharing/overlap.h"
#include "core/predict/launch_runner.h"
#include "core/predict/whatif/rehearsal.h"
#include "core/report/document/readable.h"

// Blocks are placed by the data that they share, as PAVER does.
namespace warpglass::whatif {
namespace {

constexpr uint64_t kMaxPlacedBlocks = uint64_t{1} << 20;
constexpr size_t kMaxNeighbours = 32;

uint64_t index_in(const Dim3& grid, uint64_t x, uint64_t y, uint64_t z) {
  return (z * grid[1] + y) * grid[0] + x;
}

/// Tiles go along x, and so do the blocks in each. Those at the grid's edges are cut short.
uint64_t block_in_tiles(const Dim3& grid, uint64_t width, uint64_t height, uint64_t dispatch_index) {
  const uint64_t layer = uint64_t{grid[0]} * grid[1];
  const uint64_t top = dispatch_index % layer / (height * grid[0]) * height;
  const uint64_t in_band = dispatch_index % layer - top * grid[0];
  height = std::min(height, grid[1] - top);
  const uint64_t left = in_band / (width * height) * width;
  const uint64_t in_tile = in_band - left * height;
  width = std::min(width, grid[0] - left);
  return index_in(grid, left + in_tile % width, top + in_tile / width, dispatch_index / layer);
}

/// Makes the sharing matrix of the blocks at the grid's corner.
class SharingObserver final : public events::Unobserved {
 public:
  explicit SharingObserver(uint64_t blocks) : overlap_(first_numbers(blocks)) {}

  void observe_sm(unsigned /*worker*/, const events::SmBatch& batch) override {
    const events::LineAccess* line = batch.lines.data();
    for (const events::Request& request : batch.requests) {
      auto* footprint = overlap_.footprint_of(batch.blocks[request.slot]);
      for (const auto* end = line + request.shape->line_count; line != end; ++line) {
        if (footprint != nullptr && request.space == events::Space::global)
          footprint->add(line->line, line->sectors);
      }
    }
  }

  std::vector<report::SharedSectors> pairs() { return overlap_.pairs(); }

 private:
  static std::vector<uint64_t> first_numbers(uint64_t count) {
    std::vector<uint64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  analysis::Overlap overlap_;
};

/// The sectors that each block shares with others. Where the matrix covers only a corner, blocks are taken to
/// share with each neighbour what those of the corner do on average.
class SharingGraph {
 public:
  SharingGraph(const Dim3& grid, const Dim3& corner, const std::vector<report::SharedSectors>& pairs)
      : grid_(grid) {
    if (grid == corner) {
      rows_.resize(volume(grid));
      for (const auto& [a, b, sectors] : pairs) {
        rows_[a].emplace_back(b, sectors);
        rows_[b].emplace_back(a, sectors);
      }
      return;
    }
    std::map<Step, double> means;
    for (const auto& [a, b, sectors] : pairs) {
      Step step;
      double alike = 1;
      for (size_t axis = 0; axis < 3; ++axis) {
        step[axis] = int64_t{coordinates_of(b, corner)[axis]} - coordinates_of(a, corner)[axis];
        alike *= static_cast<double>(corner[axis] - std::abs(step[axis]));
      }
      means[step] += static_cast<double>(sectors) / alike;
    }
    for (const auto& [step, mean] : means) steps_.emplace_back(step, std::llround(mean));
    std::ranges::stable_sort(steps_, {}, [](const auto& one) {
      return std::pair(-one.second, std::abs(one.first[0]) + std::abs(one.first[1]) + std::abs(one.first[2]));
    });
    steps_.resize(std::min(steps_.size(), kMaxNeighbours));
  }

  template <typename Visit>
  void for_each_neighbour(uint64_t block, const Visit& visit) const {
    if (!rows_.empty()) {
      for (const auto& [other, sectors] : rows_[block]) visit(other, sectors);
    }
    const Dim3 position = coordinates_of(block, grid_);
    for (const auto& [step, sectors] : steps_) {
      for (const int64_t sign : {1, -1}) {
        const auto moved = [&](size_t axis) {
          return static_cast<uint64_t>(position[axis] + sign * step[axis]);
        };
        if (moved(0) < grid_[0] && moved(1) < grid_[1] && moved(2) < grid_[2])
          visit(index_in(grid_, moved(0), moved(1), moved(2)), sectors);
      }
    }
  }

 private:
  using Step = std::array<int64_t, 3>;

  Dim3 grid_;
  std::vector<std::vector<std::pair<uint64_t, int64_t>>> rows_;
  std::vector<std::pair<Step, int64_t>> steps_;
};

/// Each group starts at the first unplaced block, and grows by the block that shares most with it. Blocks are
/// dealt to the SMs round-robin, so each wave lists the first block of every group, then the second, and so
/// on.
std::vector<uint32_t> order_by_sharing(const SharingGraph& graph, uint64_t blocks, uint64_t sms,
                                       uint64_t per_sm) {
  std::vector<uint32_t> order(blocks);
  std::vector<bool> is_placed(blocks);
  std::vector<int64_t> shared(blocks);
  uint64_t first_left = 0;
  for (uint64_t wave = 0; wave < blocks; wave += sms * per_sm) {
    const uint64_t wave_end = std::min(blocks, wave + sms * per_sm);
    for (uint64_t sm = 0; sm < sms; ++sm) {
      std::vector<uint64_t> candidates;
      for (uint64_t dispatch_index = wave + sm; dispatch_index < wave_end; dispatch_index += sms) {
        while (is_placed[first_left]) ++first_left;
        uint64_t best = first_left;
        for (uint64_t block : candidates) {
          if (!is_placed[block] && std::pair(shared[block], best) > std::pair(shared[best], block))
            best = block;
        }
        order[dispatch_index] = best;
        is_placed[best] = true;
        graph.for_each_neighbour(best, [&](uint64_t other, int64_t sectors) {
          if (is_placed[other] || sectors == 0) return;
          if (shared[other] == 0) candidates.push_back(other);
          shared[other] += sectors;
        });
      }
      for (uint64_t block : candidates) shared[block] = 0;
    }
  }
  return order;
}

}  // namespace

void apply_block_tiles(const Request& request, Variant& variant) {
  const uint32_t width = request.spec.numbers.front();
  const uint32_t height = request.spec.numbers.back();
  bool is_used = false;
  for (size_t index = 0; index < variant.launches.size(); ++index) {
    const Dim3 grid = variant.job.workload.launches[index].grid;
    if (grid[0] == 1 || grid[1] == 1) continue;
    is_used = true;
    variant.launches[index].changes.block_order = [=](uint64_t dispatch_index) {
      return block_in_tiles(grid, width, height, dispatch_index);
    };
    variant.launches[index].what_ifs.push_back(
        {fmt::format("blocks:tiles:{}:{}", width, height),
         fmt::format("The blocks start in tiles of {} by {}.", width, height)});
  }
  if (!is_used) request.spec.refuse("no grid has two dimensions to tile; try blocks:sharing");
}

void apply_block_sharing(const Request& request, Variant& variant) {
  const Job& job = variant.job;
  std::vector<PlannedLaunch> plan = plan_launches(job, 0);
  variant.change(plan);  // the other what-ifs decide what is shared, and how many blocks fit
  std::map<size_t, SharingObserver> observers;
  std::map<size_t, ObservedLaunch> observed;
  for (size_t index = 0; index < plan.size(); ++index) {
    const Dim3& grid = job.workload.launches[index].grid;
    if (volume(grid) > kMaxPlacedBlocks) {
      request.spec.refuse(fmt::format("at most {} blocks can be placed; try blocks:tiles:8",
                                      report::with_commas(kMaxPlacedBlocks)));
    }
    const Dim3 corner = corner_of(grid, analysis::Overlap::kMaxMembers);
    observed[index] = {&observers.try_emplace(index, volume(corner)).first->second, corner};
  }
  const std::map<size_t, ObservedLaunch> asked = observed;
  const auto gpu = rehearse(request, job, plan, observed, threads_for(request.options, job.device));

  for (const auto& [index, rehearsed] : observed) {
    const launch::BoundLaunch& launch = job.workload.launches[index];
    // Of a launch that had to run in full, the first blocks were watched: whole rows, and then a part of one.
    Dim3 corner = asked.at(index).corner;
    std::vector<report::SharedSectors> pairs = observers.at(index).pairs();
    if (rehearsed.corner != corner) {
      const auto watched = static_cast<uint32_t>(volume(corner));
      corner = {std::min(watched, launch.grid[0]), std::clamp(watched / launch.grid[0], 1U, launch.grid[1]),
                1};
      std::erase_if(pairs, [&](const report::SharedSectors& pair) { return pair[1] >= volume(corner); });
    }
    const uint32_t per_sm = gpu->occupancy(plan[index].program, launch).blocks_per_sm;
    const auto order = std::make_shared<const std::vector<uint32_t>>(
        order_by_sharing({launch.grid, corner, pairs}, volume(launch.grid), job.device.sm_count, per_sm));
    Variant::LaunchChanges& changed = variant.launches[index];
    if (!pairs.empty())
      changed.changes.block_order = [order](uint64_t dispatch_index) { return (*order)[dispatch_index]; };
    changed.what_ifs.push_back(
        {"blocks:sharing",
         pairs.empty() ? "The blocks share no data, so they keep their order."
                       : fmt::format("Blocks that share data start on one SM, by the sharing matrix of {}.",
                                     report::counted(volume(corner), "block"))});
  }
}

}  // namespace warpglass::whatif
