#include "core/import/source_page.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/import/csv_row.h"
#include "core/import/numeral.h"
#include "core/import/vocabulary.h"
#include "core/report/compare/pairing.h"
#include "core/report/derived.h"
#include "core/report/measured_stalls.h"

namespace warpglass::ncu {
namespace {

constexpr size_t kMaxImportedLines = 128;
constexpr std::string_view kFileTitle = "File Path";
constexpr std::string_view kStallTitle = "stall_";

using Titles = std::map<std::string_view, std::string_view>;

std::optional<std::string> counter_titled(std::string_view title) {
  using namespace report::counter;
  static const Titles counters = {{"Instructions Executed", kInstructions},
                                  {"L2 Theoretical Sectors Global", kGlobalSectors},
                                  {"L2 Theoretical Sectors Global Ideal", kIdealGlobalSectors},
                                  {"L1 Wavefronts Shared", kWavefronts},
                                  {"L1 Wavefronts Shared Ideal", kIdealWavefronts}};
  const auto found = counters.find(title);
  return found == counters.end() ? std::nullopt : std::optional<std::string>(found->second);
}

std::optional<std::string> reason_titled(std::string_view title) {
  static const Titles shortened = {{"dispatch", "dispatch_stall"}, {"imc", "imc_miss"},
                                   {"lg", "lg_throttle"},          {"long_sb", "long_scoreboard"},
                                   {"math", "math_pipe_throttle"}, {"mio", "mio_throttle"},
                                   {"no_inst", "no_instruction"},  {"short_sb", "short_scoreboard"},
                                   {"sleep", "sleeping"},          {"tex", "tex_throttle"}};
  if (!title.starts_with(kStallTitle) || title.ends_with(')')) return std::nullopt;  // "(Not Issued)"
  title.remove_prefix(kStallTitle.size());
  const auto found = shortened.find(title);
  return std::string(found == shortened.end() ? title : found->second);
}

/// The separator after the title, if this line names a source file.
std::optional<char> separator_in_file_row(std::string_view line) {
  const size_t quotes = line.starts_with('"') ? 1 : 0;
  const size_t end = kFileTitle.size() + 2 * quotes;
  if (!line.substr(quotes).starts_with(kFileTitle) || line.size() <= end) return std::nullopt;
  return std::string_view(",;\t|").find(line[end]) != std::string_view::npos ? std::optional(line[end])
                                                                             : std::nullopt;
}

/// Every cell that is read is a count, so a separator in it groups thousands.
std::optional<double> count_in(std::string_view cell) {
  const Numeral numeral(cell, 0);
  return numeral.value(numeral.proven_mark().value_or(numeral.mark_if_whole()));
}

uint64_t all_stalls_in(const std::optional<report::Stalls>& stalls) {
  uint64_t all = 0;
  if (!stalls) return all;
  for (const auto& [reason, count] : *stalls) all += count;
  return all;
}

/// The page has a table for each file of each launch. Until they are scaled, its lines' stalls are samples.
class SourcePageReader {
 public:
  void read(std::string_view text) {
    if (const auto separator = separator_in_file_row(text)) {
      separator_ = *separator;
      file_ = split_row(text, separator_).at(1);
      titles_.clear();
      return;
    }
    if (text.starts_with("\"\"") || text.starts_with(separator_)) return;  // an instruction of the line above
    CsvRow row = split_row(text, separator_);
    if (row.at(0) == "Function Name") {
      begin_table(kernel_name(row.at(1)));
    } else if (row.at(0) == "Line No") {
      titles_ = std::move(row.cells);
    } else if (!page.kernels.empty() && !titles_.empty() && row.cells.size() >= titles_.size()) {
      add_line(row);
    }
  }

  report::Report page;

 private:
  void begin_table(const std::string& name) {
    if (page.kernels.empty() || page.kernels.back().name != name || files_.contains(file_)) {
      page.kernels.emplace_back().name = name;
      files_.clear();
    }
    files_.insert(file_);
  }

  void add_line(const CsvRow& row) {
    const double number = count_in(row.at(0)).value_or(0);
    if (number < 1 || number > UINT32_MAX) return;
    report::Line line{.file = file_, .line = static_cast<uint32_t>(number), .text = std::string(row.at(1))};
    report::Stalls samples;
    // Quotes in the source can split its cell, so the columns are counted from the right.
    const size_t shift = row.cells.size() - titles_.size();
    for (size_t column = 0; column < titles_.size(); ++column) {
      const auto counter = counter_titled(titles_[column]);
      const auto reason = reason_titled(titles_[column]);
      const auto count = counter || reason ? count_in(row.at(column + shift)) : std::nullopt;
      if (count && counter) line.counters[*counter] = *count;
      if (count && reason) samples[*reason] = report::whole_cycles(*count);
    }
    if (!samples.empty()) line.stalls = std::move(samples);
    if (!line.counters.empty() || line.stalls) page.kernels.back().lines.push_back(std::move(line));
  }

  char separator_ = ',';
  std::string file_;
  std::set<std::string> files_;  ///< Of the latest launch.
  std::vector<std::string> titles_;
};

void give_lines(std::vector<report::Line> lines, report::Kernel& kernel) {
  double samples = 0;
  for (const report::Line& line : lines) samples += static_cast<double>(all_stalls_in(line.stalls));
  const double cycles = report::measured_warp_cycles(kernel.counters)
                            .value_or(static_cast<double>(all_stalls_in(kernel.stalls)));
  std::ranges::stable_sort(lines, std::greater{}, [](const report::Line& line) {
    return std::pair(all_stalls_in(line.stalls), report::cost_bytes(line.counters));
  });
  kernel.lines_cut = lines.size() - std::min(lines.size(), kMaxImportedLines);
  lines.resize(lines.size() - kernel.lines_cut);
  for (report::Line& line : lines) {
    if (samples == 0 || cycles <= 0) line.stalls.reset();
    if (!line.stalls) continue;
    for (auto& [reason, count] : *line.stalls)
      count = report::whole_cycles(static_cast<double>(count) * cycles / samples);
  }
  std::ranges::sort(lines, {}, [](const report::Line& line) { return std::tie(line.file, line.line); });
  kernel.lines = std::move(lines);
}

}  // namespace

size_t source_page_start(std::string_view text) {
  for (size_t at = text.find(kFileTitle); at != std::string_view::npos; at = text.find(kFileTitle, at + 1)) {
    const size_t start = at > 0 && text[at - 1] == '"' ? at - 1 : at;
    const bool starts_line = start == 0 || text[start - 1] == '\n' || text[start - 1] == '\r';
    if (starts_line && separator_in_file_row(text.substr(start))) return start;
  }
  return text.size();
}

void add_source_lines(std::string_view page, report::Report& report, const std::stop_token& stop) {
  SourcePageReader reader;
  for (page.remove_prefix(source_page_start(page)); !page.empty();) {
    if (stop.stop_requested()) throw Cancelled();
    reader.read(take_line(page));  // not at a lone CR, which a source file with CRLF leaves in its cells
  }
  bool has_samples = false;
  for (const report::LaunchPair pair : report::pair_launches(reader.page, report)) {
    report::Kernel& kernel = report.kernels[pair.right];
    give_lines(std::move(reader.page.kernels[pair.left].lines), kernel);
    has_samples |=
        std::ranges::any_of(kernel.lines, [](const report::Line& line) { return line.stalls.has_value(); });
  }
  if (has_samples) {
    report.notes.emplace_back(
        "Stalls by line are scaled from ncu's samples. It charges a wait to the line that needs the value, "
        "whereas a prediction charges it to the load.");
  }
}

}  // namespace warpglass::ncu
