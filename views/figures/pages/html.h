#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/figures/palette.h"
#include "views/selection/change.h"

// The subset of HTML that Qt's rich text takes. Parameters named `text` are escaped; `markup` is not.
namespace warpglass::views::html {

std::string escaped(std::string_view text);
std::string faint(std::string_view text);
std::string code(std::string_view text);
std::string heading(std::string_view text);

/// A full-width box with a bar of that colour down its left.
std::string card(Colour accent, std::string_view markup);

/// A page's markup in that theme's colours.
std::string in_theme(std::string_view markup, Theme theme);

/// Keeps the text's own lines, and wraps them only if one is long.
std::string tooltip(std::string_view text);

/// Markup with a definition that shows as its tooltip.
std::string defined(std::string_view markup, std::string_view text);

// What a link's index counts.
inline constexpr auto kLineLink = "";          ///< Kernel::lines.
inline constexpr auto kOpenLink = "open";      ///< The same, and it brings up the Lines view.
inline constexpr auto kBufferLink = "buffer";  ///< Kernel::buffers.
inline constexpr auto kWaitLink = "wait";      ///< Hang::waits.
inline constexpr auto kTryLink = "try";        ///< Kernel::findings, to predict its what-if.

/// Its target is the kind, "#" and the index.
std::string link(std::string_view kind, size_t index, std::string_view text);

/// "−75% better", in the verdict's ink.
std::string change(const Change& change);

/// A small table below a row of faint titles.
class Grid {
 public:
  /// `alignments` has '<' or '>' for each column.
  Grid(std::string_view alignments, std::vector<std::string> titles);

  void add(const std::vector<std::string>& markups);

  /// Says how many of `all` rows were left out, if any.
  std::string markup(size_t all, std::string_view noun) const;

 private:
  std::string alignments_;
  std::string rows_;
  size_t count_ = 0;
};

}  // namespace warpglass::views::html
