#pragma once

#include <string>

#include "app/cli/options.h"
#include "core/import/import.h"

// What `import` and `compare` share.
namespace warpglass::cli {

inline void declare_decimal(Options& options, std::string& decimal) {
  options.one("--decimal", "MARK", decimal, "The decimal mark, point or comma, if an ncu file is ambiguous");
}

/// Calls `read`, and adds advice about --decimal to the error for an ambiguous number.
report::Report with_decimal_advice(const auto& read) {
  try {
    return read();
  } catch (const ncu::AmbiguousNumber& error) {
    throw InputError(std::string(error.what()) + "; give --decimal point or --decimal comma");
  }
}

}  // namespace warpglass::cli
