#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/import/import.h"
#include "views/figures/catalogue.h"

namespace warpglass::ui {

/// What the command line asks to export.
struct ExportRequest {
  std::filesystem::path input;       ///< A report, a launch file, or a file of ncu's.
  std::vector<std::string> targets;  ///< Each VIEW=PATH.
  views::Choices choices;
  std::optional<uint32_t> launch;  ///< From 1.
  std::optional<uint32_t> line;    ///< A source line's number.
  std::filesystem::path against;   ///< What the compare view lays beside the input.
  std::optional<ncu::Decimal> decimal;
};

/// Checks the whole request and draws every figure before it writes any. It needs a QApplication. Throws
/// InputError or MissingToolError.
void export_figures(const ExportRequest& request);

}  // namespace warpglass::ui
