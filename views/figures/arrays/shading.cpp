#include "views/figures/arrays/shading.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/report/document/readable.h"
#include "core/report/document/time_scale.h"
#include "views/figures/parts.h"

namespace warpglass::views {
namespace {

using report::ElementCell;
using report::ElementMap;

constexpr int kValueSteps = shade::kLastValue - shade::kFirstValue;
/// The palest colours would not stand out from the grey of other blocks.
constexpr double kPalestHeat = 0.2;
constexpr size_t kHues = colour::kSeries.size();

double real(uint64_t count) { return static_cast<double>(count); }

bool is_category(ColourBy by) { return by >= ColourBy::block; }

/// A hue for each number, which is paler if others touch the cell too.
template <typename Number>
Shade category_shade(report::Lowest<Number> lowest, uint64_t hue) {
  return shade::kFirstValue + hue % kHues + (lowest.has_others ? 0 : kHues);
}

Shade category_of(const ElementCell& cell, ColourBy by, const Dim3& grid) {
  if (by == ColourBy::warp) return category_shade(cell.warp, cell.warp.number);
  if (by == ColourBy::sm) return category_shade(cell.sm, cell.sm.number);
  const auto [x, y, z] = coordinates_of(cell.block.number, grid);
  return category_shade(cell.block, uint64_t{x} + 2 * uint64_t{y} + 3 * uint64_t{z});
}

/// Calls `visit` with each cell, and the number of its elements.
void for_each_cell(const ElementMap& map, const auto& visit) {
  const uint64_t across = map.cells_across();
  const uint64_t down = map.cells_down();
  const double inner = real(uint64_t{1} << (map.row_shift + map.column_shift));
  for (uint64_t row = 0; row < down; ++row) {
    for (uint64_t column = 0; column < across; ++column) {
      const bool is_at_edge = row + 1 == down || column + 1 == across;
      visit(map.cells[row * across + column],
            is_at_edge ? real(elements_in(map.shape, cell_of(map, row, column))) : inner);
    }
  }
}

Layer layer_over(report::Region region, uint64_t cell_rows, uint64_t cell_columns) {
  return {{real(region.column), real(region.column + region.columns)},
          {real(region.row), real(region.row + region.rows)},
          {real(cell_columns), real(cell_rows)},
          (region.columns + cell_columns - 1) / cell_columns};
}

const char* no_value_label(ColourBy by) {
  if (by == ColourBy::l1_misses || by == ColourBy::l2_misses) return "Touched, with no miss";
  return by == ColourBy::l1_reuse || by == ColourBy::l2_reuse ? "Touched, with no reuse" : nullptr;
}

std::string bar_label(const report::Kernel& kernel, ColourBy by) {
  switch (by) {
    case ColourBy::l1_misses: return "L1 misses per sector";
    case ColourBy::l2_misses: return "L2 misses per sector";
    case ColourBy::l1_reuse: return "Mean reuse distance in L1, lines";
    case ColourBy::l2_reuse: return "Mean reuse distance in L2, lines";
    case ColourBy::first_touch: return fmt::format("First touch ({})", report::TimeScale(kernel).unit());
    default: return "Accesses per element";
  }
}

/// The bit of the selected line in the cells, or every bit if none is selected.
std::optional<uint32_t> line_bit(const Subject& subject, const report::ElementMaps& maps) {
  if (!subject.selection.line) return std::nullopt;
  const auto found = std::ranges::find(maps.lines, *subject.selection.line);
  return found != maps.lines.end() ? std::optional(1U << (found - maps.lines.begin())) : std::nullopt;
}

Shading shade_elements(const Subject& subject, const report::ElementMaps& maps, ColourBy by,
                       const std::vector<size_t>& shown) {
  const report::Kernel& kernel = subject.kernel();
  std::vector<std::pair<size_t, const ElementMap*>> parts;
  for (const report::ElementMaps* source : {&maps, subject.detail->close_ups.get()}) {
    for (const size_t array : shown) {
      if (source != nullptr && !source->maps[array].cells.empty())
        parts.emplace_back(array, &source->maps[array]);
    }
  }
  const auto blocks_of = [&](const ElementMap& map) {
    return map.shape.space == report::Space::shared ? real(volume(kernel.grid)) : 1;
  };
  double maximum = 0;
  for (const auto& [array, map] : parts) {
    for_each_cell(*map, [&, blocks = blocks_of(*map)](const ElementCell& cell, double elements) {
      maximum = std::max(maximum, value_of(cell, by, elements, blocks).value_or(0));
    });
  }
  const bool is_time = by == ColourBy::first_touch;
  const Scale scale(is_time && maps.time ? real(maps.time->from) : 0, maximum, !is_time);
  Shading shading{std::vector<std::vector<Layer>>(maps.maps.size()), array_palette(is_category(by))};
  const std::optional<uint32_t> line = line_bit(subject, maps);
  for (const auto& [array, map] : parts) {
    Layer layer = layer_over(map->region, uint64_t{1} << map->row_shift, uint64_t{1} << map->column_shift);
    layer.shades.reserve(map->cells.size());
    for_each_cell(*map, [&, blocks = blocks_of(*map)](const ElementCell& cell, double elements) {
      const std::optional<double> value = value_of(cell, by, elements, blocks);
      const bool is_touched = cell.accesses != 0;
      const Shade plain = is_category(by) ? category_of(cell, by, kernel.grid)
                                          : (value ? scale.shade_of(*value) : shade::kNoValue);
      const bool is_lit = !line || (cell.lines & *line) != 0;
      layer.shades.push_back(is_touched ? plain + (is_lit ? shade::kLit : 0) : shade::kUntouched);
    });
    shading.layers[array].push_back(std::move(layer));
  }
  if (is_category(by)) {
    const char* noun = by == ColourBy::block ? "block" : (by == ColourBy::warp ? "warp of a block" : "SM");
    shading.legend = {
        {fmt::format("One {}, with a hue for each", noun), colour::kBlue},
        {"Several, in the hue of the lowest", shading.palette[shade::kLit + shade::kFirstValue]}};
    return shading;
  }
  shading.bar = scale.bar(bar_label(kernel, by));
  if (is_time) shading.bar->right.unit = report::TimeScale(kernel).cycles_per_unit();
  return shading;
}

/// Per sector, or for a shared array per element.
std::vector<double> coarse_values(const report::ArrayMap& map, const std::vector<uint64_t>& counts) {
  const double per_element = map.space == report::Space::shared ? 1 : real(map.element_bytes) / kSectorBytes;
  const double unit = &counts == &map.footprint ? 100 : 1;
  std::vector<double> values;
  values.reserve(counts.size());
  for (uint64_t cell = 0; cell < counts.size(); ++cell) {
    const uint64_t elements =
        elements_in(map, {cell / map.cells_across() * map.cell_rows,
                          cell % map.cells_across() * map.cell_columns, map.cell_rows, map.cell_columns});
    values.push_back(elements != 0 ? unit * real(counts[cell]) / std::max(1.0, real(elements) * per_element)
                                   : 0);
  }
  return values;
}

std::optional<Shading> shade_coarse_maps(const report::Kernel& kernel,
                                         const std::vector<report::ArrayMap>& maps, ColourBy by,
                                         const std::vector<size_t>& shown) {
  std::vector<std::vector<double>> values(maps.size());
  double maximum = 0;
  bool has_any = false;
  bool is_footprint = false;
  for (const size_t array : shown) {
    values[array] = coarse_values(maps[array], coarse_counts(maps[array], by));
    has_any |= !values[array].empty();
    is_footprint |= !maps[array].footprint.empty();
    for (const double value : values[array]) maximum = std::max(maximum, value);
  }
  if (!has_any) return std::nullopt;
  const Scale scale(0, maximum, !is_footprint);
  const std::string label = is_footprint ? "Sectors touched, %" : "Requests per sector";
  Shading shading{std::vector<std::vector<Layer>>(maps.size()), array_palette(),
                  scale.bar(by == ColourBy::accesses ? label : bar_label(kernel, by))};
  for (const size_t array : shown) {
    const report::ArrayMap& map = maps[array];
    const std::vector<uint64_t>& touched = coarse_counts(map, ColourBy::accesses);
    if (touched.empty()) continue;
    Layer layer = layer_over({0, 0, map.rows(), map.columns}, map.cell_rows, map.cell_columns);
    for (size_t cell = 0; cell < touched.size(); ++cell) {
      const double value = values[array].empty() ? 0 : values[array][cell];
      const Shade plain = value > 0 ? scale.shade_of(value) : shade::kNoValue;
      layer.shades.push_back(touched[cell] != 0 || value > 0 ? plain + shade::kLit : shade::kUntouched);
    }
    shading.layers[array].push_back(std::move(layer));
  }
  return shading;
}

}  // namespace

Variant colour_variant() {
  return {"paint",
          "Colour by",
          {{"accesses", "Accesses"},
           {"l1-misses", "L1 misses"},
           {"l2-misses", "L2 misses"},
           {"l1-reuse", "L1 reuse"},
           {"l2-reuse", "L2 reuse"},
           {"first-touch", "First touch"},
           {"block", "Block"},
           {"warp", "Warp"},
           {"sm", "SM"}}};
}

ColourBy colour_by(const Choices& choices) {
  const Variant variant = colour_variant();
  return static_cast<ColourBy>(
      std::ranges::find(variant.values, choices.at(variant.name), &Variant::Value::key) -
      variant.values.begin());
}

Scale::Scale(double minimum, double maximum, bool may_be_logarithmic)
    : minimum_(minimum),
      maximum_(std::max(maximum, minimum + 1)),
      is_logarithmic_(may_be_logarithmic && maximum > 40),
      length_(is_logarithmic_ ? std::log1p(maximum_) : maximum_ - minimum_) {}

double Scale::position_of(double value) const {
  return (is_logarithmic_ ? std::log1p(value) : value - minimum_) / length_;
}

Shade Scale::shade_of(double value) const {
  return shade::kFirstValue + static_cast<int>(std::clamp(position_of(value), 0.0, 1.0) * kValueSteps);
}

Panel Scale::bar(std::string label) const {
  Panel bar = colour_scale(std::move(label), maximum_);
  bar.right.from = minimum_;
  for (double& share : bar.map.shares) share = std::lerp(kPalestHeat, 1, share);
  if (!is_logarithmic_) return bar;
  bar.right = named_axis(std::move(bar.right.label), 0, 1);
  for (uint64_t value = 1; real(value) <= maximum_ && value < UINT64_MAX / 10; value *= 10) {
    if (position_of(real(value)) < 0.93)
      bar.right.ticks.push_back({position_of(real(value)), report::readable_count(real(value))});
  }
  bar.right.ticks.push_back({1, report::readable_count(std::round(maximum_))});
  return bar;
}

std::vector<Colour> array_palette(bool has_categories) {
  using namespace colour;
  std::vector<Colour> palette(shade::kOutside + 1, kPanel);
  palette[shade::kNoValue] = blend(kPaper, kNeutral, 0.25);
  palette[shade::kLit + shade::kNoValue] = blend(kPaper, kNeutral, 0.6);
  for (int step = 0; step <= kValueSteps; ++step) {
    const double share = 1.0 * step / kValueSteps;
    const Colour hue = blend(kPaper, kSeries[step % kHues], step < static_cast<int>(kHues) ? 0.45 : 1);
    palette[shade::kFirstValue + step] = blend(kPaper, kNeutral, has_categories ? 0.3 : 0.28 + 0.17 * share);
    palette[shade::kLit + shade::kFirstValue + step] =
        has_categories ? hue : heat(std::lerp(kPalestHeat, 1, share));
  }
  palette[shade::kOfBlock] = kNeutral;
  palette[shade::kInL2] = blend(kPaper, kSky, 0.55);
  palette[shade::kInL1] = kBlue;
  palette[shade::kMarked] = kOrange;
  palette[shade::kHit] = kOrange;
  palette[shade::kMiss] = kVermilion;
  palette[shade::kElementEdge] = kRule;
  palette[shade::kSectorEdge] = kPaper;
  palette[shade::kLineEdge] = kPurple;
  palette[shade::kOutside] = kPaper;
  return palette;
}

const report::ElementMaps* element_maps_of(const Subject& subject) {
  return subject.has_detail() ? subject.detail->maps.get() : nullptr;
}

uint64_t elements_in(const report::ArrayShape& shape, report::Region cell) {
  const uint64_t columns = std::min(cell.columns, shape.columns - cell.column);
  const uint64_t whole_rows = shape.elements() / shape.columns;
  const uint64_t rest = shape.elements() % shape.columns;
  const bool has_short_row = whole_rows - cell.row < cell.rows && rest > cell.column;
  return columns * std::min(cell.rows, whole_rows - std::min(whole_rows, cell.row)) +
         (has_short_row ? std::min(columns, rest - cell.column) : 0);
}

report::Region cell_of(const report::ElementGrid& grid, uint64_t row, uint64_t column) {
  const uint64_t down = row << grid.row_shift;
  const uint64_t across = column << grid.column_shift;
  return {grid.region.row + down, grid.region.column + across,
          std::min(uint64_t{1} << grid.row_shift, grid.region.rows - down),
          std::min(uint64_t{1} << grid.column_shift, grid.region.columns - across)};
}

std::optional<double> value_of(const ElementCell& cell, ColourBy by, double elements, double blocks) {
  if (cell.accesses == 0 || is_category(by)) return std::nullopt;
  if (by == ColourBy::accesses) return real(cell.accesses) / elements / blocks;
  if (by == ColourBy::first_touch) return real(cell.first_touch);
  const report::ElementCaching& caching =
      cell.caching[by == ColourBy::l1_misses || by == ColourBy::l1_reuse ? 0 : 1];
  if (by == ColourBy::l1_misses || by == ColourBy::l2_misses)
    return caching.misses != 0 ? std::optional(real(caching.misses) / elements) : std::nullopt;
  return caching.reuses != 0 ? std::optional(real(caching.distance) / real(caching.reuses)) : std::nullopt;
}

const std::vector<uint64_t>& coarse_counts(const report::ArrayMap& map, ColourBy by) {
  static const std::vector<uint64_t> none;
  if (by == ColourBy::l1_misses) return map.l1_misses;
  if (by == ColourBy::l2_misses) return map.l2_misses;
  if (by != ColourBy::accesses) return none;
  return !map.sectors.empty() ? map.sectors : (!map.footprint.empty() ? map.footprint : map.accesses);
}

std::optional<Shading> shade_arrays(const Subject& subject, ColourBy by, const std::vector<size_t>& shown) {
  const report::ElementMaps* maps = element_maps_of(subject);
  const report::Kernel& kernel = subject.kernel();
  std::optional<Shading> shading;
  if (maps != nullptr && (maps->time || follows_from_addresses(by))) {
    shading = shade_elements(subject, *maps, by, shown);
  } else if (maps == nullptr && kernel.arrays) {
    shading = shade_coarse_maps(kernel, *kernel.arrays, by, shown);
  }
  if (!shading) return shading;
  if (const char* label = no_value_label(by))
    shading->legend.push_back({label, shading->palette[shade::kLit + shade::kNoValue]});
  return shading;
}

}  // namespace warpglass::views
