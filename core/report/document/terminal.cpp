#include "core/report/document/terminal.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/report/document/readable.h"

namespace warpglass::report::document {
namespace {

using Cells = std::vector<std::string>;

std::string plain(const Text& text) {
  constexpr double kBarWidth = 16;
  std::string all;
  for (const Span& span : text.spans)
    all += span.bar > 0 ? std::string(1 + static_cast<size_t>(span.bar * kBarWidth), '#') : span.text;
  return printable(all);
}

/// The lines of the titles, aligned at the bottom, and then one line for each row.
std::vector<Cells> lines_of(const Table& table) {
  std::vector<Cells> lines;
  for (size_t column = 0; column < table.titles.size(); ++column) {
    const Cells parts = split(plain(table.titles[column]), '\n');
    while (lines.size() < parts.size()) lines.emplace(lines.begin(), table.titles.size());
    for (size_t i = 0; i < parts.size(); ++i) lines[lines.size() - parts.size() + i][column] = parts[i];
  }
  for (const std::vector<Text>& row : table.rows) {
    Cells& cells = lines.emplace_back();
    for (const Text& cell : row) std::ranges::replace(cells.emplace_back(plain(cell)), '\n', ' ');
  }
  return lines;
}

bool ends_in_code(const std::vector<Text>& row) {
  return !row.back().empty() && row.back().spans[0].style == Style::code;
}

class TerminalWriter {
 public:
  std::string take() { return std::move(text_); }

  void operator()(const Text& paragraph) { text_ += wrapped(margin_, plain(paragraph), margin_.size()); }
  void operator()(const Tiles& tiles) { (*this)(tiles.table); }

  void operator()(const Title& title) {
    text_ += wrapped("", plain(title.text), 2);
    if (!title.subtitle.empty()) text_ += wrapped("", title.subtitle, 2);
  }

  void operator()(const Heading& heading) {
    text_ += heading.text.empty() ? "\n" : fmt::format("\n{}\n", heading.text);
  }

  void operator()(const Divider& divider) {
    text_ += fmt::format("\n{:─<{}}\n", divider.label.empty() ? "" : "── " + divider.label + ' ', kPageWidth);
  }

  void operator()(const Verbatim& verbatim) {
    for (std::string_view rest = verbatim.text; !rest.empty();)
      text_ += fmt::format("{}{}\n", margin_, printable(take_line(rest)));
  }

  void operator()(const Omitted& omitted) {
    if (omitted.count > 0)
      text_ += fmt::format("{}and {}; see --json\n", margin_, counted(omitted.count, "more " + omitted.noun));
  }

  void operator()(const Notice& notice) {
    const std::string lead = notice.number > 0 ? fmt::format("  {}. ", notice.number) : "";
    if (lead.empty()) text_ += '\n';
    margin_.resize(std::max(kIndent, lead.size()), ' ');
    text_ += wrapped(lead, plain(notice.title), margin_.size());
    for (const auto& part : notice.body) std::visit(*this, part);
    margin_.resize(kIndent);
  }

  void operator()(const Table& given) {
    const Table table = given.compacted();
    const std::vector<Cells> lines = lines_of(table);
    std::vector<size_t> widths(table.alignments.size());
    for (const Cells& cells : lines) {
      for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], width_of(cells[i]));
    }
    const bool clips = !widths.empty() && std::ranges::any_of(table.rows, ends_in_code);
    for (const Cells& cells : lines) write_row(cells, table.alignments, widths, clips);
    (*this)(given.omitted);
  }

 private:
  static constexpr size_t kIndent = 2;

  void write_row(const Cells& cells, std::string_view alignments, const std::vector<size_t>& widths,
                 bool clips) {
    std::string line = margin_;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string padding(widths[i] - width_of(cells[i]), ' ');
      if (i + 1 == cells.size() && alignments[i] == '<' && !clips && !cells[i].empty()) {
        text_ += wrapped(line, cells[i], width_of(line));
        return;
      }
      line.append(alignments[i] == '<' ? cells[i] + padding : padding + cells[i]).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text_.append(clips ? clipped(line, kPageWidth) : line).push_back('\n');
  }

  std::string text_;
  std::string margin_ = std::string(kIndent, ' ');
};

}  // namespace

std::string terminal_text(const Document& document) {
  TerminalWriter writer;
  for (const Block& block : document) std::visit(writer, block);
  return writer.take();
}

std::string wrapped(std::string_view lead, std::string_view text, size_t indent) {
  std::string result;
  std::string line(lead);
  const auto end_line = [&] {
    result.append(line).push_back('\n');
    line.assign(indent, ' ');
  };
  for (const std::string& paragraph : split(printable(text), '\n')) {
    bool has_words = false;
    for (const std::string& word : split(paragraph, ' ')) {
      if (has_words && width_of(line) + 1 + width_of(word) > kPageWidth) {
        end_line();
      } else if (has_words) {
        line += ' ';
      }
      line += word;
      has_words = true;
    }
    end_line();
  }
  return result;
}

}  // namespace warpglass::report::document
