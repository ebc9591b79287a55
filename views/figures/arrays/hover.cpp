#include "views/figures/arrays/hover.h"

#include <fmt/format.h>

#include "core/base/gpu_constants.h"
#include "core/base/text.h"
#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/arrays/cursor.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::with_commas;

std::string mean_text(double value) {
  return value < 1000 ? fmt::format("{:.3g}", value) : with_commas(static_cast<uint64_t>(value));
}

std::string element_text(const report::ArrayShape& shape, uint64_t row, uint64_t column) {
  const uint64_t element = row * shape.columns + column;
  const uint64_t byte = element * shape.element_bytes;
  const std::string name = shortened(shape.name, 60);
  const std::string index =
      shape.shape_origin == report::ShapeOrigin::folded
          ? fmt::format("{}[{}]", name, element)
          : fmt::format("{}[{}][{}], element {}", name, row, column, with_commas(element));
  if (shape.space == report::Space::shared)
    return fmt::format("{}\nByte {}, bank {}", index, with_commas(byte), bank_of(shape, byte));
  return fmt::format("{}\nByte {}, sector {}, cache line {}", index, with_commas(byte),
                     with_commas(byte / kSectorBytes), with_commas(byte / kLineBytes));
}

std::string lines_text(const report::Kernel& kernel, const report::ElementMaps& maps, uint32_t bits) {
  std::string text;
  for (size_t bit = 0, shown = 0; bit < maps.lines.size() && shown < 4; ++bit) {
    if ((bits >> bit & 1) == 0) continue;
    const report::Line& line = kernel.lines[maps.lines[bit]];
    text +=
        fmt::format("\n{}  {}", location_label(line), shortened(std::string(report::source_text(line)), 60));
    ++shown;
  }
  return text;
}

std::string caching_text(const report::ElementCell& cell, double elements) {
  std::string text;
  for (const auto& [level, misses, reuse] : {std::tuple("L1", ColourBy::l1_misses, ColourBy::l1_reuse),
                                             std::tuple("L2", ColourBy::l2_misses, ColourBy::l2_reuse)}) {
    const std::optional<double> distance = value_of(cell, reuse, elements, 1);
    text += fmt::format("\n{} misses of its sector: {}{}", level,
                        mean_text(value_of(cell, misses, elements, 1).value_or(0)),
                        distance ? fmt::format("; mean reuse distance {}", mean_text(*distance)) : "");
  }
  return text;
}

std::string cell_text(const Subject& subject, const report::ElementMaps& maps,
                      const report::ArrayShape& shape, FoundCell found) {
  const report::ElementCell& cell = *found.cell;
  const report::Kernel& kernel = subject.kernel();
  const bool is_shared = shape.space == report::Space::shared;
  const auto elements = static_cast<double>(elements_in(shape, found.region));
  const double divisor = elements * (is_shared ? static_cast<double>(volume(kernel.grid)) : 1);
  std::string text = elements > 1 ? fmt::format("\nMeans over {}×{} elements; zoom in for one",
                                                found.region.rows, found.region.columns)
                                  : "";
  text += fmt::format("\nReads: {}, writes: {}{}",
                      mean_text(static_cast<double>(cell.accesses - cell.writes) / divisor),
                      mean_text(static_cast<double>(cell.writes) / divisor), is_shared ? ", per block" : "");
  const auto others = [](bool has_others) { return has_others ? " and others" : ""; };
  text += fmt::format("\n{}{}; warp {}{}", block_label(kernel, cell.block.number),
                      others(cell.block.has_others), cell.warp.number, others(cell.warp.has_others));
  if (maps.time) {
    text += fmt::format("; SM {}{}\nFirst touched at {}", cell.sm.number, others(cell.sm.has_others),
                        report::TimeScale(kernel).moment(cell.first_touch));
    if (!is_shared) text += caching_text(cell, elements);
  }
  return text + lines_text(kernel, maps, cell.lines);
}

std::string coarse_text(const report::ArrayMap& map, uint64_t row, uint64_t column) {
  const uint64_t cell = row / map.cell_rows * map.cells_across() + column / map.cell_columns;
  std::string text;
  for (const auto& [label, counts] :
       {std::pair("Sectors requested", &map.sectors), std::pair("Modelled L1 misses", &map.l1_misses),
        std::pair("Modelled L2 misses", &map.l2_misses), std::pair("Sectors touched", &map.footprint),
        std::pair("Accesses by block 0", &map.accesses)}) {
    if (!counts->empty()) text += fmt::format("\n{}: {}", label, with_commas((*counts)[cell]));
  }
  const bool is_one = map.cell_rows * map.cell_columns == 1;
  return text.empty() || is_one
             ? text
             : fmt::format("\nIn its cell of {}×{} elements:{}", map.cell_rows, map.cell_columns, text);
}

}  // namespace

const report::ArrayShape& shape_shown(const Subject& subject, size_t array) {
  const report::ElementMaps* maps = element_maps_of(subject);
  if (maps != nullptr) return maps->maps[array].shape;
  return arrays_of(subject.kernel())[array];
}

FoundCell find_cell(const Subject& subject, size_t array, uint64_t row, uint64_t column) {
  const report::ElementMaps* whole = element_maps_of(subject);
  if (whole == nullptr) return {};
  for (const report::ElementMaps* maps : {subject.detail->close_ups.get(), whole}) {
    if (maps == nullptr) continue;
    const report::ElementMap& map = maps->maps[array];
    if (row - map.region.row >= map.region.rows || column - map.region.column >= map.region.columns) continue;
    const uint64_t down = (row - map.region.row) >> map.row_shift;
    const uint64_t across = (column - map.region.column) >> map.column_shift;
    return {&map.cells[down * map.cells_across() + across], cell_of(map, down, across)};
  }
  return {};
}

Probe probe_element(const Subject& subject, size_t array, ColourBy by, Point at) {
  const report::ArrayShape& shape = shape_shown(subject, array);
  const std::optional<size_t> row = cell_at(at.y, shape.rows());
  const std::optional<size_t> column = cell_at(at.x, shape.columns);
  if (!row || !column || *row * shape.columns + *column >= shape.elements()) return {};
  const std::string text = element_text(shape, *row, *column);
  const FoundCell found = find_cell(subject, array, *row, *column);
  if (found.cell == nullptr) return {text + coarse_text(arrays_of(subject.kernel())[array], *row, *column)};
  if (found.cell->accesses == 0) return {text + "\nNot touched"};
  // Every block has its own shared arrays, so a click there stays with the chosen one.
  const bool is_shared = shape.space == report::Space::shared;
  const uint64_t block = found.cell->block.number;
  Pick pick{.block = is_shared ? subject.selection.block.value_or(block) : block};
  if (by == ColourBy::warp || (is_shared && subject.selection.block)) pick.warp = found.cell->warp.number;
  return {text + cell_text(subject, *element_maps_of(subject), shape, found), pick};
}

}  // namespace warpglass::views
