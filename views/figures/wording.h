#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "views/figures/figure.h"

namespace warpglass::views {

/// The user's own words for a figure. They never replace its caption or its warnings, which say where its
/// values came from.
struct Wording {
  std::optional<std::string> title;
  std::optional<std::string> x_label;  ///< For the first horizontal axis that has a label, and its like.
  std::optional<std::string> y_label;
  std::map<std::string, std::string> labels;  ///< By the entry of editable_labels that each replaces.
};

/// Each axis label, legend entry, panel title and name of a row, once.
std::vector<std::string> editable_labels(Figure figure);

Figure reworded(Figure figure, const Wording& wording);

/// Faults and warnings contain absolute paths, which must not appear in an exported figure.
Figure without_absolute_paths(Figure figure);

}  // namespace warpglass::views
