#include "views/figures/pages/table_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/csv.h"
#include "core/base/text.h"
#include "core/report/document/readable.h"
#include "views/figures/pages/html.h"

namespace warpglass::views {
namespace {

std::string title_on_one_line(const Column& column) {
  std::string title = column.title;
  std::ranges::replace(title, '\n', ' ');
  return title;
}

std::string tsv_field(std::string text, bool may_be_formula) {
  if (may_be_formula && trimmed(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
  if (text.find_first_of("\t\r\n\"") == std::string::npos) return text;
  return quoted_cell(text);
}

std::string title_attribute(const std::string& text) {
  return text.empty() ? "" : fmt::format(" title=\"{}\"", html::escaped(text));
}

const char* class_attribute(const Column& column) {
  if (column.is_numeric()) return " class='number'";
  return column.kind == Column::Kind::code ? " class='code'" : "";
}

}  // namespace

std::string table_tsv(const Table& table, const std::vector<size_t>& rows, Numbers numbers) {
  std::vector<std::vector<std::string>> lines(rows.size() + 1);
  for (const Column& column : table.columns) {
    lines[0].push_back(tsv_field(title_on_one_line(column), true));
    const bool has_changes = column.has_changes();
    if (has_changes) lines[0].push_back(tsv_field(title_on_one_line(column) + ", change", true));
    for (size_t i = 0; i < rows.size(); ++i) {
      const Cell& cell = column.cells[rows[i]];
      lines[i + 1].push_back(numbers == Numbers::exact && cell.exact ? fmt::format("{}", *cell.exact)
                                                                     : tsv_field(cell.text, !cell.exact));
      if (has_changes) lines[i + 1].push_back(tsv_field(cell.change.in_words(), true));
    }
  }
  std::string text;
  for (const std::vector<std::string>& line : lines) text.append(joined(line, "\t")).append(1, '\n');
  return text;
}

std::string table_html(const Table& table, size_t max_rows) {
  std::vector<size_t> rows = table.natural_order();
  std::string note = table.note;
  if (rows.size() > max_rows) {
    note += fmt::format(" The first {} of {} are shown.", max_rows, report::counted(rows.size(), "row"));
    rows.resize(max_rows);
  }
  std::string markup;
  for (const Column& column : table.columns) {
    markup += fmt::format("<th{}{}>{}</th>", class_attribute(column), title_attribute(column.definition),
                          html::escaped(title_on_one_line(column)));
  }
  markup = fmt::format("<table><thead><tr>{}</tr></thead><tbody>", markup);
  for (const size_t row : rows) {
    markup += "<tr>";
    for (const Column& column : table.columns) {
      const Cell& cell = column.cells[row];
      markup += fmt::format(
          "<td{}{}>{}", class_attribute(column), title_attribute(cell.tooltip),
          cell.verdict == Verdict::none
              ? html::escaped(cell.text)
              : fmt::format("<span class='{}'>{}</span>", name_of(cell.verdict), html::escaped(cell.text)));
      if (!cell.change.text.empty()) {
        markup += fmt::format("<small class='change {}'>{}</small>", name_of(cell.change.verdict),
                              html::escaped(cell.change.in_words()));
      }
      markup += "</td>";
    }
    markup += "</tr>\n";
  }
  markup = table.rows() == 0 ? "" : markup + "</tbody></table>";
  return note.empty() ? markup : fmt::format("{}<p class='note'>{}</p>", markup, html::escaped(note));
}

}  // namespace warpglass::views
