#include <gmock/gmock.h>

#include "core/launch/argument_values.h"
#include "tests/core/launch/data_files.h"

namespace warpglass::launch {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

TEST_F(DataFiles, ArgumentValuesIgnoreWhereBuffersLie) {
  const std::string ptx =
      ".entry _Z1kifPi4View(.param .u32 n, .param .f32 a, .param .u64 p, .param .align 8 .b8 v[16]) { ret; }";
  const auto values = [&](const std::string& arguments, const std::string& tables = "") {
    return argument_values(bind_to(ptx, arguments, tables).launches[0]);
  };
  const auto first = values("-3, 0.1, 'auto', ['auto', 'i32:7']");
  EXPECT_THAT(first, ElementsAre(Pair("arg0", "-3"), Pair("arg1", "0.1"), Pair("arg2", "buffer"),
                                 Pair("arg3", HasSubstr("struct"))));
  EXPECT_EQ(values("-3, 0.1, 'x', ['x', 'i32:7']", "[buffers]\nx = 'i32:4'"), first);
  EXPECT_NE(values("-3, 0.1, 'auto', ['auto', 'i32:8']"), first);
}

}  // namespace
}  // namespace warpglass::launch
