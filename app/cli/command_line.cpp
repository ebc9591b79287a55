#include "app/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <map>
#include <new>

#include "app/cli/commands.h"

#include "core/support/errors.h"

namespace warpglass::cli {
namespace {

struct Command {
  const char* name;
  const char* purpose;
  Action (*declare)(CLI::App&);
};

constexpr std::array kCommands{
    Command{"predict", "Predict a launch's memory traffic", declare_predict},
    Command{"measure", "Collect a launch's counters on a real GPU", declare_measure},
    Command{"import", "Read Nsight Compute's output as a report", declare_import},
    Command{"compare", "Lay two reports side by side", declare_compare},
    Command{"sweep", "Predict a launch over ranges of sizes, arguments or devices", declare_sweep},
    Command{"run", "Run a whole CUDA program with no GPU, and report each launch", declare_run},
    Command{"kernels", "List a file's kernels, parameters and address patterns", declare_kernels},
    Command{"devices", "List the GPUs that can be modelled", declare_devices},
};

int dispatch(std::vector<std::string> words, const Console& console) {
  CLI::App app("Predicts what a CUDA kernel does to the memory system, line by line, with no GPU.",
               "warpglass");
  app.set_version_flag("--version", "warpglass " WARPGLASS_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(34);
  std::map<const CLI::App*, Action> actions;
  for (const Command& command : kCommands) {
    CLI::App* declared = app.add_subcommand(command.name, command.purpose);
    actions[declared] = command.declare(*declared);
  }

  try {
    mark_program_arguments(words);
    std::ranges::reverse(words);  // as CLI11 takes them
    app.parse(words);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version, console.out, console.err);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError(fmt::format("{}; see `warpglass {}--help`", error.what(),
                                 chosen.empty() ? "" : chosen[0]->get_name() + " "));
  }
  if (const auto chosen = app.get_subcommands(); !chosen.empty()) return actions.at(chosen[0])(console);
  console.err << app.help();
  return bad_input;
}

}  // namespace

int run(std::vector<std::string> words, const Console& console) {
  try {
    return dispatch(std::move(words), console);
  } catch (const Cancelled&) {
    return interrupted;
  } catch (const MissingToolError& error) {
    console.complain(error.what());
    return missing_tool;
  } catch (const std::bad_alloc&) {
    console.complain("out of memory; try a smaller launch or smaller buffers");
    return bad_input;
  } catch (const std::exception& error) {
    console.complain(error.what());
    return bad_input;
  }
}

}  // namespace warpglass::cli
