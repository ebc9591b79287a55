#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report/report.h"

namespace warpglass::views {

/// A kernel's PTX as it is shown: with its callees, and without blank lines and line tables.
struct PtxRows {
  std::string text;
  std::vector<uint32_t> numbers;  ///< Each row's line in the PTX; 0 between functions.
  std::vector<const report::PtxRun*> runs;
};

PtxRows ptx_rows_of(const report::Listing& listing, const report::Kernel& kernel);

}  // namespace warpglass::views
