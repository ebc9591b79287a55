#include "views/figures/pages/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace warpglass::views::html {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text) {
    switch (letter) {
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '&': markup += "&amp;"; break;
      case '"': markup += "&quot;"; break;
      default: markup += letter;
    }
  }
  return markup;
}

std::string faint(std::string_view text) {
  return fmt::format("<span style='color:{}'>{}</span>", css(colour::kFaintInk), escaped(text));
}

std::string code(std::string_view text) {
  return fmt::format("<span style='font-family:monospace; white-space:pre-wrap'>{}</span>", escaped(text));
}

std::string card(Colour accent, std::string_view markup) {
  return fmt::format(
      "<table width='100%' cellspacing='0' style='margin-top:6px'><tr><td width='4' bgcolor='{}'></td>"
      "<td bgcolor='{}' style='padding:7px 10px'>{}</td></tr></table>",
      css(accent), css(blend(colour::kPaper, accent, 0.08)), markup);
}

std::string in_theme(std::string_view markup, Theme theme) {
  constexpr size_t kDigits = 6;
  std::string result(markup);
  bool is_in_tag = false;
  bool is_in_title = false;  // it holds the user's text, and is the only attribute in double quotes
  for (size_t at = 0; at + kDigits < markup.size(); ++at) {
    if (markup[at] == '<' || markup[at] == '>') is_in_tag = markup[at] == '<';
    is_in_title ^= is_in_tag && markup[at] == '"';
    if (!is_in_tag || is_in_title || markup[at] != '#') continue;
    const std::string_view before = markup.substr(0, at);
    if (!before.ends_with("color:") && !before.ends_with("color='")) continue;
    Colour value = 0;
    std::from_chars(&markup[at + 1], &markup[at + 1] + kDigits, value, 16);
    result.replace(at, kDigits + 1, css(themed(value, theme)));
  }
  return result;
}

std::string tooltip(std::string_view text) {
  constexpr size_t kLongLine = 110;
  bool wraps = false;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    wraps |= end - start > kLongLine;
  }
  return fmt::format("<p style='white-space:{}'>{}</p>", wraps ? "pre-wrap" : "pre", escaped(text));
}

std::string defined(std::string_view markup, std::string_view text) {
  if (text.empty()) return std::string(markup);
  return fmt::format("<span title=\"{}\">{}</span>", escaped(text), markup);
}

std::string link(std::string_view kind, size_t index, std::string_view text) {
  return fmt::format("<a href='{}#{}' style='color:{}'>{}</a>", kind, index, css(colour::kBlue),
                     escaped(text));
}

}  // namespace warpglass::views::html
