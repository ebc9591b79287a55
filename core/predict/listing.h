#pragma once

#include <cstdint>
#include <vector>

#include "core/predict/job.h"
#include "core/report/listing.h"

namespace warpglass {

inline constexpr size_t kMaxListedFileBytes = 1 << 20;  ///< Of one source file.
inline constexpr size_t kMaxListingBytes = 8 << 20;     ///< Of all files and PTX together.

/// Adds a kernel's PTX, that of what it may call, and the user's files that their lines come from. What is
/// there already is passed over, and what does not fit is left out whole.
void add_to_listing(report::Listing& listing, const compile::Source& source, uint32_t kernel);

/// Of all the job's launches. A what-if keeps their lines, so it has the same listing.
report::Listing listing_of(const Job& job);

}  // namespace warpglass
