#include "views/figures/arrays/array_data.h"

#include <fmt/format.h>

#include "core/base/csv.h"
#include "views/figures/arrays/shading.h"

namespace warpglass::views {
namespace {

std::string cell_columns(const report::ArrayShape& shape, report::Region cell) {
  return fmt::format("{},{},{},{},{},{}", csv_cell(shape.name), shape.space, cell.row, cell.column, cell.rows,
                     cell.columns);
}

void add_coarse_cells(std::string& text, const report::ArrayMap& map) {
  for (uint64_t cell = 0; cell < coarse_counts(map, ColourBy::accesses).size(); ++cell) {
    if (coarse_counts(map, ColourBy::accesses)[cell] == 0) continue;
    const uint64_t row = cell / map.cells_across() * map.cell_rows;
    const uint64_t column = cell % map.cells_across() * map.cell_columns;
    text += cell_columns(map, {row, column, std::min(map.cell_rows, map.rows() - row),
                               std::min(map.cell_columns, map.columns - column)});
    for (const auto* counts : {&map.sectors, &map.l1_misses, &map.l2_misses, &map.footprint, &map.accesses})
      text += counts->empty() ? "," : fmt::format(",{}", (*counts)[cell]);
    text += '\n';
  }
}

void add_element_cells(std::string& text, const report::ElementMap& map, bool knows_time) {
  for (uint64_t index = 0; index < map.cells.size(); ++index) {
    const report::ElementCell& cell = map.cells[index];
    if (cell.accesses == 0) continue;
    const report::Region region = cell_of(map, index / map.cells_across(), index % map.cells_across());
    text += fmt::format("{},{},{},{},{}", cell_columns(map.shape, region), cell.accesses, cell.writes,
                        cell.block.number, cell.warp.number);
    text += knows_time ? fmt::format(",{},{}", cell.sm.number, cell.first_touch) : ",,";
    const bool has_caches = knows_time && map.shape.space == report::Space::global;
    for (const ColourBy by :
         {ColourBy::l1_misses, ColourBy::l2_misses, ColourBy::l1_reuse, ColourBy::l2_reuse}) {
      const std::optional<double> value =
          value_of(cell, by, static_cast<double>(elements_in(map.shape, region)), 1);
      text += has_caches && (value || by < ColourBy::l1_reuse) ? fmt::format(",{}", value.value_or(0)) : ",";
    }
    text += '\n';
  }
}

}  // namespace

std::string arrays_csv(const Subject& subject, const std::vector<size_t>& shown) {
  const report::ElementMaps* maps = element_maps_of(subject);
  std::string text = "array,space,row,column,rows,columns,";
  text += maps != nullptr
              ? "accesses,writes,lowest_block,lowest_warp,lowest_sm,first_touch_cycle,l1_misses_per_sector,"
                "l2_misses_per_sector,l1_reuse_distance,l2_reuse_distance\n"
              : "sectors,l1_misses,l2_misses,footprint_sectors,block_0_accesses\n";
  for (const size_t array : shown) {
    if (maps != nullptr) {
      add_element_cells(text, maps->maps[array], maps->time.has_value());
    } else {
      add_coarse_cells(text, arrays_of(subject.kernel())[array]);
    }
  }
  return text;
}

}  // namespace warpglass::views
