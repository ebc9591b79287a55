#include <gmock/gmock.h>

#include "tests/app/cli/command_fixture.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Devices, ListsPresetsAndShowsOrigins) {
  EXPECT_THAT(warpglass({"devices"}).out, AllOf(HasSubstr("rtx5090"), HasSubstr("40 MiB")));
  EXPECT_THAT(warpglass({"devices", "t4", "--set", "sm_count=3", "--json"}).out,
              AllOf(HasSubstr("\"sm_count\": 3"), HasSubstr("\"l2.ways\": \"assumed\"")));
}

}  // namespace
}  // namespace warpglass::cli
