#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/fail_if.h"
#include "app/cli/target_flags.h"
#include "app/cli/watcher.h"
#include "core/base/errors.h"
#include "core/base/output_guard.h"
#include "core/measure/server/serve.h"

namespace warpglass::cli {
namespace {

struct MeasureFlags {
  LaunchFlags launch;
  TargetFlags target;
  OutputFlags output;
  std::string repeats;
  std::string time_limit;
  bool trace = false;
  bool no_counters = false;
  std::string trace_mib;
  std::string spans;
  std::vector<std::string> fail_ifs;
};

measure::Options measure_options(const MeasureFlags& flags) {
  measure::Options options{
      .target = flags.target.target(), .counters = !flags.no_counters, .trace = flags.trace};
  if (!flags.trace && (flags.no_counters || !flags.trace_mib.empty() || !flags.spans.empty()))
    throw InputError("--no-counters, --trace-mib and --spans need --trace");
  if (!flags.repeats.empty()) options.repeats = parse_bounded(flags.repeats, 1, 1000, "--repeats");
  if (!flags.time_limit.empty())
    options.time_limit = std::chrono::seconds(parse_bounded(flags.time_limit, 1, 86'400, "--time-limit"));
  if (!flags.trace_mib.empty())
    options.trace_bytes = parse_bounded(flags.trace_mib, 1, 1 << 20, "--trace-mib") << 20;
  if (!flags.spans.empty()) options.max_lock_spans = parse_bounded(flags.spans, 0, 1'000'000, "--spans");
  return options;
}

ExitStatus measure_command(const MeasureFlags& flags, const Console& console) {
  const measure::Options options = measure_options(flags);
  const std::vector<Condition> conditions(flags.fail_ifs.begin(), flags.fail_ifs.end());
  if (!flags.trace && std::ranges::any_of(conditions, &Condition::needs_addresses))
    throw InputError("--fail-if: a test of findings, footprint or coalescing needs --trace");
  check_output(flags.output.path, {flags.launch.file});
  const launch::LaunchFile file = launches_from(flags.launch);
  report::Report report;
  {
    Watcher watcher(console);
    const Job job = prepare_job(file, watcher.stop_token());
    check_outputs();
    report = measure::measure(job, options, watcher.progress(), watcher.stop_token());
  }
  deliver_report(flags.output, report, summary_text(report), console);
  const ExitStatus status = judge(report, conditions, console);
  const auto lacks_trace = [](const report::Kernel& kernel) { return !kernel.measurement->trace; };
  if (status != done || !flags.trace || std::ranges::none_of(report.kernels, lacks_trace)) return status;
  console.complain("tracing failed; the report's warnings say why");
  return missing_tool;
}

}  // namespace

Action declare_measure(CLI::App& command) {
  const auto flags = std::make_shared<MeasureFlags>();
  const measure::Options defaults;
  Options options(command);
  options.launch(flags->launch);
  options.group("Measurement");
  flags->target.declare(options);
  options.one("--repeats", "N", flags->repeats,
              fmt::format("Collect the counters N times; {} by default", defaults.repeats));
  options.one("--time-limit", "SECONDS", flags->time_limit,
              fmt::format("Time limit for one run of a kernel; {} by default", defaults.time_limit.count()));
  options.flag("--trace", flags->trace, "Also log each access, for reuse, sets, sharing and locks");
  options.one("--trace-mib", "N", flags->trace_mib,
              fmt::format("Trace buffer size per launch, in MiB; {} by default", defaults.trace_bytes >> 20));
  options.flag("--no-counters", flags->no_counters,
               "Only trace; needs neither CUPTI nor profiling permission");
  options.one("--spans", "N", flags->spans,
              fmt::format("Keep at most N lock spans per launch; {} by default", defaults.max_lock_spans));
  options.report_output(flags->output);
  options.many("--fail-if", "TEST", flags->fail_ifs,
               "Exit with 1 if a test such as \"dram__bytes_read.sum>1e6\" holds");
  // The program starts itself with this flag on the GPU's machine. It needs no FILE and never returns.
  command.add_flag_callback("--serve", measure::serve)->group("");
  return [flags](const Console& console) { return measure_command(*flags, console); };
}

}  // namespace warpglass::cli
