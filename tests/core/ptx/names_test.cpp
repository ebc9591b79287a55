#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/ptx/parser.h"
#include "core/ptx/signature.h"
#include "tests/core/ptx/module_of.h"

namespace warpglass::ptx {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

Module many_kernels() {
  return module_of(R"(.entry plain() {}
      .entry _Z4markILi2EEvPi() {} .entry _Z4markILin3EEvPi() {}
      .entry _ZN2ns4copyI6float4Lj8ELb1EEEvPKT_() {}
      .entry _Z3addPKfm() {} .entry _Z3addPj() {}
      .entry _ZN31_GLOBAL__N__4bf1c5b7_4_a_cu_arr6hiddenEv() {}
      .entry _ZN2ns5plainEv() {} .func helper() {})");
}

TEST(Names, FindAKernelHoweverItIsSpelled) {
  const Module module = many_kernels();
  const std::vector<std::pair<std::string, uint32_t>> cases{{"plain", 0},
                                                            {"_Z4markILi2EEvPi", 1},
                                                            {"mark<2>", 1},
                                                            {"mark < 2u >", 1},
                                                            {"mark<(int)2>", 1},
                                                            {"void mark<(int)-3>(int *)", 2},
                                                            {"copy", 3},
                                                            {"ns::copy<float4,8,true>", 3},
                                                            {"add(const float*, size_t)", 4},
                                                            {"add(unsigned*)", 5},
                                                            {"hidden", 6},
                                                            {"<unnamed>::hidden", 6},
                                                            {"(anonymous namespace)::hidden()", 6},
                                                            {"ns::plain", 7}};
  for (const auto& [name, index] : cases)
    EXPECT_THAT(kernels_named(module, name), ElementsAre(index)) << name;
  EXPECT_THAT(kernels_named(module, "mark"), ElementsAre(1, 2));
  for (const char* name : {"helper", "opy", "mark<4>", "", ")(<"}) {
    EXPECT_THAT(kernels_named(module, name), IsEmpty()) << name;
  }
}

TEST(Names, AMissListsWhatThereIs) {
  const Module module = many_kernels();
  EXPECT_THAT([&] { find_kernel(module, "plane"); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("'plane'"), HasSubstr("plain, mark<2>"))));
  EXPECT_THAT([&] { find_kernel(module, "add"); },
              ThrowsMessage<InputError>(HasSubstr("add(unsigned int*)")));
}

TEST(Names, ShortNamesAreThoseOfTheSource) {
  EXPECT_EQ(short_name("_ZZ9transposePfE4tile"), "tile");
  EXPECT_EQ(short_name("_ZZ5tiledILi32ELi33EEfPKfS1_iE5right"), "right");
  EXPECT_EQ(short_name("_ZN2ns4copyI6float4Lj8ELb1EEEvPKT_"), "copy");
  EXPECT_EQ(short_name("_ZN4demo5saxpy17h0123456789abcdefE"), "saxpy");
  EXPECT_EQ(short_name("_Znonsense"), "_Znonsense");
}

}  // namespace
}  // namespace warpglass::ptx
