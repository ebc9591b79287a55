#pragma once

#include <string>

#include "views/figures/catalogue.h"

namespace warpglass::views {

/// The report's own numbers behind a figure, as CSV: all of them, however the figure bins, cuts or zooms.
/// `kind` is a FigureKind's name, and there is a choice for each of its variants.
std::string figure_csv(const std::string& kind, const Subject& subject, const Choices& choices);

}  // namespace warpglass::views
