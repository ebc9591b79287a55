// ncu's console text. Rows are read by their words and not by their columns, so text that was pasted
// through a mail or a forum still reads.
#include <algorithm>
#include <optional>

#include "core/base/text.h"
#include "core/import/printout.h"
#include "core/import/vocabulary.h"

namespace warpglass::ncu {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

/// What follows `lead`, up to the next comma and space.
std::string field_after(std::string_view line, std::string_view lead) {
  const size_t start = line.rfind(lead);
  if (start == kAbsent) return {};
  line.remove_prefix(start + lead.size());
  return std::string(line.substr(0, line.find(", ")));
}

/// "name(int) (4, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.6", or the form of an older version
/// or a summary.
std::optional<PrintedLaunch> launch_in(std::string_view line) {
  PrintedLaunch launch{.grid = field_after(line, ", Grid Size "),
                       .block = field_after(line, ", Block Size "),
                       .capability = field_after(line, ", CC "),
                       .invocations = field_after(line, ", Invocations ")};
  if (line.ends_with(" invocations") && line.find(", Device ") != kAbsent) {
    launch.invocations = split(field_after(line, ", "), ' ')[0];
  }
  const bool has_stream = line.find(", Context ") != kAbsent && line.find(", Stream ") != kAbsent;
  if (!has_stream && launch.invocations.empty()) return std::nullopt;

  std::string_view name =
      line.substr(0, std::min({line.find(", Context "), line.find(", Block Size "), line.find(", Device ")}));
  const size_t times = name.rfind(")x(");
  const size_t date = name.rfind(", 20");
  if (const size_t grid = name.rfind('(', times); times != kAbsent && grid != kAbsent) {
    launch.grid = name.substr(grid, times + 1 - grid);
    launch.block = name.substr(times + 2, name.find(')', times + 2) - times - 1);
    name = name.substr(0, grid);
  } else if (date != kAbsent && name.find_first_of(")>", date) == kAbsent) {
    name = name.substr(0, date);
  }
  if (name.starts_with("Kernel ")) name.remove_prefix(7);
  launch.name = trimmed(name);
  return launch;
}

std::vector<std::string> pieces_of(std::string_view text, std::string_view gap) {
  std::vector<std::string> pieces;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(pieces.back().size()))) {
    pieces.emplace_back(text.substr(0, text.find(gap)));
  }
  return pieces;
}

/// "NAME [UNIT] VALUE", with three values in a summary. The name may be a label, or "Label (name)".
std::optional<PrintedValue> value_in(std::string_view line, bool is_summary) {
  std::string_view name = line.substr(0, line.find(' '));
  const size_t open = line.rfind('(', line.find("__"));
  const size_t close = line.find(") ", open);
  size_t end = name.size();
  if (close != kAbsent && is_metric_name(line.substr(open + 1, close - open - 1))) {
    name = line.substr(open + 1, close - open - 1);
    end = close + 1;
  } else if (!is_metric_name(name)) {
    name = label_starting(line);
    end = name.size();
  }
  if (name.empty()) return std::nullopt;

  PrintedValue value{.name = std::string(name)};
  std::string_view rest = trimmed(line.substr(end));
  if (name == kDeviceName) {
    value.text = rest;
    return value;
  }
  const auto starts_value = [&] { return rest.find_first_of("0123456789-") == 0 || rest == "n/a"; };
  if (!starts_value()) {
    value.unit = rest.substr(0, rest.find(' '));
    rest = trimmed(rest.substr(value.unit.size()));
  }
  if (!starts_value()) return std::nullopt;
  value.text = rest;
  for (const char* gap : {"  ", " "}) {
    const std::vector<std::string> three = is_summary ? pieces_of(rest, gap) : std::vector<std::string>();
    if (three.size() == 3) return PrintedValue{value.name, value.unit, three[2], 0, three[0], three[1]};
  }
  return value;
}

}  // namespace

void read_console(Printout& printout) {
  bool is_summary = false;
  bool is_in_table = false;
  for (size_t index = 0; index < printout.lines().size(); ++index) {
    std::string line(trimmed(printout.lines()[index]));
    std::ranges::replace(line, '\t', ' ');
    if (std::optional<PrintedLaunch> launch = launch_in(line)) {
      is_summary = !launch->invocations.empty();
      is_in_table = true;
      printout.add_launch(std::move(*launch));
    } else if (line.starts_with("==PROF==")) {
      is_in_table = false;  // what follows is another run's own output
    } else if (line.starts_with("Section: ") || line.starts_with("Metric Name")) {
      is_in_table = true;
      is_summary |= line.ends_with("Average");
    } else if (std::optional<PrintedValue> value = value_in(line, is_summary)) {
      if (!is_in_table && value->name.find("__") == kAbsent) continue;
      if (printout.launches.empty()) printout.add_launch();  // a table copied without the line above it
      value->line = index;
      printout.add_value(printout.launches.size() - 1, std::move(*value));
    }
  }
}

}  // namespace warpglass::ncu
