#include "core/report/number_lists.h"

#include <gmock/gmock.h>

namespace warpglass::report {
namespace {

const std::string kSixteen = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,9999999999999999999";

TEST(NumberLists, TakesLongListsOfWholeNumbers) {
  const std::string json = R"({"a":[[)" + kSixteen + R"(],[1,2]],"b":[)" + kSixteen + ",7]}";
  const NumberLists lists(json);
  EXPECT_EQ(lists.rest(), R"({"a":[{"taken list":0},[1,2]],"b":{"taken list":1}})");
  const std::vector<uint64_t> numbers = NumberLists::numbers_in(lists.list(1).value_or(""));
  ASSERT_EQ(numbers.size(), 17);
  EXPECT_THAT(std::vector(numbers.begin() + 14, numbers.end()),
              ::testing::ElementsAre(14, 9999999999999999999U, 7));
  EXPECT_FALSE(lists.list(2));
}

TEST(NumberLists, LeavesTextsAndAnythingDoubtfulToTheParser) {
  for (const char* end : {",]", ",,1]", ",01]", ",-1]", ",1.5]", ",1e3]", "9]", "}", ""}) {
    const std::string json = "[" + kSixteen + end;
    EXPECT_EQ(NumberLists(json).rest(), json);
  }
  const std::string text = R"(["a\"[)" + kSixteen + R"(]"])";
  EXPECT_EQ(NumberLists(text).rest(), text);
}

}  // namespace
}  // namespace warpglass::report
