#include <fmt/core.h>

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/profile_flags.h"
#include "app/cli/watcher.h"
#include "core/report/compare/basis.h"
#include "core/report/derived.h"
#include "core/report/document/readable.h"

namespace warpglass::cli {
namespace {

struct ImportFlags {
  std::string file;
  std::string decimal;
  OutputFlags output;
};

/// All counters if they fit on a screen; otherwise the nonzero ones that a prediction also has.
document::Table imported_counters(const report::Report& report, const report::Kernel& kernel) {
  constexpr size_t kMaxShown = 24;
  const bool is_short = kernel.counters.size() <= kMaxShown;
  document::Table table("<><");
  const auto add = [&](std::string_view name) {
    const report::CounterTerm term = report::term_of(name);
    const report::Reading reading = *report::reading_of(report, kernel, name);
    table.add({document::clipped(term.label, 72), report::readable_reading(term.unit, reading),
               reading.is_unreliable ? "unreliable" : ""});
  };
  for (const report::CounterTerm& term : report::counter_terms()) {
    const auto value = report::value_of(kernel.counters, term.name);
    if (value > 0.0 || (value && (is_short || term.unit == report::CounterTerm::Unit::percent)))
      add(term.name);
  }
  for (const auto& [name, value] : kernel.counters) {
    const bool is_shown = std::ranges::count(report::counter_terms(), name, &report::CounterTerm::name) > 0;
    if (!is_shown && is_short) add(name);
  }
  return table.out_of(kernel.counters.size(), "counter");
}

std::string import_summary(const report::Report& report) {
  constexpr size_t kMaxLaunches = 20;
  const size_t shown = std::min(report.kernels.size(), kMaxLaunches);
  document::Document summary;
  for (size_t i = 0; i < shown; ++i) {
    const report::Kernel& kernel = report.kernels[i];
    const std::string number = report.kernels.size() > 1 ? fmt::format("{}. ", i + 1) : "";
    if (i > 0) append(summary, document::Heading{});
    append(summary, document::Title{number + kernel.name, report::context_of(report, kernel)},
           imported_counters(report, kernel));
    for (const std::string& warning : kernel.warnings)
      append(summary, notice(document::Accent::purple, "Warning", warning));
  }
  append(summary, document::Omitted{report.kernels.size() - shown, "launch"});
  for (const std::string& note : report.notes) append(summary, notice(document::Accent::grey, "Note", note));
  return document::terminal_text(summary);
}

ExitStatus import_command(const ImportFlags& flags, const Console& console) {
  const auto decimal = ncu::parse_decimal(flags.decimal);
  check_output(flags.output.path, {flags.file});
  report::Report report = with_decimal_advice([&] {
    const Console quiet{console.out, console.err};  // reading has no progress to draw
    const Watcher watcher(quiet);
    return ncu::import_file(flags.file, decimal, watcher.stop_token());
  });
  deliver_report(flags.output, report, import_summary(report), console);
  return done;
}

}  // namespace

Action declare_import(CLI::App& command) {
  const auto flags = std::make_shared<ImportFlags>();
  command.add_option("NCU_FILE", flags->file, "Nsight Compute's CSV, its console text, or a .ncu-rep file")
      ->type_name("")
      ->required();
  Options options(command);
  declare_decimal(options, flags->decimal);
  options.output(flags->output);
  return [flags](const Console& console) { return import_command(*flags, console); };
}

}  // namespace warpglass::cli
