#pragma once

#include <string>
#include <vector>

#include "app/cli/console.h"
#include "core/report/document/terminal.h"
#include "core/report/report.h"

namespace warpglass::cli {

namespace document = report::document;

struct OutputFlags {
  bool json = false;
  std::string path;
  bool embeds_sources = false;
  std::string trace_path;

  bool needs_json() const { return json || !path.empty(); }
};

/// Declares an output, if there is a path, to the command's OutputGuard. Throws InputError if it cannot be
/// written, has the name of a source file, or if any output is one of the inputs.
void check_output(const std::string& path, const std::vector<std::string>& inputs = {});

struct Dump {
  std::string buffer;
  std::string path;
};

/// Reads BUFFER=PATH.npy, and checks the path as an output.
Dump parse_dump(const std::string& text);

std::string summary_text(const report::Report& report);

/// Writes the JSON where -o says, and prints it or the summary.
void deliver(const OutputFlags& flags, std::string json, const std::string& summary, const Console& console);

/// As deliver. Removes absolute paths from the report, and host code unless it was asked for.
void deliver_report(const OutputFlags& flags, report::Report& report, const std::string& summary,
                    const Console& console);

}  // namespace warpglass::cli
