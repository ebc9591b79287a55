#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/fail_if.h"
#include "app/cli/model_flags.h"
#include "app/cli/watcher.h"
#include "core/base/output_guard.h"
#include "core/launch/npy.h"
#include "core/predict/listing.h"
#include "core/predict/predict.h"
#include "core/predict/whatif/spec.h"
#include "core/report/compare/speedup.h"
#include "core/report/document/terminal.h"

namespace warpglass::cli {
namespace {

struct PredictFlags {
  LaunchFlags launch;
  ModelFlags model;
  OutputFlags output;
  std::vector<std::string> dumps;
  std::vector<std::string> fail_ifs;
};

/// Predicts the launches without their what-ifs, and words the speed-up. Empty if a side has no duration.
std::string what_if_speedup(const Job& job, PredictOptions options, const report::Report& changed,
                            Watcher& watcher) {
  const std::optional<report::Reading> after = report::total_duration(changed);
  if (!after) return {};
  options.what_ifs.clear();
  options.kept_buffers.clear();
  const Prediction original = predict(job, options, watcher.progress(), watcher.stop_token());
  const std::optional<report::Reading> before = report::total_duration(original.report);
  if (!before) return {};
  const std::string sentence = report::Speedup{*before, *after}.sentence({"the original", "The what-if"});
  return document::terminal_text({document::Title{sentence}, document::Heading{}});
}

ExitStatus predict_command(const PredictFlags& flags, const Console& console) {
  PredictOptions options = options_from(flags.model);
  const std::vector<Condition> conditions(flags.fail_ifs.begin(), flags.fail_ifs.end());
  std::vector<Dump> dumps(flags.dumps.size());
  std::ranges::transform(flags.dumps, dumps.begin(), parse_dump);
  check_output(flags.output.path, {flags.launch.file});
  whatif::parse_specs(options.what_ifs);  // report a typo before waiting for nvcc
  const launch::LaunchFile file = launches_from(flags.launch);

  Prediction prediction;
  std::string speedup;
  {
    Watcher watcher(console);
    const Job job = prepare_job(file, watcher.stop_token());
    check_outputs();
    for (const Dump& dump : dumps) options.kept_buffers.push_back(dump.buffer);
    prediction = predict(job, options, watcher.progress(), watcher.stop_token());
    prediction.report.listing = listing_of(job);
    // A stored report is for `compare`, so it is not worth a second prediction.
    if (!options.what_ifs.empty() && !flags.output.needs_json())
      speedup = what_if_speedup(job, options, prediction.report, watcher);
  }

  for (const Dump& dump : dumps) {
    const auto kept = prediction.kept_buffers.find(dump.buffer);
    if (kept == prediction.kept_buffers.end()) {
      console.complain(fmt::format("{} was not written, since a launch did not complete", dump.path));
    } else {
      launch::write_npy(dump.path, prediction.kept_types.at(dump.buffer), kept->second);
    }
  }
  report::Report& report = prediction.report;
  deliver_report(flags.output, report, speedup + summary_text(report), console);
  return judge(report, conditions, console);
}

}  // namespace

Action declare_predict(CLI::App& command) {
  const auto flags = std::make_shared<PredictFlags>();
  Options options(command);
  options.launch(flags->launch);
  declare_model_flags(options, flags->model);
  options.report_output(flags->output);
  options.many("--dump", "BUFFER=PATH.npy", flags->dumps,
               "Compute every value, and save the buffer's final contents");
  options.many("--fail-if", "TEST", flags->fail_ifs,
               "Exit with 1 if a test such as \"time>500us\" or \"findings>0\" holds");
  return [flags](const Console& console) { return predict_command(*flags, console); };
}

}  // namespace warpglass::cli
