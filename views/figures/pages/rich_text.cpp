#include "views/figures/pages/rich_text.h"

#include <fmt/core.h>

#include <array>

#include "core/report/document/readable.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

namespace document = report::document;

Colour colour_of(document::Accent accent) {
  constexpr std::array kColours = {colour::kNeutral, colour::kBlue,      colour::kSky,   colour::kGreen,
                                   colour::kOrange,  colour::kVermilion, colour::kPurple};
  return kColours.at(static_cast<size_t>(accent));
}

std::string style_of(const document::Span& span, int large_pixels) {
  std::string ink = span.accent ? fmt::format("color:{}; ", css(colour_of(*span.accent))) : "";
  switch (span.style) {
    case document::Style::faint: return "color:" + css(colour::kFaintInk);
    case document::Style::strong: return ink + "font-weight:600";
    case document::Style::large: return ink + fmt::format("font-size:{}px; font-weight:600", large_pixels);
    case document::Style::code: return ink + "font-family:monospace; white-space:pre-wrap";
    case document::Style::plain: break;
  }
  return ink;
}

/// Keeps the line breaks and double spaces that HTML would collapse.
std::string spaced(std::string_view text) {
  std::string markup;
  for (const char letter : html::escaped(text)) {
    if (letter == '\n') {
      markup += "<br>";
    } else if (letter == ' ' && markup.ends_with(' ')) {
      markup += "&nbsp; ";
    } else {
      markup += letter;
    }
  }
  return markup;
}

std::string bar_markup(const document::Text& bar) {
  constexpr double kFullPixels = 140;
  std::string cells;
  for (const document::Span& span : bar.spans) {
    cells += fmt::format("<td width='{:.0f}' bgcolor='{}' style='font-size:9px'>{}</td>",
                         2 + kFullPixels * span.bar, css(colour_of(*span.accent)),
                         html::defined("&nbsp;", span.definition));
  }
  return fmt::format("<table cellspacing='0' cellpadding='0'><tr>{}</tr></table>", cells);
}

struct RichTextWriter {
  const LinkTargets& targets;
  int large_pixels = 20;

  std::string inline_markup(const document::Text& text) const {
    if (!text.empty() && text.spans[0].bar > 0) return bar_markup(text);
    std::string markup;
    for (const document::Span& span : text.spans) {
      std::string part = span.style == document::Style::code ? html::escaped(span.text) : spaced(span.text);
      if (const std::string style = style_of(span, large_pixels); !style.empty())
        part = fmt::format("<span style='{}'>{}</span>", style, part);
      if (const std::string target = span.link ? targets(*span.link) : ""; !target.empty())
        part = fmt::format("<a href='{}' style='color:{}'>{}</a>", target, css(colour::kBlue), part);
      markup += html::defined(part, span.definition);
    }
    return markup;
  }

  std::string operator()(const document::Text& paragraph) const {
    return fmt::format("<p style='margin:4px 0'>{}</p>", inline_markup(paragraph));
  }

  std::string operator()(const document::Title& title) const {
    return fmt::format(
        "<p style='font-size:19px; font-weight:600; margin:0'>{}</p><p style='margin:2px 0'>{}</p>",
        inline_markup(title.text), html::faint(title.subtitle));
  }

  std::string operator()(const document::Heading& heading) const {
    return fmt::format("<p style='font-size:15px; font-weight:600; margin:16px 0 2px 0'>{}</p>",
                       html::escaped(heading.text));
  }

  std::string operator()(const document::Divider& divider) const {
    return "<hr>" + html::faint(divider.label);
  }

  std::string operator()(const document::Verbatim& verbatim) const {
    return html::card(colour::kNeutral, html::code(verbatim.text));
  }

  std::string operator()(const document::Omitted& omitted) const {
    if (omitted.count == 0) return {};
    return (*this)(document::faint(report::counted(omitted.count, "more " + omitted.noun) + " not shown."));
  }

  std::string operator()(const document::Notice& notice) const {
    std::string markup = inline_markup(notice.title);
    bool follows_text = true;
    for (const auto& part : notice.body) {
      const auto* text = std::get_if<document::Text>(&part);
      if (text && follows_text) markup += "<br>";
      markup += text ? inline_markup(*text) : (*this)(std::get<document::Table>(part));
      follows_text = text != nullptr;
    }
    return html::card(colour_of(notice.accent), markup);
  }

  std::string operator()(const document::Table& given) const {
    document::Table table = given.compacted();
    if (table.rows.empty()) return {};
    for (document::Text& title : table.titles) {
      for (document::Span& span : title.spans) span.style = span.accent ? span.style : document::Style::faint;
    }
    if (!table.titles.empty()) table.rows.insert(table.rows.begin(), table.titles);
    std::string markup = "<table cellspacing='0' style='margin-top:4px'>";
    for (const std::vector<document::Text>& row : table.rows) {
      markup += "<tr>";
      for (size_t i = 0; i < row.size(); ++i) {
        markup += fmt::format("<td align='{}' valign='{}' style='padding:2px 14px 2px 2px'>{}</td>",
                              table.alignments[i] == '>' ? "right" : "left",
                              table.titles.empty() ? "top" : "middle", inline_markup(row[i]));
      }
      markup += "</tr>";
    }
    return markup + "</table>" + (*this)(given.omitted);
  }

  std::string operator()(const document::Tiles& tiles) const {
    const RichTextWriter compact{targets, 16};  // five tiles must fit beside the pictures of a small window
    const auto& rows = tiles.table.rows;
    std::string markup = "<table width='100%' cellspacing='0' style='margin-top:6px'><tr>";
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i > 0)
        markup += fmt::format("<td valign='middle' style='padding:0 2px'>{}</td>",
                              i < tiles.chained ? html::faint("→") : "&nbsp;&nbsp;");
      std::string lines;
      for (const document::Text& cell : rows[i]) {
        if (!cell.empty()) lines.append(lines.empty() ? "" : "<br>").append(compact.inline_markup(cell));
      }
      markup += fmt::format("<td width='{}%' valign='top' bgcolor='{}' style='padding:6px'>{}</td>",
                            90 / rows.size(), css(colour::kPanel), lines);
    }
    return markup + "</tr></table>";
  }
};

}  // namespace

std::string window_target(document::Link link) {
  constexpr std::array kKinds = {html::kLineLink,   html::kCallLink, html::kOpenLink,
                                 html::kBufferLink, html::kWaitLink, html::kTryLink};
  return fmt::format("{}#{}", kKinds.at(static_cast<size_t>(link.target)), link.index);
}

std::string rich_text(const document::Document& document, const LinkTargets& targets) {
  std::string markup;
  for (const document::Block& block : document) markup += std::visit(RichTextWriter{targets}, block);
  return markup;
}

}  // namespace warpglass::views
