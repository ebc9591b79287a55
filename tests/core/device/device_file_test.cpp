#include <gmock/gmock.h>

#include "core/device/device_file.h"
#include "core/device/occupancy.h"
#include "tests/core/device/refused.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::device {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Presets, EachHasItsWholeL2AndAnOriginForEveryParameter) {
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

TEST(DeviceFile, KeysThatAFirstVersionFileLacksHaveThePresetsValues) {
  const Device old = load_device(WARPGLASS_SOURCE_DIR "/tests/formats/1/whole_device.toml");
  const Device preset = load_device("h100");
  EXPECT_EQ(old.register_allocation_unit, preset.register_allocation_unit);
  EXPECT_EQ(old.l1.sectors_per_cycle, preset.l1.sectors_per_cycle);
  EXPECT_EQ(old.l1.store_delay_cycles, preset.l1.store_delay_cycles);
}

TEST(DeviceFile, AFileThatDoesNotDescribeTimeAssumesThatOfTheNearestPreset) {
  const Device old = load_device(WARPGLASS_SOURCE_DIR "/tests/formats/1/whole_device.toml");
  EXPECT_EQ(old.fp64.lanes, load_device("h100").fp64.lanes);
  EXPECT_EQ(old.origins.at("sm_clock_mhz"), "assumed");
}

TEST(DeviceFile, AClockRescalesWhatIsInTheOthersDomainUnlessThatIsSetToo) {
  const Device boost = load_device("a100");
  const Device slow = load_device("a100", {{"sm_clock_mhz", "705"}});
  EXPECT_EQ(slow.dram.bytes_per_cycle, 2 * boost.dram.bytes_per_cycle);
  EXPECT_NEAR(slow.dram.latency - slow.l2.latency, (boost.dram.latency - boost.l2.latency) / 2.0, 1);
  EXPECT_EQ(load_device("a100", {{"dram_clock_mhz", "2430"}}).dram.bytes_per_cycle,
            2 * boost.dram.bytes_per_cycle);
  EXPECT_EQ(
      load_device("a100", {{"sm_clock_mhz", "705"}, {"dram.bytes_per_cycle", "7"}}).dram.bytes_per_cycle, 7U);
  EXPECT_THAT([] { load_device("a100", {{"sm_clock_mhz", "1.4"}}); }, refused("sm_clock_mhz"));
  EXPECT_THAT([] { load_device("a100", {{"dispatch_cycles", "nan"}}); }, refused("from 0 to 1000"));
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

}  // namespace
}  // namespace warpglass::device
