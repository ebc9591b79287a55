#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::HasSubstr;

TEST(Spec, ABadOneGetsTheValidForms) {
  for (const char* text :
       {"", "soa", "soa:", "soa:agents:0", "soa:agents:-4", "soa:agents:32:1", "pad:tile:128", "pad:tile:x:4",
        "reorder:agents:4", "blocks:tiles", "blocks:rows:2", "tile:4", "soa:nonesuch:32",
        "pad:nonesuch:128:4", "soa:agents:99999999999999999999"}) {
    EXPECT_THAT(refusal_of(example("traffic"), {text}), HasSubstr("pad:ARRAY:ROW_BYTES:EXTRA_BYTES")) << text;
  }
  EXPECT_THAT(refusal_of(example("traffic"), {"soa:agents", "pad:agents:32:4"}),
              HasSubstr("cannot be combined"));
}

}  // namespace
}  // namespace warpglass::what_if_test
