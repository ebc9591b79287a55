#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace warpglass::compile {

/// In a program's folder: all that it wrote.
inline constexpr const char* kOutputFile = "output.log";

struct Outcome {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;  ///< The start of what it wrote to standard output and standard error.
};

/// Runs a program, with no shell, in `folder`, which also takes its temporary files. On a stop or at the time
/// limit, the program and all that it started are killed. Throws Cancelled, or MissingToolError if it
/// cannot start.
Outcome run_program(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                    const std::filesystem::path& folder, std::chrono::milliseconds time_limit,
                    const std::stop_token& stop);

}  // namespace warpglass::compile
