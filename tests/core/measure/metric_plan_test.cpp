#ifdef WARPGLASS_CUDA_DOUBLE

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/device/device_file.h"
#include "core/measure/protocol.h"
#include "core/measure/server/gpu/metric_plan.h"
#include "core/report/counters.h"

namespace warpglass::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;

// This half of the real CUPTI needs no GPU.
TEST(Metrics, EveryPresetsChipHasEveryCounter) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "CUPTI loads a library with RTLD_DEEPBIND, which sanitizers refuse";
#endif
  const std::map<std::string, std::string> chips{
      {"t4", "TU104"},      {"gtx1660-super", "TU116"},  {"a100", "GA100"},    {"rtx3060-laptop", "GA106"},
      {"rtx3090", "GA102"}, {"rtx4050-laptop", "AD107"}, {"rtx4090", "AD102"}, {"l4", "AD104"},
      {"h100", "GH100"},    {"h100-pcie", "GH100"},      {"h200", "GH100"},    {"b200", "GB100"},
      {"rtx5070", "GB205"}, {"rtx5090", "GB202"}};
  using namespace report::counter;
  for (const auto& [preset, chip] : chips) {
    SCOPED_TRACE(preset);
    try {
      const measure::MetricPlan plan(chip, {});
      const std::vector<std::string> names(plan.counters().begin(), plan.counters().end());
      const uint32_t capability = device::load_device(preset).compute_capability;
      const auto stalls = std::ranges::count_if(
          names, [](const std::string& name) { return name.find("stalled") != std::string::npos; });
      EXPECT_EQ(std::ssize(names) - stalls, 39 + int{capability >= 80} + int{capability >= 90})
          << joined(names);
      EXPECT_GE(stalls, 17) << joined(names);
      EXPECT_THAT(names, AllOf(Contains(kDramRead), Contains(kDramWritten), Contains(kL2ReadHits)));
      EXPECT_THAT(plan.passes(), AllOf(::testing::Ge(2), ::testing::Le(20)));
    } catch (const measure::Failure& failure) {
      if (failure.message.find("was not found") != std::string::npos) GTEST_SKIP() << failure.message;
      ADD_FAILURE() << failure.message;
    }
  }
}

}  // namespace
}  // namespace warpglass::testing

#endif
