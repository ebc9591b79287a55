#include "views/figures/arrays/address_time.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/arrays/cursor.h"
#include "views/figures/arrays/dots.h"
#include "views/figures/arrays/element_panel.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::ElementMap;

Layer time_layer(const ElementMap& map, Range time, const Scale& scale) {
  const auto elements = static_cast<double>(map.shape.elements());
  Layer layer{time,
              {0, elements},
              {time.size() / ElementMap::kTimeColumns, elements / static_cast<double>(map.address_rows())},
              ElementMap::kTimeColumns};
  layer.shades.reserve(map.by_time.size());
  for (const uint64_t count : map.by_time)
    layer.shades.push_back(count != 0 ? shade::kLit + scale.shade_of(static_cast<double>(count))
                                      : shade::kUntouched);
  return layer;
}

void mark_block(Dots& dots, const Subject& subject, const report::BlockSteps& block, size_t array,
                uint32_t element_bytes) {
  for (const report::Step& step : block.steps) {
    if (step.array != array || subject.selection.warp.value_or(step.warp) != step.warp) continue;
    const report::LanePattern& pattern = block.patterns[step.pattern];
    const auto cycle = static_cast<double>(step.cycle);
    std::optional<int64_t> last;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
      const int64_t byte = step.origin + pattern.offsets[lane];
      if ((pattern.mask >> lane & 1) == 0 || std::exchange(last, byte / kSectorBytes) == byte / kSectorBytes)
        continue;
      const double element = static_cast<double>(byte) / element_bytes;
      dots.raise({cycle, cycle + 1}, {element, element + 1}, shade::kMarked, 2);
    }
  }
}

Probe probe_time(const Subject& subject, const ElementMap& map, const Layer& layer, Point at) {
  const auto column = cell_at(at.x - layer.x.from, layer.across, layer.cell.x);
  const auto row = cell_at(at.y, map.address_rows(), layer.cell.y);
  if (!column || !row) return {};
  const auto cycle = [&](size_t edge) {
    return static_cast<uint64_t>(layer.x.from + static_cast<double>(edge) * layer.cell.x);
  };
  const auto element = [&](size_t edge) {
    return (edge * map.shape.elements() + map.address_rows() - 1) / map.address_rows();
  };
  return {fmt::format("{}[{}] to [{}]\n{}\n{}", shortened(map.shape.name, 60), element(*row),
                      element(*row + 1) - 1,
                      report::TimeScale(subject.kernel()).range(cycle(*column), cycle(*column + 1)),
                      report::counted(map.by_time[*row * layer.across + *column], "access"))};
}

}  // namespace

std::vector<Row> address_time_rows(const Subject& subject, const report::ElementMaps& maps,
                                   const std::vector<size_t>& shown) {
  const Cycles cycles = maps.time.value_or(Cycles{0, 1});
  const Range time{static_cast<double>(cycles.from), static_cast<double>(cycles.to)};
  std::vector<Row> rows;
  for (const size_t array : shown) {
    const ElementMap& map = maps.maps[array];
    const Scale scale(0, static_cast<double>(std::ranges::max(map.by_time)));
    const auto layer = std::make_shared<const Layer>(time_layer(map, time, scale));
    Panel panel{.title = array_title(map.shape),
                .x = time_axis(subject.kernel(), time.to),
                .y = count_axis("Element", layer->y.to, 0)};
    panel.x.from = time.from;
    if (array != shown.back()) panel.x.label.clear();
    panel.y.max_ticks = 3;
    panel.picks_time = true;
    panel.binned = {
        [=, &map](const Viewport& view) {
          Dots dots(view, array_palette());
          dots.draw(*layer);
          if (const report::BlockSteps* block = block_steps_of(subject))
            mark_block(dots, subject, *block, array, map.shape.element_bytes);
          return Picture{.raster = dots.take()};
        },
        [=, &map](const Viewport& /*view*/, Point at) { return probe_time(subject, map, *layer, at); }};
    if (const report::Step* step = step_at_cursor(subject))
      panel.marks.push_back({static_cast<double>(step->cycle)});
    rows.push_back({array != shown.back() ? 120 : 140, {std::move(panel), scale.bar("Accesses")}});
  }
  return rows;
}

}  // namespace warpglass::views
