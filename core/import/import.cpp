#include "core/import/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/child_process.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/work_folder.h"
#include "core/compile/tools.h"
#include "core/import/diagnostics.h"
#include "core/import/interpret.h"
#include "core/import/source_page.h"
#include "core/report/json.h"

namespace warpglass::ncu {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxFileBytes = uint64_t{256} << 20;
constexpr std::chrono::minutes kNcuTimeLimit{10};
constexpr size_t kSniffedBytes = 256;
constexpr size_t kMaxLaunchesWithLines = 100;  ///< The source page lists every instruction of every launch.

/// Text that was pasted from a web page or a chat has no-break spaces in place of ordinary spaces.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = text.find(kNoBreakSpace); at != std::string_view::npos; at = text.find(kNoBreakSpace)) {
    plain.append(text.substr(0, at)).push_back(' ');
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain.append(text);
}

bool is_ncu_report(const fs::path& path) {
  const std::string start = first_bytes(path, kSniffedBytes);
  return start.starts_with(std::string_view("NVR\0", 4)) ||
         (!start.empty() && lower_case(path.extension().string()).starts_with(".ncu-rep"));
}

std::string printed_by_ncu(const fs::path& path, const std::vector<std::string>& page,
                           const std::stop_token& stop) {
  const std::optional<fs::path> program = compile::find_tool("ncu");
  if (!program) {
    throw MissingToolError(
        fmt::format("reading {} needs Nsight Compute's ncu on the PATH; it needs no GPU, and comes with the "
                    "CUDA Toolkit. Alternatively, on a machine that has ncu, run `ncu --import FILE --csv "
                    "--page raw --print-units base > FILE.csv`",
                    path.string()));
  }
  const WorkFolder folder;
  const fs::path printed = folder.path() / "page.csv";
  std::vector<std::string> words{"--import", fs::absolute(path).string(), "--csv"};
  words.insert(words.end(), page.begin(), page.end());
  words.insert(words.end(), {"--print-units", "base", "--log-file", printed.filename().string()});
  const ProcessResult outcome = run_program(*program, words, folder.path(), kNcuTimeLimit, stop);
  if (outcome.timed_out) {
    throw InputError(
        fmt::format("ncu took over {} minutes to read {}", kNcuTimeLimit.count(), path.string()));
  }
  std::string text = fs::exists(printed) ? read_file(printed, kMaxFileBytes) : "";
  if (outcome.succeeded) return text;
  constexpr size_t kMaxQuotedBytes = 1000;
  throw InputError(fmt::format("{} cannot read {}, which may be damaged or from a later version:\n{}",
                               program->string(), path.string(),
                               (outcome.output + text).substr(0, kMaxQuotedBytes)));
}

report::Report import_ncu_report(const fs::path& path, std::optional<Decimal> decimal,
                                 const std::stop_token& stop) {
  report::Report report =
      import_text(printed_by_ncu(path, {"--page", "raw"}, stop), path.string(), decimal, stop);
  try {
    report.flushed_caches = cache_control_in(printed_by_ncu(path, {"--page", "session"}, stop));
    if (report.kernels.size() <= kMaxLaunchesWithLines)
      add_source_lines(printed_by_ncu(path, {"--page", "source", "--print-source", "cuda,sass"}, stop),
                       report, stop);
  } catch (const InputError&) {
    report.notes.emplace_back(
        "ncu could not print the report's source page, so there are no counts by line.");
  }
  return report;
}

}  // namespace

std::optional<Decimal> parse_decimal(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (lower_case(text) == "point") return Decimal::point;
  if (lower_case(text) == "comma") return Decimal::comma;
  throw InputError(fmt::format("--decimal takes point or comma, not '{}'", text));
}

report::Report import_text(std::string_view text, const std::string& file, std::optional<Decimal> decimal,
                           const std::stop_token& stop) {
  if (text.starts_with("PK\x03\x04")) throw InputError(fmt::format("{} is a workbook; save it as CSV", file));
  const std::string plain = with_plain_spaces(text);
  const size_t source_page = source_page_start(plain);
  Printout printout(std::string_view(plain).substr(0, source_page), file, stop);
  read_csv(printout);
  if (printout.launches.empty()) read_console(printout);
  report::Report report = interpret(printout, decimal, stop);
  if (report.kernels.empty())
    throw InputError(fmt::format(
        "{} holds no counters: {}", file,
        source_page == 0 ? why_no_counters(Printout(plain, file, stop)) : why_no_counters(printout)));
  for (const std::string& diagnostic : ncu_diagnostics(printout))
    report.notes.push_back(fmt::format("ncu reported: {}", diagnostic));
  report.flushed_caches = cache_control_in(plain);
  add_source_lines(std::string_view(plain).substr(source_page), report, stop);
  return report;
}

report::Report import_file(const fs::path& path, std::optional<Decimal> decimal,
                           const std::stop_token& stop) {
  if (is_ncu_report(path)) return import_ncu_report(path, decimal, stop);
  return import_text(read_text_file(path, kMaxFileBytes), path.string(), decimal, stop);
}

report::Report read_report_or_profile(const fs::path& path, std::optional<Decimal> decimal,
                                      const std::stop_token& stop) {
  const std::string start = first_bytes(path, kSniffedBytes);
  const auto first_visible = std::ranges::find_if(start, [](char c) { return c > ' ' && c <= '~'; });
  const bool is_json =
      lower_case(path.extension().string()) == ".json" ||
      (first_visible != start.end() && *first_visible == '{' && !has_profile_extension(path));
  if (!is_json) return import_file(path, decimal, stop);
  report::Report report = report::read_report(path);
  if (report.kernels.empty()) throw InputError(fmt::format("{} holds no kernel", path.string()));
  return report;
}

bool has_profile_extension(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".csv" || extension == ".tsv" || extension == ".txt" || extension == ".log" ||
         extension.starts_with(".ncu-rep");
}

}  // namespace warpglass::ncu
