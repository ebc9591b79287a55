#pragma once

#include <functional>

#include "app/cli/console.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name
class App;
}

namespace warpglass::cli {

/// Does what the parsed options say. Throws InputError, MissingToolError or Cancelled.
using Action = std::function<ExitStatus(const Console&)>;

// Each declares a command's options.
Action declare_predict(CLI::App& command);
Action declare_measure(CLI::App& command);
Action declare_import(CLI::App& command);
Action declare_compare(CLI::App& command);
Action declare_sweep(CLI::App& command);
Action declare_run(CLI::App& command);
Action declare_kernels(CLI::App& command);
Action declare_devices(CLI::App& command);

/// Turns the words after the `--` of `run` into options, since CLI11 does not keep them apart from its files.
void mark_program_arguments(std::vector<std::string>& words);

}  // namespace warpglass::cli
