#pragma once

#include <string>
#include <vector>

#include "app/cli/console.h"

namespace warpglass::cli {

struct OutputFlags {
  bool json = false;
  std::string path;

  bool needs_json() const { return json || !path.empty(); }
};

/// Throws InputError if the file cannot be written, is one of the inputs, or has the extension of something
/// that Warpglass reads and never writes, as after a slip such as `-o kernel.cu`.
void check_output(const std::string& path, const std::vector<std::string>& inputs = {});

struct Dump {
  std::string buffer;
  std::string path;
};

/// Reads BUFFER=PATH.npy, and checks the path as an output.
Dump parse_dump(const std::string& text);

/// Writes the JSON where -o says, and prints it or the summary.
void deliver(const OutputFlags& flags, const std::string& json, const std::string& summary,
             const Console& console);

}  // namespace warpglass::cli
