#include <gmock/gmock.h>

#include <bit>

#include "tests/core/launch/binding.h"
#include "tests/support/refused.h"

namespace warpglass::launch {
namespace {

using ::testing::ElementsAre;
using testing::refused;

TEST_F(Binding, LaysOutNumbersAndPointers) {
  const Workload workload = saxpy("-1, 2, 'data+8', 'f32:48'", "[buffers]\ndata = 'f32:4'");
  const uint64_t numbers = uint64_t{std::bit_cast<uint32_t>(2.0F)} << 32 | 0xFFFF'FFFF;
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(numbers, address_of(workload, "data") + 8, address_of(workload, "arg3")));
  EXPECT_EQ(named(workload, "arg3").bytes, 192U);
  EXPECT_TRUE(named(workload, "arg3").has_default_fill);
}

TEST_F(Binding, RefusesArgumentsThatDoNotFit) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"1, 1, 'auto'", "takes 4 arguments, not 3"},
      {"2.0, 1, 'auto', 'auto'", "k.toml:3: argument 1 of saxpy (int arg0)"},
      {"2147483648, 1, 'auto', 'auto'", "-2147483648 to 2147483647"},
      {"1, 1e39, 'auto', 'auto'", "too large for f32"},
      {"'f32:1', 1, 'auto', 'auto'", "needs a number"},
      {"1, 1, 4096, 'auto'", "'4096' is not a buffer"},
      {"1, 1, 'float:4', 'auto'", "unknown type 'float'"},
      {"1, 1, 'f64:10000000000', 'f64:10000000000'", "128 GiB"},
  };
  for (const auto& one : cases) EXPECT_THAT([&] { saxpy(one.first); }, refused(one.second));
}

TEST_F(Binding, StructsHaveCAlignment) {
  const auto by_value = [&](const std::string& fields) {
    return bind("", "kernel = 'by_value'\ngrid = 1\nblock = 1\nargs = [true, [" + fields + "]]");
  };
  const Workload workload = by_value("'u8:5', 'auto', ['i16:-1', 'u8:2'], 'u8:3'");
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(1, 5, address_of(workload, "image.1"), 0x03'0002'FFFF));
  EXPECT_THAT([&] { by_value("'auto'"); }, refused("it has 24 bytes"));
  EXPECT_THAT([&] { by_value("'auto', 100"); }, refused("i32:100"));
}

TEST_F(Binding, TritonsBlockAndUnusedPointersMayBeLeftOut) {
  const Workload workload = bind("", "kernel = 'triton'\ngrid = 1\nargs = ['auto']");
  EXPECT_EQ(workload.launches[0].block, (Dim3{64, 1, 1}));
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters), ElementsAre(address_of(workload, "data"), 0));
  EXPECT_THAT([&] { bind("", "kernel = 'triton'\ngrid = 1"); }, refused("takes 1 argument, not 0"));
}

TEST_F(Binding, OneBufferIsANumbaArray) {
  const std::string launch = "kernel = 'fill'\ngrid = 1\nblock = 1\nargs = ['m', 7]";
  const Workload workload = bind("[buffers]\nm = { type = 'f32', shape = [3, 5] }", launch);
  EXPECT_THAT(as<uint64_t>(workload.launches[0].parameters),
              ElementsAre(0, 0, 15, 4, address_of(workload, "m"), 3, 5, 20, 4));
  EXPECT_EQ(as<int32_t>(workload.launches[0].parameters).back(), 7);
  EXPECT_THAT([&] { bind("[buffers]\nm = 'f32:15'", launch); }, refused("give each buffer its shape"));
}

}  // namespace
}  // namespace warpglass::launch
