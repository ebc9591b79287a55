#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/device/device_file.h"
#include "core/device/occupancy.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::device {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

auto refused(const std::string& cause) { return ThrowsMessage<InputError>(HasSubstr(cause)); }

TEST(Presets, EachHasItsWholeL2AndAnOriginForEveryFigure) {
  ASSERT_EQ(preset_names().size(), 14U);
  for (const std::string& name : preset_names()) {
    const Device device = load_device(name);
    EXPECT_EQ(l2_geometry(device).lines() * 128, device.l2.bytes) << name;
    EXPECT_EQ(device.origins.at("l2.ways"), "assumed");
    for (const auto& [key, origin] : device.origins)
      EXPECT_THAT(origin, AnyOf("documented", "measured", "fitted", "assumed"));
  }
}

TEST(Presets, AnUnknownNameListsThem) {
  EXPECT_EQ(load_device("H100").sm_count, 132U);
  EXPECT_THAT([] { load_device("hl00", {}, {{"device", "a.toml:2"}}); },
              refused("a.toml:2: unknown device 'hl00'"));
  EXPECT_THAT([] { load_device("hl00"); }, refused("h100-pcie"));
}

TEST(Settings, SetsOrWaysAloneDivideTheCapacityAndTogetherFixIt) {
  const Occupancy occupancy{.shared_carve_out = 32 << 10};
  const auto l1 = [&](const Settings& settings) {
    const CacheGeometry cache = l1_geometry(load_device("a100", settings), occupancy);
    return std::pair(cache.sets, cache.ways);
  };
  EXPECT_EQ(l1({}), std::pair(4U, 312U));
  EXPECT_EQ(l1({{"l1.ways", "8"}}), std::pair(156U, 8U));
  EXPECT_EQ(l1({{"l1.sets", "64"}}), std::pair(64U, 19U));
  EXPECT_EQ(l1({{"l1.sets", "8"}, {"l1.ways", "4"}}), std::pair(8U, 4U));
}

TEST(Settings, BadOnesNameWhatIsValid) {
  const std::vector<std::pair<Settings, std::string>> cases = {
      {{{"l1.way", "8"}}, "l1.ways"},
      {{{"sm_count", "0"}}, "1 to 1024"},
      {{{"warps_per_sm", "65"}}, "1 to 64"},
      {{{"l2.index", "xor"}}, "modulo or hashed"},
      {{{"l1.latency", "500"}}, "l1.latency < l2.latency"},
      {{{"l1.sets", "1024"}, {"l1.ways", "1024"}}, "65535 lines"},
      {{{"l2.sets", "1"}}, "65536 ways"},
      {{{"l1_and_shared_kib", "64"}}, "leaves no L1"},
      {{{"compute_capability", "86"}}, "such as 8.6"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { load_device("a100", one.first); }, refused(one.second));
}

TEST(DeviceFile, StartsFromAPreset) {
  const testing::ScratchFolder folder;
  const auto path =
      folder.write("a30.toml", "base = \"a100\"\nl2.kib = 24576\n[documented]\nsm_count = 56\n");
  const Device device = load_device(path, {{"scheduling", "lockstep"}});
  EXPECT_EQ(device.name, "a30");
  EXPECT_EQ(device.sm_count, 56U);
  EXPECT_EQ(device.l2.bytes, 24U << 20);
  EXPECT_EQ(device.scheduling, Scheduling::lockstep);
  EXPECT_EQ(device.origins.at("sm_count"), "documented");
  EXPECT_EQ(device.origins.at("l2.kib"), "assumed");
  EXPECT_EQ(device.origins.at("scheduling"), "set");
  EXPECT_THAT([&] { load_device(folder.write("b.toml", "base = \"t4\"\nsms = 1\n")); }, refused("b.toml:2"));
  EXPECT_THAT([&] { load_device(folder.write("c.toml", "sm_count = 1\n")); }, refused("lacks"));
}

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
