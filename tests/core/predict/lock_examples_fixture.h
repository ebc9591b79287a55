#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <numeric>

#include "core/compile/tools.h"
#include "core/launch/launch_file.h"
#include "core/predict/predict.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::lock_examples {

using ::testing::Each;
using Words = std::vector<int32_t>;

inline constexpr auto kSchedulers = {"independent", "lockstep"};

/// One launch on a device of two SMs, over buffers of 32-bit words.
struct Trial {
  std::string source;
  std::string kernel;
  std::map<std::string, std::string> buffers;  ///< The keys of each, less its type.
  std::string arguments;
  std::string shape = "grid = [3]\nblock = [48]";  ///< Each block ends in half a warp.
  uint64_t seeds = 16;
};

struct Ending {
  report::Kernel kernel;
  std::map<std::string, Words> buffers;
};

inline Job job_for(const Trial& trial, const std::string& scheduling) {
  std::string text = fmt::format("source = '{}'\n[set]\nsm_count = 2\nscheduling = '{}'\n[buffers]\n",
                                 trial.source, scheduling);
  for (const auto& [name, keys] : trial.buffers)
    text += fmt::format("{} = {{type = 'i32', {}}}\n", name, keys);
  text +=
      fmt::format("[[launch]]\nkernel = '{}'\n{}\nargs = [{}]\n", trial.kernel, trial.shape, trial.arguments);
  const testing::ScratchFolder folder;
  launch::LaunchFile file = launch::read_launch_file(folder.write("trial.toml", text));
  file.launches.front().registers = 32;  // the same with ptxas and without
  return prepare_job(file);
}

template <typename Check>
void for_each_seed(const Trial& trial, const std::string& scheduling, const Check& check) {
  const Job job = job_for(trial, scheduling);
  PredictOptions options{.threads = 1, .step_budget = 20'000'000};
  for (const auto& [name, keys] : trial.buffers) options.kept_buffers.push_back(name);
  for (; options.seed < trial.seeds && !::testing::Test::HasFailure(); ++options.seed) {
    SCOPED_TRACE(fmt::format("{}({}), {}, seed {}", trial.kernel, trial.arguments, scheduling, options.seed));
    Progress progress;
    const Prediction prediction = predict(job, options, progress);
    Ending ending{prediction.report.kernels.front(), {}};
    for (const auto& [name, bytes] : prediction.kept_buffers) {
      Words& words = ending.buffers[name] = Words(bytes.size() / sizeof(int32_t));
      std::memcpy(words.data(), bytes.data(), bytes.size());
    }
    check(ending);
  }
}

template <typename Check>
void expect_completion(const Trial& trial, const std::string& scheduling, const Check& check) {
  for_each_seed(trial, scheduling, [&](const Ending& ending) {
    ASSERT_EQ(ending.kernel.status, report::Status::completed);
    EXPECT_THAT(ending.buffers.at("locks"), Each(0));
    check(ending);
  });
}

inline std::string zeros(int count) { return fmt::format("count = {}, fill = 'zeros'", count); }

}  // namespace warpglass::lock_examples
