#pragma once

#include <gmock/gmock.h>

#include "core/base/child_process.h"
#include "core/compile/tools.h"
#include "core/program/build.h"
#include "core/program/program.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::program {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

inline fs::path source_named(const char* name) {
  return fs::path(WARPGLASS_SOURCE_DIR "/tests/app/runtime/programs") / name;
}

/// Runs one of the cases in programs/scenes.cu.
inline Request scene(Words arguments, Filter filter = {}) {
  return {.files = {source_named("scenes.cu")},
          .arguments = std::move(arguments),
          .settings = {{"sm_count", "2"}, {"l2.kib", "256"}},
          .predict = {.threads = 1},
          .filter = std::move(filter)};
}

struct ProgramRun {
  report::Report report;
  std::string output;

  const report::Program& ending() const { return *report.program; }
};

inline ProgramRun run_request(const Request& request) {
  ProgramRun result;
  Progress progress;
  result.report =
      run(request, {.on_output = [&](std::string_view text) { result.output += text; }}, progress);
  return result;
}

/// For whole programs, which nvcc builds and which run against the stand-in runtime.
class ProgramFixture : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!compile::find_tool("nvcc") || runtime_major() == 0)
      GTEST_SKIP() << "the CUDA Toolkit is not installed";
  }

  ProcessResult in_folder(const fs::path& program, const Words& words) const {
    return run_program(program, words, folder.path(), std::chrono::minutes(5), {});
  }

  testing::ScratchFolder folder;
};

}  // namespace warpglass::program
