#include "core/predict/explore/map_recorder.h"

#include <algorithm>
#include <numeric>

#include "core/report/derived.h"

namespace warpglass::explore {
namespace {

using report::ElementCell;
using report::ElementMap;

/// The elements that hold any of these bytes: the first, and one past the last.
std::pair<uint64_t, uint64_t> elements_of(const report::ArrayShape& shape, int64_t start, int64_t end) {
  const auto bytes = static_cast<int64_t>(shape.bytes);
  return {std::clamp<int64_t>(start, 0, bytes) / shape.element_bytes,
          (std::clamp<int64_t>(end, 0, bytes) + shape.element_bytes - 1) / shape.element_bytes};
}

/// Calls `visit` with each cell that holds some of these bytes, and the number of their elements in it.
void for_each_cell(ElementMap& map, int64_t start, int64_t end, const auto& visit) {
  const report::Region& region = map.region;
  const uint64_t columns = map.shape.columns;
  for (auto [at, last] = elements_of(map.shape, start, end); at < last;) {
    const uint64_t row = at / columns;
    const uint64_t row_start = row * columns;
    const uint64_t from = std::max(at - row_start, region.column);
    const uint64_t to = std::min(last - row_start, region.column + region.columns);
    at = row_start + columns;
    if (row - region.row >= region.rows) continue;
    ElementCell* const cells = &map.cells[((row - region.row) >> map.row_shift) * map.cells_across()];
    for (uint64_t column = from; column < to;) {
      const uint64_t cell = (column - region.column) >> map.column_shift;
      const uint64_t next = std::min(to, region.column + ((cell + 1) << map.column_shift));
      visit(cells[cell], next - column);
      column = next;
    }
  }
}

std::vector<size_t> costliest_lines(const report::Kernel& kernel) {
  std::vector<size_t> lines(kernel.lines.size());
  std::iota(lines.begin(), lines.end(), 0);
  std::ranges::stable_sort(lines, std::greater{},
                           [&](size_t line) { return report::cost_bytes(kernel.lines[line].counters); });
  lines.resize(std::min<size_t>(lines.size(), std::numeric_limits<decltype(ElementCell::lines)>::digits));
  return lines;
}

std::optional<report::Region> region_of(const report::ArrayShape& shape, const report::Framing& framing,
                                        MapRecorder::Part part) {
  if (part == MapRecorder::Part::whole) return report::Region{0, 0, shape.rows(), shape.columns};
  const auto found = framing.close_ups.find(shape.name);
  if (found == framing.close_ups.end() || found->second.rows == 0 || found->second.columns == 0)
    return std::nullopt;
  return found->second;
}

}  // namespace

MapRecorder::MapRecorder(const Question& question, Part part, bool is_census, std::stop_token stop)
    : launch_(question.launch),
      locator_(question),
      part_(part),
      time_(question.query.time.value_or(report::Cycles{0, question.kernel.model_cycles.value_or(0) + 1})),
      stop_(std::move(stop)) {
  const report::Framing framing = question.query.arrays.value_or(report::Framing{});
  const std::vector<report::ArrayMap> arrays =
      question.kernel.arrays.value_or(std::vector<report::ArrayMap>{});
  const size_t mapped = part == Part::whole ? arrays.size() : framing.close_ups.size();
  for (const report::ArrayMap& array : arrays) {
    ElementMap& map = maps_->maps.emplace_back();
    const report::ArrayShape shape = framed(array, framing);
    const std::optional<report::Region> region = region_of(shape, framing, part);
    if (!region) continue;
    map = {grid_of(shape, *region, report::ElementMaps::kMaxCells / mapped)};
    map.cells.resize(map.cells_across() * map.cells_down());
    if (part == Part::whole && !is_census) map.by_time.resize(map.address_rows() * ElementMap::kTimeColumns);
  }
  if (!is_census) maps_->time = time_;
  maps_->lines = costliest_lines(question.kernel);
  for (uint32_t instruction = 0; instruction < launch_.memory_instructions.size(); ++instruction) {
    const auto found = std::ranges::find(maps_->lines, locator_.line_of(instruction));
    line_bits_.push_back(found != maps_->lines.end() ? 1U << (found - maps_->lines.begin()) : 0);
  }
}

void MapRecorder::add_run(ElementMap& map, int64_t start, int64_t end, uint64_t lanes,
                          const Toucher& toucher) {
  const events::Request& request = toucher.request;
  const uint64_t accesses = lanes * toucher.times;
  const uint64_t writes = request.operation != events::Operation::load ? accesses : 0;
  const uint32_t line = line_bits_[request.instruction];
  for_each_cell(map, start, end, [&](ElementCell& cell, uint64_t elements) {
    cell.accesses += accesses * elements;
    cell.writes += writes * elements;
    cell.lines |= line;
    cell.block.add(toucher.block);
    cell.block.has_others |= toucher.has_other_blocks;
    cell.warp.add(request.warp);
    if (!toucher.sm) return;
    cell.sm.add(*toucher.sm);
    cell.first_touch = std::min(cell.first_touch, request.time);
  });
}

void MapRecorder::add_time(ElementMap& map, int64_t start, int64_t end, uint64_t lanes,
                           events::Cycle time) const {
  const uint64_t column = (time - time_.from) * ElementMap::kTimeColumns / (time_.to - time_.from);
  const uint64_t elements = map.shape.elements();
  const uint64_t rows = map.address_rows();
  for (auto [at, last] = elements_of(map.shape, start, end); at < last;) {
    const uint64_t row = at * rows / elements;
    const uint64_t next = std::min(last, ((row + 1) * elements + rows - 1) / rows);
    map.by_time[row * ElementMap::kTimeColumns + column] += lanes * (next - at);
    at = next;
  }
}

void MapRecorder::add_caching(report::CacheLevel level, const events::LineAccess& access,
                              const analysis::Touch& touch) {
  const std::optional<Locator::Spot> spot = locator_.spot_of(access.line);
  if (!spot || maps_->maps[spot->array].cells.empty()) return;
  const uint64_t reuses = touch.line != analysis::Toucher::nobody ? 1 : 0;
  events::for_each_bit(access.sectors, [&](uint32_t sector) {
    const int64_t start = spot->offset + int64_t{sector} * kSectorBytes;
    const uint64_t misses = access.missed >> sector & 1;
    for_each_cell(maps_->maps[spot->array], start, start + kSectorBytes,
                  [&](ElementCell& cell, uint64_t elements) {
                    report::ElementCaching& caching = cell.caching[static_cast<size_t>(level)];
                    caching.misses += misses * elements;
                    caching.reuses += reuses * elements;
                    caching.distance += reuses * elements * touch.distance;
                  });
  });
}

void MapRecorder::on_request(const SeenRequest& seen) {
  const events::Request& request = seen.request;
  const std::optional<Locator::Spot> spot = locator_.spot_of(request);
  if (!spot || !time_.contains(request.time)) return;
  ElementMap& map = maps_->maps[spot->array];
  if (map.cells.empty()) return;
  const Toucher toucher{.request = request, .block = seen.block, .sm = seen.sm};
  for_each_run(*request.shape, [&](int64_t start, int64_t end, uint32_t lanes) {
    add_run(map, spot->offset + start, spot->offset + end, lanes, toucher);
    if (!map.by_time.empty()) add_time(map, spot->offset + start, spot->offset + end, lanes, request.time);
  });
  for (size_t i = 0; i < seen.lines.size(); ++i)
    add_caching(report::CacheLevel::l1, seen.lines[i], seen.touches[i]);
}

void MapRecorder::on_l2(const events::L2Access& access, const analysis::Touch& touch) {
  if (time_.contains(access.time)) add_caching(report::CacheLevel::l2, access, touch);
}

void MapRecorder::observe(unsigned /*worker*/, const sim::BlockClass& blocks,
                          const sim::RepeatedRequest& request) {
  const std::optional<Locator::Spot> spot = locator_.spot_of(request);
  if (!spot || maps_->maps[spot->array].cells.empty()) return;
  ElementMap& map = maps_->maps[spot->array];
  Toucher toucher{.request = request, .block = blocks.first};
  // A repeat at the same addresses only multiplies the counts.
  std::vector<uint32_t> moving;
  events::for_each_bit(request.repeated, [&](uint32_t dimension) {
    if (request.repeats[dimension].stride != 0) return moving.push_back(dimension);
    toucher.times *= request.repeats[dimension].count;
    toucher.has_other_blocks |= dimension < sim::kGridDimensions;
  });
  // The shortest stride varies fastest, which keeps the cells in the host's cache.
  std::ranges::sort(moving, std::greater{},
                    [&](uint32_t one) { return std::abs(request.repeats[one].stride); });
  std::vector<std::array<int64_t, 3>> runs;
  for_each_run(*request.shape,
               [&](int64_t start, int64_t end, uint32_t lanes) { runs.push_back({start, end, lanes}); });

  const std::array<uint64_t, sim::kDimensions> block_strides{uint64_t{launch_.grid[0]} * launch_.grid[1],
                                                             launch_.grid[0], 1};
  const auto repeat = [&](const auto& self, size_t depth, int64_t origin, uint64_t block) -> void {
    if (depth == moving.size()) {
      toucher.block = block;
      for (const auto& [start, end, lanes] : runs) add_run(map, origin + start, origin + end, lanes, toucher);
      return;
    }
    const sim::RepeatedRequest::Repeat& along = request.repeats[moving[depth]];
    for (uint64_t turn = 0; turn < along.count && !stop_.stop_requested(); ++turn)
      self(self, depth + 1, origin + static_cast<int64_t>(turn) * along.stride,
           block + turn * block_strides[moving[depth]]);
  };
  const std::scoped_lock lock(census_mutex_);
  repeat(repeat, 0, spot->offset, blocks.first);
}

void MapRecorder::finish(report::Detail& detail, std::optional<events::Cycle> /*ends_at*/) {
  (part_ == Part::whole ? detail.maps : detail.close_ups) = std::move(maps_);
}

}  // namespace warpglass::explore
