#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/gpu_constants.h"
#include "core/report/replay/element_maps.h"
#include "views/figures/catalogue.h"

// How the cells of arrays get their colours.
namespace warpglass::views {

enum class ColourBy { accesses, l1_misses, l2_misses, l1_reuse, l2_reuse, first_touch, block, warp, sm };

inline bool follows_from_addresses(ColourBy by) {
  return by == ColourBy::accesses || by == ColourBy::block || by == ColourBy::warp;
}

Variant colour_variant();
ColourBy colour_by(const Choices& choices);

/// An index in a Shading's palette. Where several meet in a pixel, the highest shows.
using Shade = uint8_t;

namespace shade {

inline constexpr Shade kUntouched = 0;
inline constexpr Shade kNoValue = 1;  ///< Touched, but never missed or reused.
inline constexpr Shade kFirstValue = 2;
inline constexpr Shade kLastValue = 100;
/// Added to those for an element that takes part in the selection. The others are grey.
inline constexpr Shade kLit = 100;

inline constexpr Shade kOfBlock = 201;
inline constexpr Shade kInL2 = 202;
inline constexpr Shade kInL1 = 203;
inline constexpr Shade kMarked = 204;
inline constexpr Shade kHit = 205;
inline constexpr Shade kMiss = 206;
inline constexpr Shade kElementEdge = 207;
inline constexpr Shade kSectorEdge = 208;
inline constexpr Shade kLineEdge = 209;
inline constexpr Shade kOutside = 210;

}  // namespace shade

/// Equal cells on a panel's axes, each with a shade.
struct Layer {
  Range x;  ///< What they cover. The last of a row or a column may be cut.
  Range y;
  Point cell{1, 1};
  size_t across = 0;
  std::vector<Shade> shades;
};

/// Turns values into shades, on a logarithmic scale if they span a wide range.
class Scale {
 public:
  Scale(double minimum, double maximum, bool may_be_logarithmic = true);

  Shade shade_of(double value) const;
  Panel bar(std::string label) const;

 private:
  double position_of(double value) const;

  double minimum_;
  double maximum_;
  bool is_logarithmic_;
  double length_;
};

/// The colour of each shade. Categories have colours that only tell neighbours apart.
std::vector<Colour> array_palette(bool has_categories = false);

/// The colours of all the arrays of a figure, on one scale.
struct Shading {
  std::vector<std::vector<Layer>> layers;  ///< For each of Kernel::arrays: the whole, then any close-up.
  std::vector<Colour> palette;
  std::optional<Panel> bar;
  std::vector<LegendEntry> legend;
};

inline std::span<const report::ArrayMap> arrays_of(const report::Kernel& kernel) {
  return kernel.arrays ? std::span(*kernel.arrays) : std::span<const report::ArrayMap>();
}

/// Of a byte of a shared array.
inline uint64_t bank_of(const report::ArrayShape& shape, uint64_t byte) {
  return (shape.offset + byte) / sizeof(uint32_t) % kBanks;
}

/// The replay's maps, if it has them for the selected launch and time.
const report::ElementMaps* element_maps_of(const Subject& subject);

/// The elements in a cell of a grid, which may be cut by the array's edges.
uint64_t elements_in(const report::ArrayShape& shape, report::Region cell);
report::Region cell_of(const report::ElementGrid& grid, uint64_t row, uint64_t column);

/// A cell's mean value; nothing if it has none. Shared arrays' accesses are per block.
std::optional<double> value_of(const report::ElementCell& cell, ColourBy by, double elements, double blocks);

/// What a report's own map has for that colouring; empty if nothing.
const std::vector<uint64_t>& coarse_counts(const report::ArrayMap& map, ColourBy by);

/// Nothing if neither a replay nor the report knows those values. `shown` lists entries of Kernel::arrays.
std::optional<Shading> shade_arrays(const Subject& subject, ColourBy by, const std::vector<size_t>& shown);

}  // namespace warpglass::views
