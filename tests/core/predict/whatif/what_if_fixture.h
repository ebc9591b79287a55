#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>
#include <set>

#include "core/base/errors.h"
#include "core/predict/whatif/variant.h"
#include "core/report/json.h"
#include "tests/core/harness/snippet.h"
#include "tests/support/scratch_folder.h"

// Each what-if is laid beside a kernel that was rewritten to make the same change.
namespace warpglass::what_if_test {

using namespace report::counter;
using testing::Snippet;
using Specs = std::vector<std::string>;

inline launch::LaunchFile example(const std::string& name) {
  launch::LaunchFile file =
      launch::read_launch_file(WARPGLASS_SOURCE_DIR "/resources/examples/" + name + ".toml");
  for (launch::LaunchSpec& launch : file.launches) launch.registers = 32;  // so that ptxas is not needed
  return file;
}

inline Prediction predicted(const launch::LaunchFile& file, const Specs& specs = {}, const Specs& kept = {}) {
  Progress progress;
  return predict(prepare_job(file), {.kept_buffers = kept, .what_ifs = specs, .sample = 1}, progress);
}

inline report::Kernel last_of(const launch::LaunchFile& file, const Specs& specs = {}) {
  return predicted(file, specs).report.kernels.back();
}

inline std::string refusal_of(const launch::LaunchFile& file, const Specs& specs, const Specs& kept = {}) {
  try {
    predicted(file, specs, kept);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

/// The counters that follow from addresses alone.
inline report::Counters counts_of(const report::Kernel& kernel) {
  report::Counters counts;
  for (const char* name : {kLoadRequests, kStoreRequests, kLoadSectors, kStoreSectors, kSharedLoads,
                           kSharedStores, kWavefronts, kDramRead}) {
    counts[name] = kernel.counters.at(name);
  }
  return counts;
}

inline Snippet with(Snippet snippet, const Specs& specs) {
  snippet.options.what_ifs = specs;
  return snippet;
}

inline launch::LaunchFile small_transpose(const std::string& name) {
  launch::LaunchFile file = example(name);
  file.launches[0].grid = {4, 4, 1};
  file.launches[0].arguments.back() = {"128"};
  return file;
}

inline report::Kernel kernel_of(const Job& job, const Specs& specs = {}) {
  Progress progress;
  return predict(job, {.what_ifs = specs, .sample = 1}, progress).report.kernels.back();
}

}  // namespace warpglass::what_if_test
