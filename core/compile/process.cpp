#include "core/compile/process.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <memory>

#include "core/base/errors.h"
#include "core/compile/child_process.h"

namespace warpglass::compile {
namespace {

constexpr size_t kMaxOutputBytes = 1 << 20;

std::string start_of(const std::filesystem::path& path) {
  std::string text(kMaxOutputBytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  return text;
}

}  // namespace

Outcome run_program(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                    const std::filesystem::path& folder, std::chrono::milliseconds time_limit,
                    const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  const std::filesystem::path log = folder / kOutputFile;
  std::filesystem::remove(log);
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  try {
    const std::unique_ptr<FILE, int (*)(FILE*)> output(std::fopen(log.c_str(), "we"), std::fclose);
    if (!output) throw std::system_error(errno, std::generic_category());
    std::vector<std::string> words = arguments;
    words.insert(words.begin(), program.string());
    ChildProcess child({.program = program.string(),
                        .words = std::move(words),
                        .settings = {"TMPDIR=" + folder.string()},
                        .folder = folder,
                        .descriptors = {{ChildProcess::kNullDevice, STDIN_FILENO},
                                        {fileno(output.get()), STDOUT_FILENO},
                                        {fileno(output.get()), STDERR_FILENO}},
                        .has_own_group = true});
    while (!child.status(std::chrono::milliseconds(10))) {
      if (stop.stop_requested()) throw Cancelled();
      if (std::chrono::steady_clock::now() > deadline) return {.timed_out = true};
    }
    return {.succeeded = child.status() == 0, .output = start_of(log)};
  } catch (const std::system_error& error) {
    throw MissingToolError(fmt::format("cannot start {}: {}", program.string(), error.code().message()));
  }
}

}  // namespace warpglass::compile
