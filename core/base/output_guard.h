#pragma once

#include <filesystem>

// Prevents a command from overwriting its inputs. Many inputs, such as headers and a build's flags, are found
// only as the work goes on, so read_file notes every file that it reads and write_file refuses those.
namespace warpglass {

/// Lives for the duration of a command. Only one may exist at a time; without one, nothing is checked.
class OutputGuard {
 public:
  OutputGuard();
  ~OutputGuard();
  OutputGuard(const OutputGuard&) = delete;
  OutputGuard& operator=(const OutputGuard&) = delete;
};

/// To be called before any input is read. Throws InputError if the file cannot be written, or is another
/// output.
void declare_output(const std::filesystem::path& path);

/// Records an input that is not read through read_file. Any thread may call it.
void note_input(const std::filesystem::path& path);

/// Throws InputError if an output has turned out to be an input. Given a path, it checks only that output.
void check_outputs(const std::filesystem::path& only = {});

}  // namespace warpglass
