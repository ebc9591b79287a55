#pragma once

#include <string>
#include <vector>

#include "core/report/compare/comparison.h"

namespace warpglass::cli {

/// A table for each pair of launches, with the warnings and the known gaps.
std::string comparison_summary(const report::Report& left, const report::Report& right,
                               const std::vector<report::KernelComparison>& kernels);

}  // namespace warpglass::cli
