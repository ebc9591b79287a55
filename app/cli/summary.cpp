#include "app/cli/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/layout.h"
#include "app/cli/lock_summary.h"
#include "app/cli/measurement_summary.h"
#include "app/cli/what_if_summary.h"
#include "core/base/text.h"
#include "core/report/derived.h"
#include "core/report/document/glossary.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

using namespace report;

constexpr size_t kMaxFindings = 5;
constexpr size_t kMaxRows = 8;
constexpr size_t kMaxOutputLines = 40;
constexpr size_t kNameWidth = 28;

std::string shown(const std::optional<double>& value, std::string (*format)(double)) {
  return value ? format(*value) : "-";
}

std::string unless_zero(const std::optional<double>& value, std::string (*format)(double)) {
  return value.value_or(0) > 0 ? format(*value) : "-";
}

/// "32 (4)": the mean a request, and the ideal.
std::string against_ideal(const Counters& counters, const char* actual, const char* ideal,
                          std::optional<double> requests) {
  const auto total = value_of(counters, actual);
  const auto best = value_of(counters, ideal);
  if (requests.value_or(0) <= 0 || !total || !best) return "-";
  return fmt::format("{:.3g} ({:.3g})", *total / *requests, *best / *requests);
}

std::string load_hit_rate(const Counters& counters) {
  const auto share = ratio_of(counters, counter::kLoadHits, counter::kLoadSectors);
  return share ? readable_percent(100 * *share) : "-";
}

std::string failure_of(const Kernel& kernel) {
  if (kernel.status == report::Status::completed) return "";
  return fmt::format("\n{}\n{}{}", readable_name(kernel.status),
                     kernel.fault ? wrapped("  ", kernel.fault->message, 2) : hang_summary(kernel),
                     kernel.measurement ? "" : "  The figures below cover the run up to that point.\n");
}

std::string findings_of(const Kernel& kernel) {
  if (!kernel.findings) return "";
  if (kernel.findings->empty()) return kernel.status == report::Status::completed ? "\nNo findings.\n" : "";
  std::string text = "\nFindings\n";
  const size_t count = std::min(kernel.findings->size(), kMaxFindings);
  for (size_t i = 0; i < count; ++i) {
    const Finding& finding = (*kernel.findings)[i];
    text += fmt::format("  {}. {}", i + 1, readable_name(finding.rule));
    if (finding.line != 0) text += " at " + readable_location(finding.file, finding.line);
    if (finding.wasted_bytes != 0)
      text += ", wasting " + readable_bytes(static_cast<double>(finding.wasted_bytes));
    text.append("\n").append(wrapped("     ", finding.message, 5));
    if (!finding.advice.empty()) text += wrapped("     ", finding.advice, 5);
    if (finding.what_if) text += wrapped("     ", offer_of(finding), 5);
  }
  return text + left_out(kernel.findings->size() - count, "finding");
}

std::string list_of(std::string_view title, const std::vector<std::string>& items) {
  std::string text = items.empty() ? "" : fmt::format("\n{}\n", title);
  for (const std::string& item : items) text += wrapped("  - ", item, 4);
  return text;
}

std::string occupancy_of(const Kernel& kernel) {
  if (!kernel.occupancy) return "";
  const Occupancy& occupancy = *kernel.occupancy;
  const std::string& origin = occupancy.registers_origin;
  return fmt::format(
      "\nOccupancy\n  {} ({}) an SM, limited by {}\n  {} a thread ({}), {} of shared memory a block\n",
      counted(occupancy.blocks_per_sm, "block"), counted(occupancy.warps_per_sm, "warp"),
      occupancy.limited_by, counted(occupancy.registers, "register"),
      origin == "assumed" ? origin : (origin == "launch" ? "as given" : "from " + origin),
      readable_bytes(static_cast<double>(occupancy.shared_bytes)));
}

std::string causes_of(const MissCauses& misses) {
  const double total = total_of(misses, kMissCauses);
  std::vector<std::string> parts;
  for (const auto& cause : kMissCauses) {
    const double share = total > 0 ? static_cast<double>(misses.*cause.count) / total : 0;
    if (share >= 0.005) parts.push_back(fmt::format("{:.0f}% {}", 100 * share, cause.key));
  }
  return joined(parts);
}

std::string sampling_errors_of(const Kernel& kernel) {
  if (!kernel.sampling || kernel.sampling->errors.empty()) return "";
  const auto error = [&](const char* name) { return value_of(kernel.sampling->errors, name).value_or(0); };
  return wrapped(
      "  ",
      fmt::format(
          "sampled: hit rates ±{:.1f} points in L1 and ±{:.1f} in L2, DRAM reads ±{}; --exact models all",
          error(counter::kL1HitRate), error(counter::kL2HitRate), readable_bytes(error(counter::kDramRead))),
      2);
}

std::string traffic_of(const Kernel& kernel) {
  const Counters& counters = kernel.counters;
  if (counters.empty()) return "";
  Table levels("<>>><");
  levels.add({"", "read", "written", "hit rate", kernel.misses ? "misses" : ""});
  const auto add_level = [&](const char* name, const Flow& flow, const std::string& rate,
                             const std::string& misses) {
    levels.add({name, shown(flow.read_bytes, readable_bytes), shown(flow.written_bytes, readable_bytes), rate,
                misses});
  };
  add_level("L1", flow_at_l1(counters), shown(value_of(counters, counter::kL1HitRate), readable_percent),
            kernel.misses ? causes_of(kernel.misses->l1) : "");
  add_level("L2", flow_at_l2(counters), shown(value_of(counters, counter::kL2HitRate), readable_percent),
            kernel.misses ? causes_of(kernel.misses->l2) : "");
  add_level("DRAM", flow_at_dram(counters), "", "");

  std::vector<std::string> facts;
  if (kernel.footprint_bytes)
    facts.push_back("footprint " + readable_bytes(static_cast<double>(*kernel.footprint_bytes)));
  if (kernel.coalescing)
    facts.push_back(fmt::format("loads {} coalesced", readable_percent(kernel.coalescing->degree_pct)));
  if (const auto lanes = value_of(counters, counter::kActiveLanes)) {
    facts.push_back(fmt::format("{:.3g} of 32 lanes active", *lanes));
  }
  return fmt::format("\nTraffic\n{}{}{}", levels.text(), facts.empty() ? "" : wrapped("  ", joined(facts), 2),
                     sampling_errors_of(kernel));
}

/// The costliest few that have any request.
template <typename Row>
std::vector<const Row*> costliest(const std::vector<Row>& rows, uint64_t& others) {
  std::vector<const Row*> chosen;
  for (const Row& row : rows) {
    if (cost_bytes(row.counters) > 0) chosen.push_back(&row);
  }
  std::ranges::stable_sort(chosen, std::greater(), [](const Row* row) { return cost_bytes(row->counters); });
  others = chosen.size() - std::min(chosen.size(), kMaxRows);
  chosen.resize(chosen.size() - others);
  return chosen;
}

std::string lines_of(const Kernel& kernel) {
  uint64_t others = 0;
  const std::vector<const Line*> lines = costliest(kernel.lines, others);
  if (lines.empty()) return "";
  const bool uses_shared = shared_requests(kernel.counters).value_or(0) > 0;
  Table table("<>>>><");
  table.add({"", "requests", "sectors", uses_shared ? "wavefronts" : "", "L1 load hits", ""});
  bool any_marked = false;
  for (const Line* line : lines) {
    const Counters& counters = line->counters;
    const auto local = sum_of(counters, {counter::kLocalLoadRequests, counter::kLocalStoreRequests});
    const double requests =
        global_requests(counters).value_or(0) + shared_requests(counters).value_or(0) + local.value_or(0);
    const std::string file = line->file.substr(line->file.find_last_of("/\\") + 1);
    table.add({fmt::format("{}:{}{}", clipped(file, kNameWidth), line->line, line->data_dependent ? "*" : ""),
               readable_count(requests),
               against_ideal(counters, counter::kGlobalSectors, counter::kIdealGlobalSectors,
                             global_requests(counters)),
               uses_shared ? against_ideal(counters, counter::kWavefronts, counter::kIdealWavefronts,
                                           shared_requests(counters))
                           : "",
               load_hit_rate(counters), std::string(source_text(*line))});
    any_marked |= line->data_dependent;
  }
  return fmt::format("\nCostliest lines, with the mean a request (and the ideal)\n{}{}{}", table.text(),
                     left_out(others, "line"),
                     any_marked ? "  * Its addresses or branches depend on the data.\n" : "");
}

std::string buffers_of(const Kernel& kernel) {
  uint64_t others = 0;
  const std::vector<const Buffer*> buffers = costliest(kernel.buffers, others);
  if (buffers.empty()) return "";
  Table table("<>>>>>>");
  table.add({"", "size", "touched", "loaded", "stored", "L1 load hits", "from DRAM"});
  for (const Buffer* buffer : buffers) {
    const Flow flow = flow_at_l1(buffer->counters);
    table.add({clipped(buffer->name, kNameWidth),
               (buffer->is_auto ? "auto, " : "") + readable_bytes(static_cast<double>(buffer->bytes)),
               readable_bytes(static_cast<double>(buffer->footprint_bytes)),
               unless_zero(flow.read_bytes, readable_bytes), unless_zero(flow.written_bytes, readable_bytes),
               load_hit_rate(buffer->counters),
               unless_zero(flow_at_dram(buffer->counters).read_bytes, readable_bytes)});
  }
  return fmt::format("\nBuffers\n{}{}", table.text(), left_out(others, "buffer"));
}

std::string output_of(const Kernel& kernel) {
  if (kernel.output.empty()) return "";
  std::string text = "\nKernel output\n";
  std::string_view rest = kernel.output;
  size_t count = 0;
  for (; !rest.empty(); ++count) {
    const std::string_view line = take_line(rest);
    if (count < kMaxOutputLines) text += fmt::format("  {}\n", line);
  }
  return text + left_out(count - std::min(count, kMaxOutputLines), "line");
}

}  // namespace

std::string summary_of(const Report& report) {
  std::string text;
  for (const Kernel& kernel : report.kernels) {
    const bool is_first = text.empty();
    if (!is_first) text += fmt::format("\n{:─<{}}\n", "", kPageWidth);
    for (const std::string& part :
         {wrapped("", kernel.name, 2), wrapped("", context_of(report, kernel), 2), what_ifs_summary(kernel),
          failure_of(kernel), findings_of(kernel), list_of("Warnings", kernel.warnings),
          is_first ? list_of("Notes", report.notes) : "", measurement_summary(kernel),
          contention_summary(kernel), occupancy_of(kernel), traffic_of(kernel), lines_of(kernel),
          divergence_summary(kernel), buffers_of(kernel), output_of(kernel)}) {
      text += part;
    }
  }
  return text;
}

}  // namespace warpglass::cli
