// The CSV layouts: a row for each value (long, and summaries), for each launch (wide), or for each metric
// (the window's export).
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/import/csv_row.h"
#include "core/import/printout.h"
#include "core/import/vocabulary.h"

namespace warpglass::ncu {
namespace {

constexpr size_t kNoColumn = SIZE_MAX;
constexpr std::string_view kSeparators = ",;\t|";
constexpr auto kCutShort = "the file ends in the middle of this row";

/// A column's title: "dram__bytes_read.sum [Gbyte]".
struct Heading {
  std::string name;
  std::string unit;
  std::string key;  ///< The name in lower case, with spaces for underscores.

  explicit Heading(std::string_view title) {
    const size_t bracket = title.ends_with(']') ? title.rfind('[') : std::string_view::npos;
    name = trimmed(title.substr(0, bracket));
    if (bracket != std::string_view::npos) unit = title.substr(bracket + 1, title.size() - bracket - 2);
    key = lower_case(name);
    std::ranges::replace(key, '_', ' ');
  }
};

using Member = std::string PrintedLaunch::*;

/// The member that a column of this title fills, or null.
Member member_for(const Heading& heading) {
  static const std::map<std::string, Member, std::less<>> members = {
      {"kernel name", &PrintedLaunch::name},
      {"function name", &PrintedLaunch::function_name},
      {"demangled name", &PrintedLaunch::demangled_name},
      {"mangled name", &PrintedLaunch::mangled_name},
      {"original demangled name", &PrintedLaunch::original_name},
      {"grid size", &PrintedLaunch::grid},
      {"block size", &PrintedLaunch::block},
      {"cc", &PrintedLaunch::capability},
      {"device name", &PrintedLaunch::device},
      {"invocations", &PrintedLaunch::invocations}};
  const auto found = members.find(heading.key);
  return found == members.end() ? nullptr : found->second;
}

struct Header {
  char separator = ',';
  std::vector<Heading> headings;

  size_t column(std::string_view key) const {
    const auto found = std::ranges::find(headings, key, &Heading::key);
    return found == headings.end() ? kNoColumn : found - headings.begin();
  }

  size_t name_column() const {
    return std::min({column("kernel name"), column("function name"), column("demangled name"),
                     column("original demangled name"), column("mangled name")});
  }
  size_t value_column() const { return std::min(column("metric value"), column("average")); }
  bool is_long() const { return column("metric name") != kNoColumn && value_column() != kNoColumn; }

  /// In the Nsight Compute window's export, this row lists the kernels' names, one per column.
  bool is_export() const {
    return name_column() == 0 && headings[0].key != "kernel name" && !member_for(headings[1]) && !is_long() &&
           headings[1].unit.empty();
  }

  bool is_wide() const {
    const auto is_metric = [](const Heading& heading) {
      return is_metric_name(heading.name) && heading.name.find("__") != std::string::npos;
    };
    return name_column() != kNoColumn && std::ranges::any_of(headings, is_metric);
  }
};

std::optional<Header> header_in(std::string_view line) {
  const std::string lower = lower_case(line);
  const auto mentions = [&](const char* title) { return lower.find(title) != std::string::npos; };
  if (!mentions("name") ||
      std::ranges::none_of(std::array{"kernel", "function", "mangled", "metric"}, mentions))
    return std::nullopt;
  for (const char separator : kSeparators) {
    Header header{separator};
    for (const std::string& cell : split_row(line, separator).cells) header.headings.emplace_back(cell);
    if (header.headings.size() > 1 && (header.is_long() || header.is_export() || header.is_wide()))
      return header;
  }
  return std::nullopt;
}

/// Reads the rows below one header. Other lines are the program's own output.
class TableReader {
 public:
  TableReader(Printout& printout, Header header)
      : printout_(printout), header_(std::move(header)), first_launch_(printout.launches.size()) {
    for (const char* key :
         {"id", "process id", "kernel name", "function name", "grid size", "block size", "device"}) {
      if (header_.column(key) != kNoColumn) identity_.push_back(header_.column(key));
    }
  }

  void read(size_t index) {
    const CsvRow row = split_row(printout_.lines()[index], header_.separator);
    if (!is_long_ && !has_units_ && row.cells.size() > 1 && row.at(name_).empty() && row.at(id_).empty()) {
      return read_units(row);
    }
    if (!is_of_table(row)) return;
    const size_t needed = is_long_ ? value_ + 1 : header_.headings.size();
    if (row.cells.size() < needed && (row.ends_in_quotes || printout_.is_unfinished(index))) {
      printout_.fail(index, kCutShort);
    }
    for (size_t column = header_.headings.size(); column < row.cells.size(); ++column) {
      if (row.cells[column].empty()) continue;
      printout_.fail(
          index,
          fmt::format("this row has more cells than the header; a cell that contains '{}' must be quoted",
                      header_.separator));
    }
    is_long_ ? read_long(row, index) : read_wide(row, index);
  }

  /// Launches pair by their order, which sorting the rows in a spreadsheet must not change.
  void restore_order() {
    if (id_ == kNoColumn) return;
    std::ranges::sort(order_);
    std::vector<PrintedLaunch> sorted;
    sorted.reserve(order_.size());
    for (const auto& [id, launch] : order_) sorted.push_back(std::move(printout_.launches[launch]));
    std::ranges::move(sorted, printout_.launches.begin() + static_cast<ptrdiff_t>(first_launch_));
  }

 private:
  bool is_of_table(const CsvRow& row) const {
    const size_t numbered = id_ != kNoColumn ? id_ : process_;
    const std::string_view number = row.at(numbered);
    if (numbered != kNoColumn && (number.empty() || number[0] < '0' || number[0] > '9')) return false;
    return name_ == kNoColumn ? row.cells.size() > 1 : !row.at(name_).empty();
  }

  void read_units(const CsvRow& row) {
    for (size_t column = 0; column < header_.headings.size(); ++column) {
      if (row.at(column).empty()) continue;
      header_.headings[column].unit = row.at(column);
      has_units_ = true;
    }
  }

  size_t add_launch(const CsvRow& row) {
    PrintedLaunch launch;
    for (size_t column = 0; column < header_.headings.size(); ++column) {
      if (const Member member = member_for(header_.headings[column])) launch.*member = row.at(column);
    }
    const size_t added = printout_.add_launch(std::move(launch));
    order_.emplace_back(parse_unsigned(row.at(id_)).value_or(UINT64_MAX), added);
    has_units_ = true;
    return added;
  }

  void read_long(const CsvRow& row, size_t index) {
    std::string identity;
    for (const size_t column : identity_) identity.append(row.at(column)).push_back('\n');
    const auto [known, is_new] = launches_.try_emplace(identity);
    if (is_new) known->second = add_launch(row);
    if (row.at(metric_).empty()) return;  // a rule's advice
    printout_.add_value(
        known->second, {std::string(row.at(metric_)), std::string(row.at(unit_)), std::string(row.at(value_)),
                        index, std::string(row.at(minimum_)), std::string(row.at(maximum_))});
  }

  void read_wide(const CsvRow& row, size_t index) {
    const size_t launch = add_launch(row);
    for (size_t column = 0; column < header_.headings.size(); ++column) {
      const Heading& heading = header_.headings[column];
      if (is_metric_name(heading.name) && !member_for(heading) && column != process_)
        printout_.add_value(launch, {heading.name, heading.unit, std::string(row.at(column)), index});
    }
  }

  Printout& printout_;
  Header header_;
  size_t first_launch_;
  bool is_long_ = header_.is_long();
  bool has_units_ = false;
  size_t id_ = header_.column("id");
  size_t process_ = header_.column("process id");
  size_t name_ = header_.name_column();
  size_t metric_ = header_.column("metric name");
  size_t unit_ = header_.column("metric unit");
  size_t value_ = header_.value_column();
  size_t minimum_ = header_.column("minimum");
  size_t maximum_ = header_.column("maximum");
  std::vector<size_t> identity_;
  std::map<std::string, size_t> launches_;
  std::vector<std::pair<uint64_t, size_t>> order_;
};

/// `names` is the row that names the kernels, one per column.
void read_export(Printout& printout, const Header& names) {
  std::vector<size_t> columns;
  for (size_t column = 1; column < names.headings.size(); ++column) {
    if (names.headings[column].name.empty()) continue;
    columns.push_back(column);
    printout.add_launch();
  }
  for (size_t index = 0; index < printout.lines().size(); ++index) {
    const CsvRow row = split_row(printout.lines()[index], names.separator);
    const Heading heading(row.at(0));
    const Member member = member_for(heading);
    if (!member && !is_metric_name(heading.name)) continue;
    if (row.ends_in_quotes && printout.is_unfinished(index)) printout.fail(index, kCutShort);
    for (size_t launch = 0; launch < columns.size(); ++launch) {
      std::string text(row.at(columns[launch]));
      if (member) {
        printout.launches[launch].*member = std::move(text);
      } else {
        printout.add_value(launch, {heading.name, heading.unit, std::move(text), index});
      }
    }
  }
}

}  // namespace

void read_csv(Printout& printout) {
  std::optional<TableReader> table;
  for (size_t index = 0; index < printout.lines().size(); ++index) {
    std::optional<Header> header = header_in(printout.lines()[index]);
    if (header && header->is_export()) {
      if (!table) return read_export(printout, *header);
    } else if (header) {  // several runs may have been appended to one file
      if (table) table->restore_order();
      table.emplace(printout, std::move(*header));
    } else if (table) {
      table->read(index);
    }
  }
  if (table) table->restore_order();
}

}  // namespace warpglass::ncu
