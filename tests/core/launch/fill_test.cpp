#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "tests/core/launch/binding.h"

namespace warpglass::launch {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Le;

TEST_F(Binding, Fills) {
  const Workload workload = with(R"([buffers]
steps = { type = 'i16', count = 3, fill = 'iota', min = 1, step = -2 }
halves = 'f16:2:0.5'
bounded = 'i32:1000:random:-3:3'
twin = 'i32:1000:random:-3:3'
unit = 'f32:1000:random'
order = 'u16:1000:permutation')");
  EXPECT_THAT(contents<int16_t>(workload, "steps"), ElementsAre(1, -1, -3));
  EXPECT_THAT(contents<uint16_t>(workload, "halves"), ElementsAre(0x3800, 0x3800));
  EXPECT_THAT(contents<float>(workload, "unit"), Each(AllOf(Ge(0), Le(1))));
  const auto bounded = contents<int32_t>(workload, "bounded");
  EXPECT_EQ(std::ranges::min(bounded), -3);
  EXPECT_EQ(std::ranges::max(bounded), 3);
  EXPECT_EQ(bounded, contents<int32_t>(workload, "bounded"));
  EXPECT_NE(bounded, contents<int32_t>(workload, "twin"));
  std::vector<uint16_t> in_order(1000);
  std::iota(in_order.begin(), in_order.end(), 0);
  EXPECT_NE(contents<uint16_t>(workload, "order"), in_order);
  EXPECT_TRUE(std::ranges::is_permutation(contents<uint16_t>(workload, "order"), in_order));
}

}  // namespace
}  // namespace warpglass::launch
