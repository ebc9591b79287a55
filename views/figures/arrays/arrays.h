#pragma once

#include "views/figures/catalogue.h"

namespace warpglass::views {

// Choices that the Arrays figure takes besides its variants.
inline constexpr auto kArrayChoice = "array";  ///< An index in Kernel::arrays; empty for all.
inline constexpr auto kWidthChoice = "width";  ///< The room for the figure, in pixels.
inline constexpr auto kHeightChoice = "height";

/// What the Arrays figure needs of a replay for that selection.
report::Query arrays_query(const Selection& selection, report::Framing framing = {});

}  // namespace warpglass::views
