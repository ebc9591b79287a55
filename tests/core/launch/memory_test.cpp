#include <gmock/gmock.h>

#include "tests/core/launch/binding.h"
#include "tests/support/refused.h"

namespace warpglass::launch {
namespace {

using ::testing::ElementsAre;
using testing::refused;

TEST_F(Binding, InlineBuffersGetDistinctNames) {
  const Workload workload = saxpy("1, 1, 'auto', 'arg2'", "[buffers]\narg2 = 'u8:1:zeros'");
  EXPECT_FALSE(named(workload, "arg2").has_default_fill);
  EXPECT_FALSE(named(workload, "arg2.2").bytes);
}

TEST_F(Binding, VariablesKeepTheirInitialisersUnlessSet) {
  const Workload workload = with("[variables]\ngain = 1.5\nweights = { type = 'i32', values = [1, -2] }");
  EXPECT_THAT(contents<float>(workload, "gain"), ElementsAre(1.5F));
  EXPECT_THAT(contents<int32_t>(workload, "weights"), ElementsAre(1, -2, 0, 7));
  EXPECT_TRUE(named(workload, "weights").is_constant);
  EXPECT_THAT(contents<uint64_t>(workload, "cursor"), ElementsAre(address_of(workload, "gain") + 4));
  EXPECT_THAT([&] { with("[variables]\ngian = 1"); }, refused("weights, gain, cursor"));
  EXPECT_THAT([&] { with("[variables]\ngain = [1, 2]"); }, refused("it has 4 bytes"));
}

TEST_F(Binding, BuffersAndVariablesHoldPointers) {
  const Workload workload = with(
      "[buffers]\nrows = { values = ['late+4', 'null', 'rows'] }\nlate = 'u8:8'\n[variables]\ncursor = "
      "'late'");
  const uint64_t late = address_of(workload, "late");
  EXPECT_THAT(contents<uint64_t>(workload, "rows"), ElementsAre(late + 4, 0, address_of(workload, "rows")));
  EXPECT_THAT(contents<uint64_t>(workload, "cursor"), ElementsAre(late));
}

TEST_F(Binding, RefusesBadBuffers) {
  folder.write("odd.bin", "12345");
  folder.write("i.npy", npy("'<i2'", "(1,)", "12"));
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{ type = 'f32' }", "k.toml:3: buffer 'b': it needs a count"},
      {"{ type = 'f32', count = 4, fil = 1 }", "unknown key 'fil'"},
      {"{ type = 'f32', count = 4, max = 1 }", "a random fill takes min and max"},
      {"{ type = 'u8', shape = [4294967296, 4294967296] }", "128 GiB"},
      {"'u8:4:ones'", "unknown fill 'ones'"},
      {"'u8:4:256'", "0 to 255"},
      {"'i32:4:random:5:1'", "from 5 to 1"},
      {"'u8:257:permutation'", "does not fit u8"},
      {"{ file = 'odd.bin', type = 'f32' }", "not a whole number of f32"},
      {"{ file = 'i.npy', type = 'f32' }", "holds i16, not f32"},
      {"{ file = 'i.npy', count = 2 }", "holds 1 elements, not 2"},
      {"{ file = 'i.npy', fill = 1 }", "only one of"},
      {"'absent.npy'", "absent.npy: No such file"},
  };
  for (const auto& one : cases)
    EXPECT_THAT([&] { with("[buffers]\nb = " + one.first); }, refused(one.second));
}

}  // namespace
}  // namespace warpglass::launch
