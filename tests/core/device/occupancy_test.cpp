#include <gmock/gmock.h>

#include "core/device/device_file.h"
#include "core/device/occupancy.h"
#include "tests/core/device/refused.h"

namespace warpglass::device {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Occupancy, IsTheLeastOfFourLimits) {
  const auto on_a100 = [](const BlockNeeds& block) {
    const Occupancy occupancy = occupancy_of(load_device("a100"), block);
    return std::to_string(occupancy.blocks_per_sm) + " by " + occupancy.limited_by;
  };
  EXPECT_EQ(on_a100({256, 32, 0}), "8 by warps");
  EXPECT_EQ(on_a100({32, 16, 0}), "32 by blocks");
  EXPECT_EQ(on_a100({256, 33, 0}), "6 by registers");
  EXPECT_EQ(on_a100({32, 96, 0}), "20 by registers");  // 5 warps in each quarter of the file, not 21 in all
  EXPECT_EQ(on_a100({128, 32, 41 << 10}), "3 by shared memory");  // 4 would fit but for the reserved KiB
  EXPECT_THAT([&] { on_a100({1024, 65, 0}); }, refused("65 registers"));
  EXPECT_THAT([&] { on_a100({32, 32, 164 << 10}); }, refused("at most 166912"));
}

TEST(Occupancy, CarveOutsAreThoseOfProfiledLaunches) {
  const std::vector<std::tuple<std::string, BlockNeeds, uint32_t>> launches = {
      {"t4", {256, 16, 0}, 32},
      {"a100", {256, 21, 0}, 32},
      {"h100-pcie", {256, 23, 1024, 1024}, 32},
      {"h100", {1024, 32, 0}, 8},
      {"h100", {512, 16, 0}, 16},
      {"h100", {256, 32, 2048}, 64},
      {"h100", {256, 16, 24000, 24000}, 196},
      {"rtx3060-laptop", {128, 16, 0}, 16},
      {"rtx3060-laptop", {128, 18, 512}, 32},
      {"rtx4090", {256, 20, 0}, 16},
      {"rtx4090", {512, 16, 0}, 8},
      {"rtx4090", {512, 16, 2048}, 32},
      {"rtx4090", {1024, 38, 8192}, 16},
      {"rtx4050-laptop", {256, 38, 2048}, 64},
  };
  for (const auto& [name, block, kib] : launches) {
    EXPECT_EQ(occupancy_of(load_device(name), block).shared_carve_out, kib << 10)
        << name << ' ' << block.threads;
  }
}

}  // namespace
}  // namespace warpglass::device
