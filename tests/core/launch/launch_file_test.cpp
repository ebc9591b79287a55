#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/launch/launch_file.h"
#include "tests/support/refused.h"

namespace warpglass::launch {
namespace {

using testing::refused;

TEST(Flags, SizesAndStructsAreReadBack) {
  EXPECT_EQ(parse_dim3("16, 8", "--block"), (Dim3{16, 8, 1}));
  for (const char* bad : {"", "16x8", "1,2,3,4", "0", "-1"})
    EXPECT_THROW(parse_dim3(bad, "--block"), InputError) << bad;
  EXPECT_EQ(to_text(parse_argument(" {a,{ i32:1 , b} ,c} ")), "{a, {i32:1, b}, c}");
  for (const char* bad : {"{", "{}", "{a,}", "{a} b", "{a{b}}"})
    EXPECT_THROW(parse_argument(bad), InputError) << bad;
  EXPECT_THAT([] { parse_argument(std::string(100'000, '{')); }, refused("deep"));
}

}  // namespace
}  // namespace warpglass::launch
