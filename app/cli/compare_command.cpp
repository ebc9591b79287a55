#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "app/cli/commands.h"
#include "app/cli/fail_if.h"
#include "app/cli/profile_flags.h"
#include "app/cli/watcher.h"
#include "core/base/output_guard.h"
#include "core/predict/as_measured.h"
#include "core/predict/predict.h"
#include "core/report/compare/speedup.h"
#include "core/report/document/summary.h"
#include "core/report/redaction.h"

namespace warpglass::cli {
namespace {

struct CompareFlags {
  std::string left;
  std::string right;
  std::string decimal;
  std::vector<std::string> pairs;
  std::vector<std::string> fail_ifs;
  LaunchFlags launch;  ///< For each side that is a launch file.
  OutputFlags output;
};

std::vector<report::LaunchPair> chosen_pairs(const CompareFlags& flags, const report::Report& left,
                                             const report::Report& right) {
  std::vector<report::LaunchPair> pairs;
  for (const std::string& text : flags.pairs) {
    const std::vector<std::string> numbers = split(text, '=');
    if (numbers.size() != 2)
      throw InputError(fmt::format("--pair takes two launches, such as 1=3, not '{}'", text));
    pairs.push_back({parse_bounded(numbers[0], 1, left.kernels.size(), "--pair: the left launch") - 1,
                     parse_bounded(numbers[1], 1, right.kernels.size(), "--pair: the right launch") - 1});
  }
  if (pairs.empty()) pairs = report::pair_launches(left, right);
  if (pairs.empty()) {
    throw InputError(fmt::format("nothing to compare. {} To pair them by number, give --pair 1=1.",
                                 report::why_unpaired(left, right)));
  }
  return pairs;
}

/// A test that cannot be made must not pass.
std::vector<std::string> breaches_of(const std::vector<Condition>& conditions, const report::Report& left,
                                     const report::Report& right,
                                     const std::vector<report::LaunchPair>& pairs) {
  std::vector<std::string> breaches;
  if (conditions.empty()) return breaches;
  for (const report::LaunchPair pair : pairs) {
    const report::Kernel& kernel = right.kernels[pair.right];
    if (kernel.status != report::Status::completed) {
      breaches.push_back(fmt::format("{} did not complete: {}", kernel.name, kernel.status));
      continue;
    }
    const std::optional<report::Speedup> speedup = report::speedup_of(left, right, {pair});
    if (!speedup)
      throw InputError(fmt::format("--fail-if: one of the reports has no duration for {}", kernel.name));
    if (speedup->is_model_error())
      throw InputError("--fail-if: a speed-up needs two predictions or two measurements, not one of each");
    for (const Condition& condition : conditions) {
      if (const auto breach = condition.breach_by(kernel.name, speedup->factor()))
        breaches.push_back(*breach);
    }
  }
  return breaches;
}

bool names_launch_file(const std::string& path) { return lower_case(path).ends_with(".toml"); }

report::Report predicted_side(const CompareFlags& flags, const std::string& path,
                              const std::optional<report::Conditions>& measured, const Console& console) {
  LaunchFlags launch = flags.launch;
  launch.file = path;
  Watcher watcher(console);
  const Job job = prepare_job_as_measured(launches_from(launch), measured, watcher.stop_token());
  check_outputs();
  return predict(job, {.measured = measured}, watcher.progress(), watcher.stop_token()).report;
}

/// A launch file is predicted under the conditions of the other side, which is therefore read first.
std::array<report::Report, 2> both_sides(const CompareFlags& flags, const Console& console) {
  const auto decimal = ncu::parse_decimal(flags.decimal);
  const std::array paths{flags.left, flags.right};
  if (std::ranges::none_of(paths, names_launch_file) &&
      !(flags.launch.device.empty() && flags.launch.settings.empty()))
    throw InputError("--device and --set apply only to a launch file (.toml)");
  std::array<report::Report, 2> sides;
  for (size_t side = 0; side < sides.size(); ++side) {
    if (names_launch_file(paths[side])) continue;
    const Console quiet{console.out, console.err};  // reading has no progress to draw
    const Watcher watcher(quiet);
    sides[side] = with_decimal_advice(
        [&] { return ncu::read_report_or_profile(paths[side], decimal, watcher.stop_token()); });
  }
  for (size_t side = 0; side < sides.size(); ++side) {
    if (names_launch_file(paths[side]))
      sides[side] = predicted_side(flags, paths[side], report::conditions_of(sides[1 - side]), console);
    report::remove_absolute_paths(sides[side]);  // its warnings are copied to the output
  }
  return sides;
}

/// Those of the predictions that were made here, which the user sees nowhere else.
std::string prediction_notes(const CompareFlags& flags, const std::array<report::Report, 2>& sides) {
  document::Document notes;
  for (size_t side = 0; side < sides.size(); ++side) {
    if (!names_launch_file(side == 0 ? flags.left : flags.right)) continue;
    for (const std::string& note : sides[side].notes)
      append(notes, notice(document::Accent::grey, "Note", note));
  }
  return document::terminal_text(notes);
}

ExitStatus compare_command(const CompareFlags& flags, const Console& console) {
  std::vector<Condition> conditions;
  conditions.reserve(flags.fail_ifs.size());
  for (const std::string& text : flags.fail_ifs) conditions.emplace_back(text, Condition::Subject::pair);
  check_output(flags.output.path, {flags.left, flags.right});
  const std::array<report::Report, 2> sides = both_sides(flags, console);
  const report::Report& left = sides[0];
  const report::Report& right = sides[1];
  const std::vector<report::LaunchPair> pairs = chosen_pairs(flags, left, right);
  const std::vector<std::string> breaches = breaches_of(conditions, left, right, pairs);
  std::vector<report::KernelComparison> kernels;
  kernels.reserve(pairs.size());
  for (const report::LaunchPair pair : pairs) kernels.push_back(report::compare_launches(left, right, pair));
  deliver(flags.output, flags.output.needs_json() ? report::to_json(left, right, kernels) : "",
          document::terminal_text(document::comparison_summary(left, right, kernels)) +
              prediction_notes(flags, sides),
          console);
  for (const std::string& breach : breaches) console.complain(breach);
  return breaches.empty() ? done : kernel_failed;
}

}  // namespace

Action declare_compare(CLI::App& command) {
  const auto flags = std::make_shared<CompareFlags>();
  command
      .add_option("LEFT", flags->left, "A report (.json), Nsight Compute's output, or a launch file (.toml)")
      ->type_name("")
      ->required();
  command.add_option("RIGHT", flags->right, "The same; differences are RIGHT minus LEFT")
      ->type_name("")
      ->required();
  Options options(command);
  options.many("--pair", "N=M", flags->pairs, "Compare these launches (from 1) instead of pairing by name");
  declare_decimal(options, flags->decimal);
  options.group("Device of a launch file");
  options.one("--device", "NAME", flags->launch.device,
              "A preset or a device file; by default the launch file's");
  options.many("--set", "KEY=VALUE", flags->launch.settings,
               "Change a device parameter; the clocks default to the measured ones");
  options.output(flags->output);
  options.many("--fail-if", "TEST", flags->fail_ifs, "Exit with 1 if a test such as \"speedup<0.95\" holds");
  return [flags](const Console& console) { return compare_command(*flags, console); };
}

}  // namespace warpglass::cli
