#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/palette.h"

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

/// A link to an entry of Kernel::lines. Its target is "#" and the index.
std::string line_link(size_t line, std::string_view text);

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
