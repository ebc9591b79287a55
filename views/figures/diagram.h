#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/figures/palette.h"

// The memory system as boxes joined by arrows. It has no positions, since those depend on the space for text.
// Each vector of values, meters or streams has an entry for each report that is shown.
namespace warpglass::views {

struct Fact {
  std::string label;
  std::vector<std::string> values;
  std::string tooltip;
};

/// An arrow's width or a meter's length, from 0 to 1. Nothing if it was not counted.
struct Gauge {
  std::optional<double> share;
  Colour colour = colour::kBlue;
};

struct Arrow {
  std::vector<Fact> facts;  ///< The main one first.
  std::vector<Gauge> streams;
};

/// A box, and the arrows between it and the box that is nearer the kernel.
struct Stage {
  std::string name;
  std::string tooltip;
  std::vector<Fact> facts;
  std::vector<Gauge> meters;
  Arrow read;
  Arrow written;  ///< With no streams, `read` points both ways.
};

struct Diagram {
  Stage kernel;
  std::optional<Stage> shared;
  std::vector<Stage> levels;  ///< From L1 outwards.
  std::vector<Colour> inks;   ///< Of the values.
};

}  // namespace warpglass::views
