#pragma once

#include <string>

#include "core/report/report.h"

namespace warpglass::cli {

/// The what-ifs that the kernel was predicted with; empty for none.
std::string what_ifs_summary(const report::Kernel& kernel);

/// A sentence with a finding's what-if, which it must have, and its gain.
std::string offer_of(const report::Finding& finding);

/// The lines whose branches diverge most, where that is a finding or the threads were reordered.
std::string divergence_summary(const report::Kernel& kernel);

}  // namespace warpglass::cli
