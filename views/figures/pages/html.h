#pragma once

#include <string>
#include <string_view>

#include "views/figures/palette.h"

// The subset of HTML that Qt's rich text supports. Parameters named `text` are escaped; `markup` is not.
namespace warpglass::views::html {

std::string escaped(std::string_view text);
std::string faint(std::string_view text);
std::string code(std::string_view text);

/// A full-width box with a bar of that colour down its left.
std::string card(Colour accent, std::string_view markup);

/// A page's markup in that theme's colours.
std::string in_theme(std::string_view markup, Theme theme);

/// Keeps the text's own lines, and wraps them only if one is long.
std::string tooltip(std::string_view text);

/// Markup with a definition that shows as its tooltip.
std::string defined(std::string_view markup, std::string_view text);

// The kinds of link, and what each one's index refers to.
inline constexpr auto kLineLink = "";          ///< Kernel::lines.
inline constexpr auto kCallLink = "call";      ///< Kernel::call_sites.
inline constexpr auto kOpenLink = "open";      ///< Kernel::findings, and it brings up the Lines view.
inline constexpr auto kBufferLink = "buffer";  ///< Kernel::buffers.
inline constexpr auto kWaitLink = "wait";      ///< Hang::waits.
inline constexpr auto kTryLink = "try";        ///< Kernel::findings, to predict its what-if.

/// Its target is the kind, "#" and the index.
std::string link(std::string_view kind, size_t index, std::string_view text);

}  // namespace warpglass::views::html
