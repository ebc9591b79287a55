#include "core/base/parallel.h"

#include <gmock/gmock.h>

#include <stdexcept>
#include <vector>

namespace warpglass {
namespace {

TEST(Parallel, RunsEachTaskOnce) {
  for (const size_t count : {0, 1, 1001}) {
    std::vector<int> calls(count);
    for_each_in_parallel(count, [&](size_t number) { ++calls.at(number); });
    EXPECT_THAT(calls, ::testing::Each(1));
  }
}

TEST(Parallel, PassesOnTheFirstFailure) {
  const auto fail = [](size_t number) {
    if (number % 100 == 7) throw std::runtime_error(std::to_string(number));
  };
  EXPECT_THAT([&] { for_each_in_parallel(1000, fail); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::StrEq("7")));
}

}  // namespace
}  // namespace warpglass
