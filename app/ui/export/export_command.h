#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/import/import.h"
#include "views/figures/catalogue.h"
#include "views/figures/wording.h"
#include "views/plot/page.h"

namespace warpglass::ui {

/// What the command line asks to export.
struct ExportRequest {
  std::filesystem::path input;       ///< A report, a launch file, or ncu output.
  std::vector<std::string> targets;  ///< Each VIEW=PATH.
  views::Choices choices;
  std::optional<uint32_t> launch;  ///< Counted from 1.
  std::optional<uint32_t> line;    ///< A source line's number.
  std::filesystem::path against;   ///< The file to compare the input with.
  std::optional<ncu::Decimal> decimal;
  std::string buffer;  ///< A buffer's name.
  views::PageStyle style;
  views::Wording wording;
  std::optional<std::array<std::string, 2>> names;  ///< Of the input and of `against`.
  std::vector<std::string> counters;                ///< Names or labels, for the compare figure.
  std::optional<uint64_t> block;                    ///< Its linear index.
  std::optional<uint32_t> warp;
  std::optional<uint32_t> frames;  ///< Of the playback of Arrays, in place of one picture.
};

/// The values of --size, --font-size, --dpi and --theme.
struct StyleWords {
  std::optional<std::string> size;
  std::optional<std::string> font_size;
  std::optional<std::string> dpi;
  std::optional<std::string> theme;
  bool is_bare = false;
};

/// Throws InputError naming the option.
views::PageStyle parse_style(const StyleWords& words);

/// Checks the whole request and draws every figure before it writes any. It needs a QApplication. Throws
/// InputError or MissingToolError.
void export_figures(const ExportRequest& request);

}  // namespace warpglass::ui
