#pragma once

#include <string>
#include <string_view>

#include "core/report/document/document.h"

namespace warpglass::report::document {

inline constexpr size_t kPageWidth = 100;

/// Plain text for a terminal. A table's last column is fitted to the page if it is left-aligned: code is
/// clipped, and other text wraps.
std::string terminal_text(const Document& document);

/// A paragraph broken at spaces to the page's width. The first line starts with `lead`, and the others
/// with `indent` spaces. Line breaks in the text are kept.
std::string wrapped(std::string_view lead, std::string_view text, size_t indent);

}  // namespace warpglass::report::document
