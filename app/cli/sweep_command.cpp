#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/cli/commands.h"
#include "app/cli/fail_if.h"
#include "app/cli/model_flags.h"
#include "app/cli/watcher.h"
#include "core/base/errors.h"
#include "core/base/files.h"
#include "core/predict/sweep/fastest.h"
#include "core/predict/sweep/sweep.h"
#include "core/report/compare/speedup.h"
#include "core/report/derived.h"
#include "core/report/document/metrics.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

constexpr size_t kMaxSweepRows = 200;
constexpr size_t kMaxReasons = 10;

struct SweepFlags {
  LaunchFlags launch;
  ModelFlags model;
  OutputFlags output;
  bool csv = false;
  std::vector<std::string> axes;
  std::string shard;
  std::vector<std::string> parts;
  std::vector<std::string> fail_ifs;
};

std::string label_of(const sweep::Results& results, const sweep::Point& point) {
  std::vector<std::string> parts;
  parts.reserve(results.keys.size());
  for (size_t key = 0; key < results.keys.size(); ++key)
    parts.push_back(fmt::format("{}={}", results.keys[key], point.values[key]));
  return joined(parts, " ");
}

std::string sweep_summary(const sweep::Results& results) {
  namespace counter = report::counter;
  const bool has_several =
      std::ranges::any_of(results.points, [](const auto& one) { return one.kernels.size() > 1; });
  document::Table table(std::string(results.keys.size() + 2, '<') + ">>>>>>>",
                        {results.keys.begin(), results.keys.end()});
  table.titles.insert(
      table.titles.end(),
      {"Kernel", "Status", has_several ? "Point's\nspeed-up" : "Speed-\nup", "Time", "Global\nsectors",
       "Shared\nwavefronts", "L1 hit\nrate", "L2 hit\nrate", "DRAM\nread"});
  std::optional<report::Reading> first;
  size_t shown = 0;
  for (; shown < results.points.size() && table.rows.size() < kMaxSweepRows; ++shown) {
    const sweep::Point& point = results.points[shown];
    const std::optional<report::Reading> duration = sweep::duration_of(point);
    if (!first) first = duration;
    std::string speedup =
        first && duration ? report::readable_count(report::Speedup{*first, *duration}.factor()) + "×" : "";
    for (const sweep::KernelResult& kernel :
         point.kernels.empty() ? std::vector<sweep::KernelResult>(1) : point.kernels) {
      const bool is_sampled = report::value_of(kernel.counters, "sampled_fraction").value_or(1) < 1;
      std::vector<document::Text> row(point.values.begin(), point.values.end());
      row.emplace_back(has_several ? document::clipped(kernel.name, 14) : "");
      row.emplace_back(!point.is_completed() ? point.status : (is_sampled ? "sampled" : ""));
      row.emplace_back(std::exchange(speedup, " "));
      row.emplace_back(point.is_completed()
                           ? report::short_value(report::CounterTerm::Unit::nanoseconds,
                                                 report::value_of(kernel.counters, counter::kDuration))
                           : "");
      using enum report::CounterTerm::Unit;
      for (const auto& [name, unit] : {std::pair{counter::kGlobalSectors, count},
                                       {counter::kWavefronts, count},
                                       {counter::kL1HitRate, percent},
                                       {counter::kL2HitRate, percent},
                                       {counter::kDramRead, bytes}})
        row.emplace_back(report::short_value(unit, report::value_of(kernel.counters, name)));
      table.add(std::move(row));
    }
  }
  table.omitted = {results.points.size() - shown, "point"};
  const std::string title = fmt::format("{} of {}, predicted", results.points.size(),
                                        report::counted(results.total_points, "point"));
  document::Document summary{document::Title{title}};
  if (const std::string fastest = sweep::fastest_text(results); !fastest.empty())
    append(summary, document::Notice{.title = fastest});
  append(summary, document::Heading{}, table);
  return document::terminal_text(summary);
}

ExitStatus judge_points(const sweep::Results& results, const std::vector<Condition>& conditions,
                        const Console& console) {
  size_t failures = 0;
  const auto complain = [&](const sweep::Point& point, const std::string& what) {
    if (failures++ < kMaxReasons) console.complain(fmt::format("{}: {}", label_of(results, point), what));
  };
  for (const sweep::Point& point : results.points) {
    if (!point.is_completed()) complain(point, fmt::format("{}: {}", point.status, point.reason));
    for (const sweep::KernelResult& result : point.kernels) {
      report::Kernel kernel{.name = result.name};
      kernel.counters = result.counters;
      if (!point.is_completed()) kernel.counters.erase(report::counter::kDuration);
      for (const Condition& condition : conditions) {
        if (const auto breach = condition.breach_in(kernel)) complain(point, *breach);
      }
    }
  }
  if (failures > kMaxReasons) console.complain(fmt::format("and {} more", failures - kMaxReasons));
  return failures == 0 ? done : kernel_failed;
}

sweep::Results run_points(const SweepFlags& flags, const std::filesystem::path& journal,
                          const Console& console) {
  if (flags.launch.file.empty()) throw InputError("FILE is required; see `warpglass sweep --help`");
  sweep::Sweep asked{.base = {launches_from(flags.launch), options_from(flags.model)}, .journal = journal};
  std::ranges::transform(flags.axes, std::back_inserter(asked.axes), sweep::parse_axis);
  if (!flags.shard.empty()) asked.shard = sweep::parse_shard(flags.shard);

  uint64_t resumed = 0;
  sweep::Results results;
  {
    Watcher watcher(console);
    results = sweep::run_sweep(asked, watcher.progress(), watcher.stop_token(),
                               [&](const sweep::Point&, bool is_resumed) { resumed += is_resumed ? 1 : 0; });
  }
  if (resumed != 0)
    console.complain(fmt::format("took {} from {}", report::counted(resumed, "point"), journal.string()));
  return results;
}

ExitStatus sweep_command(const SweepFlags& flags, const Console& console) {
  const std::string& path = flags.output.path;
  if (flags.csv && flags.output.json) throw InputError("give --csv or --json, not both");
  const std::vector<Condition> conditions(flags.fail_ifs.begin(), flags.fail_ifs.end());
  check_output(path, flags.parts);
  const bool merges = !flags.parts.empty();
  if (merges && (!flags.launch.file.empty() || !flags.axes.empty() || !flags.shard.empty()))
    throw InputError("--merge takes only the parts, with no FILE, --vary or --shard");

  // A pipe or a device has no folder in which to keep a journal.
  const bool resumes = !merges && !path.empty() && !is_stream(path);
  const std::filesystem::path journal = resumes ? path + ".partial" : "";
  const sweep::Results results = merges ? sweep::merge_parts({flags.parts.begin(), flags.parts.end()})
                                        : run_points(flags, journal, console);

  if (!path.empty())
    write_file(path, lower_case(path).ends_with(".csv") ? to_csv(results) : to_json(results));
  if (std::error_code ignored; resumes) std::filesystem::remove(journal, ignored);
  deliver({.json = flags.output.json}, flags.output.json ? to_json(results) : "",
          flags.csv ? to_csv(results) : sweep_summary(results), console);
  const std::vector<std::string> warnings = warnings_of(results);
  for (const std::string& warning : warnings | std::views::take(kMaxReasons))
    console.complain("warning: " + warning);
  return judge_points(results, conditions, console);
}

}  // namespace

Action declare_sweep(CLI::App& command) {
  const auto flags = std::make_shared<SweepFlags>();
  Options options(command);
  options.group("Sweep");
  options.many("--vary", "KEY=A,B,...", flags->axes,
               "Values to try: block=64,128 or arg.n=1024..65536*2 or device=t4,h100");
  options.one("--shard", "I/N", flags->shard, "Predict every Nth point, starting at the Ith");
  command.add_option("--merge", flags->parts, "Merge the shards' JSON files; takes no FILE")
      ->type_name("PART");
  options.launch(flags->launch);
  command.get_option("FILE")->required(false);
  declare_model_flags(options, flags->model);
  options.output(flags->output);
  command.get_option("--output")->description("Write JSON, or CSV to PATH.csv; run again to resume");
  options.flag("--csv", flags->csv, "Print CSV instead of the summary");
  options.many("--fail-if", "TEST", flags->fail_ifs,
               "Exit with 1 if a test such as \"findings>0\" holds at any point");
  return [flags](const Console& console) { return sweep_command(*flags, console); };
}

}  // namespace warpglass::cli
