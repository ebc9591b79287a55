#pragma once

#include <memory>

#include "views/figures/arrays/shading.h"

namespace warpglass::views {

/// One of Kernel::arrays in its shape, with all that the selection lights up in it.
Panel element_panel(const Subject& subject, size_t array, ColourBy by,
                    const std::shared_ptr<const Shading>& shading);

/// The name under which that array's panel keeps its zoom.
std::string plane_of(const report::ArrayShape& shape, size_t array);

/// "a, 256×256".
std::string array_title(const report::ArrayShape& shape);

}  // namespace warpglass::views
