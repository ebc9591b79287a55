#pragma once

#include <string>

#include "core/report/report.h"

// The summary's parts about what-ifs, as rich text.
namespace warpglass::views {

/// A link that tries that finding's what-if, and its estimated gain. Empty if it has none.
std::string offer_markup(const report::Kernel& kernel, size_t finding);

/// The changes that the kernel was predicted with.
std::string what_ifs_part(const report::Kernel& kernel);

/// The branches at which most warps parted.
std::string divergence_part(const report::Kernel& kernel);

}  // namespace warpglass::views
