#include "app/cli/program_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/cli/layout.h"
#include "app/cli/summary.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

constexpr size_t kMaxLaunchesInFull = 3;
constexpr size_t kMaxKernelRows = 40;
constexpr size_t kKernelNameWidth = 26;

/// A long name loses its namespaces first, since those are what a library's kernels have in common.
std::string name_for_table(std::string_view name) {
  const size_t colons = name.rfind("::", name.find('<'));
  if (name.size() > kKernelNameWidth && colons != std::string_view::npos) name.remove_prefix(colons + 2);
  return clipped(name, kKernelNameWidth);
}

/// The costliest launch of each of the costliest kernels, and last of all one that did not complete.
std::vector<const report::Kernel*> launches_to_show(const report::Report& report) {
  std::vector<const report::Kernel*> launches;
  launches.reserve(report.kernels.size());
  for (const report::Kernel& launch : report.kernels) launches.push_back(&launch);
  std::ranges::stable_sort(launches, std::greater(), [](const report::Kernel* launch) {
    return std::pair(launch->status != report::Status::completed, report::cost_bytes(launch->counters));
  });
  std::vector<const report::Kernel*> shown;
  for (const report::Kernel* launch : launches) {
    if (shown.size() < kMaxLaunchesInFull &&
        std::ranges::count(shown, launch->name, &report::Kernel::name) == 0)
      shown.push_back(launch);
  }
  std::ranges::sort(shown, {}, &report::Kernel::launch_number);
  return shown;
}

std::string kernel_table(const std::vector<report::LaunchSummary>& summaries) {
  using namespace report::counter;
  const auto cell = [](std::optional<double> value, std::string (*readable)(double)) {
    return value ? readable(*value) : "";
  };
  Table table("<>>>>>>>");
  table.add({"Kernel", "Launches", "Analysed", "Requested", "Excess", "L1 hits", "L2 hits", "DRAM"});
  for (const report::LaunchSummary& summary : summaries) {
    if (table.rows() > kMaxKernelRows) break;
    const report::Counters& counters = summary.counters;
    const auto bytes = [&](double count) { return counters.empty() ? "" : report::readable_bytes(count); };
    table.add({name_for_table(summary.name), report::with_commas(summary.launches),
               report::with_commas(summary.analysed), bytes(report::cost_bytes(counters)),
               bytes(report::excess_bytes(counters)),
               cell(report::value_of(counters, kL1HitRate), report::readable_percent),
               cell(report::value_of(counters, kL2HitRate), report::readable_percent),
               cell(report::sum_of(counters, {kDramRead, kDramWritten}), report::readable_bytes)});
  }
  return summaries.empty() ? "" : table.text() + left_out(summaries.size() + 1 - table.rows(), "kernel");
}

}  // namespace

std::string ending_of(const report::Program& program) {
  if (program.interrupted) return "the program was interrupted";
  if (program.signal)
    return fmt::format("the program was ended by a signal: {} (status {})", *program.signal,
                       *program.exit_status);
  if (program.exit_status) return fmt::format("the program exited with status {}", *program.exit_status);
  return "the program ended without calling exit, as in a crash";
}

std::string program_summary(const report::Report& report) {
  const auto heading = [](const std::string& title) {
    return fmt::format("\n{:─<{}}\n", fmt::format("── {} ", title), kPageWidth);
  };
  std::string text;
  for (const report::Kernel* launch : launches_to_show(report)) {
    report::Report alone{
        .origin = report.origin, .device = report.device, .seed = report.seed, .kernels = {*launch}};
    alone.kernels[0].output.clear();  // the program has printed it
    text += heading(fmt::format("Launch {}", *launch->launch_number)) + summary_of(alone);
  }
  const report::Program& program = *report.program;
  text += heading("Program");
  text += wrapped("",
                  fmt::format("{} of {} launches were analysed on a model of the {}, and {}.",
                              report::with_commas(program.analysed), report::with_commas(program.launches),
                              report.device.title, ending_of(program)),
                  2);
  text += kernel_table(*report.summaries);
  for (const std::string& refusal : program.unsupported) text += wrapped("Refused: ", refusal, 2);
  for (const std::string& note : report.notes) text += wrapped("Note: ", note, 2);
  return text;
}

}  // namespace warpglass::cli
