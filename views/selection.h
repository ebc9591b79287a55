#pragma once

#include <cstddef>
#include <optional>

#include "core/report/report.h"

namespace warpglass::views {

/// What the user has chosen in a report. All views follow the same one.
struct Selection {
  size_t kernel = 0;           ///< In Report::kernels.
  std::optional<size_t> line;  ///< In Kernel::lines.

  bool operator==(const Selection&) const = default;
};

/// What a view shows. The selection is in range.
struct Subject {
  const report::Report& report;
  Selection selection;
  const report::Report* against = nullptr;  ///< What it is compared with, if anything.

  const report::Kernel& kernel() const { return report.kernels[selection.kernel]; }
};

}  // namespace warpglass::views
