#include "core/sim/cache/dram.h"

#include <gtest/gtest.h>

#include "core/device/device_file.h"

namespace warpglass::cache {
namespace {

TEST(Dram, LatencyGrowsByItsQueueTimeAtHalfLoadAndIsBoundedAtFullLoad) {
  const device::Device device = device::load_device(
      "a100", {{"sm_clock_mhz", "1000"}, {"dram.bytes_per_cycle", "128"}, {"dram.queue_ns", "100"}});
  const auto added_at = [&](events::Cycle interval) {
    Dram dram(device);
    for (events::Cycle now = 0; now < 50'000; now += interval) dram.transfer(128, now);
    return static_cast<double>(dram.latency() - device.dram.latency);
  };
  EXPECT_LE(added_at(1000), 1);
  EXPECT_NEAR(added_at(2), 100, 2);
  EXPECT_NEAR(added_at(1), 567, 2);
}

TEST(Dram, CheckBitsServeOnlyNeighboursThatAreReadSoonAfter) {
  Dram dram(device::load_device("t4", {{"sm_clock_mhz", "1000"}, {"dram.ecc_reuse_ns", "10"}}));
  EXPECT_EQ(dram.check_bytes_for(8, 0b11, 100), 64U);
  EXPECT_EQ(dram.check_bytes_for(11, 0b11, 109), 0U);
  EXPECT_EQ(dram.check_bytes_for(12, 0b11, 109), 64U);
  EXPECT_EQ(dram.check_bytes_for(9, 0b11, 110), 64U);
  EXPECT_EQ(Dram(device::load_device("t4", {{"dram.ecc_reuse_ns", "0"}})).check_bytes_for(8, 0b11, 0), 8U);
}

}  // namespace
}  // namespace warpglass::cache
