#pragma once

#include <vector>

#include "core/report/compare/comparison.h"
#include "core/report/document/document.h"

namespace warpglass::report::document {

/// A table for each pair of launches, with its warnings and the known reasons for a difference.
Document comparison_summary(const Report& left, const Report& right,
                            const std::vector<KernelComparison>& kernels);

}  // namespace warpglass::report::document
