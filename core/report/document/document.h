#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/report/compare/change.h"

// Text and tables with no markup. terminal.h renders them for a terminal, and the views as rich text.
namespace warpglass::report::document {

enum class Style { plain, faint, strong, large, code };
enum class Accent { grey, blue, sky, green, orange, vermilion, purple };

struct Link {
  enum class Target {
    line,     ///< In Kernel::lines.
    call,     ///< In Kernel::call_sites.
    finding,  ///< In Kernel::findings. Following the link opens the details of its line and its call.
    buffer,   ///< In Kernel::buffers.
    wait,     ///< In Hang::waits. It stands for the wait's line and lock.
    what_if,  ///< In Kernel::findings. Following the link predicts that finding's what-if.
  };

  Target target = Target::line;
  size_t index = 0;
};

/// A run of text in one style, or one segment of a bar. A terminal shows only `text` and `bar`.
struct Span {
  std::string text;
  Style style = Style::plain;
  std::optional<Accent> accent;
  std::string definition;  ///< Shown as a tooltip.
  std::optional<Link> link;
  double bar = 0;  ///< From 0 to 1. A bar fills a table cell, with no text beside it.
};

/// May hold line breaks.
struct Text {
  Text() = default;
  Text(Span span);
  Text(std::string text) : Text(Span{std::move(text)}) {}
  Text(const char* text) : Text(Span{text}) {}

  Text& operator+=(const Text& more);
  friend Text operator+(Text text, const Text& more) { return std::move(text += more); }

  bool empty() const { return spans.empty(); }

  std::vector<Span> spans;
};

Text faint(std::string_view text);
Text strong(std::string_view text);
Text code(std::string_view text);
Text bar(double share, Accent accent);
Text defined(Text text, std::string_view definition);
Text linked(Text text, Link link);

/// "−75% better", in the verdict's colour.
Text change_text(const Change& change);

/// Says how many items of a list are not shown. It is invisible if that is none.
struct Omitted {
  uint64_t count = 0;
  std::string noun;
};

struct Table {
  /// `column_alignments` has '<' (left) or '>' (right) for each column.
  explicit Table(std::string column_alignments, std::vector<Text> column_titles = {})
      : alignments(std::move(column_alignments)), titles(std::move(column_titles)) {}

  void add(std::vector<Text> row);

  /// Records that the rows are the first of `total` items.
  Table&& out_of(uint64_t total, std::string noun);

  /// The table as it is shown: with no empty column, and a dash for each missing number under a title.
  Table compacted() const;

  std::string alignments;
  std::vector<Text> titles;
  std::vector<std::vector<Text>> rows;
  Omitted omitted;
};

/// A table whose rows are drawn as boxes side by side, where the medium can.
struct Tiles {
  Table table;
  size_t chained = 0;  ///< Arrows join this many, from the first.
};

struct Title {
  Text text;
  std::string subtitle;
};

/// With no text, it only separates what follows from what came before.
struct Heading {
  std::string text;
};

/// A line across the page.
struct Divider {
  std::string label;
};

/// Lines that must not be wrapped, such as a kernel's output.
struct Verbatim {
  std::string text;
};

/// Something that needs the reader's attention, such as a fault, a finding or a warning.
struct Notice {
  Accent accent = Accent::grey;
  Text title;
  std::vector<std::variant<Text, Table>> body;
  size_t number = 0;  ///< Its position in a ranked list, from 1.
};

/// A Text on its own is a paragraph.
using Block = std::variant<Text, Table, Tiles, Title, Heading, Divider, Verbatim, Notice, Omitted>;
using Document = std::vector<Block>;

void append(Document& document, auto... blocks) { (document.emplace_back(std::move(blocks)), ...); }

/// A notice of one paragraph: "Warning: ...".
Notice notice(Accent accent, const std::string& label, const Text& text);

/// The text, or its start and an ellipsis, in at most `width` characters.
std::string clipped(std::string_view text, size_t width);

/// In characters, not bytes.
size_t width_of(std::string_view text);

}  // namespace warpglass::report::document
