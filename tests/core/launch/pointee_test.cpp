#include <gmock/gmock.h>

#include "core/launch/pointee.h"

namespace warpglass::launch {
namespace {

TEST(Pointees, AreKnownAsASourceSpellsThem) {
  for (const auto& [type, element] :
       std::vector<std::pair<std::string, std::string>>{{"const unsigned*", "u32"},
                                                        {"std::int64_t*", "i64"},
                                                        {"size_t const*", "u64"},
                                                        {"*mut f32", "f32"},
                                                        {"unsigned long long int*", "u64"},
                                                        {"const half2*", "f16"},
                                                        {"float(*)[8]", "f32"}})
    EXPECT_EQ(pointee_of(type).value_or(Pointee{find_element("bool")}).element->name, element) << type;
  for (const char* type : {"real*", "u64", "float (*)(int)", "float*const*"})
    EXPECT_FALSE(pointee_of(type)) << type;
}

}  // namespace
}  // namespace warpglass::launch
