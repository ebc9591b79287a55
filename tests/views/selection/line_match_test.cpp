#include <gmock/gmock.h>

#include "views/selection/line_match.h"

namespace warpglass::views {
namespace {

using ::testing::ElementsAre;

report::Kernel kernel_of_lines(const std::vector<std::string>& texts, const std::string& file = "k.cu") {
  report::Kernel kernel;
  for (const std::string& text : texts)
    kernel.lines.push_back({{}, file, static_cast<uint32_t>(kernel.lines.size() + 1), text});
  return kernel;
}

TEST(LineMatching, FollowsLinesThatAreShiftedMovedEditedOrRepeated) {
  const report::Kernel before = kernel_of_lines(
      {"a = in[i];", "sync();", "sum += x[row * n + k];", "sync();", "gone[j]++;", "out[i] = sum;"});
  const report::Kernel after = kernel_of_lines(
      {"out[i] = sum;", "\ta=in[i];\r", "sync();", "t = fresh[0];", "sum += x[k * n + row];", "sync();"},
      "other/copy.cu");
  EXPECT_THAT(match_lines(before, after), ElementsAre(1, 2, 4, 5, std::nullopt, 0));
}

TEST(LineMatching, GoesByNumberOnlyWithNoTextAndInTheSameFile) {
  EXPECT_THAT(match_lines(kernel_of_lines({"", ""}), kernel_of_lines({"a[i] = 0;"}, "/tmp/k.cu")),
              ElementsAre(0, std::nullopt));
  EXPECT_THAT(match_lines(kernel_of_lines({""}), kernel_of_lines({""}, "j.cu")), ElementsAre(std::nullopt));
  EXPECT_THAT(match_lines(kernel_of_lines({"a[i] = 0;"}), kernel_of_lines({"return tile[y];"})),
              ElementsAre(std::nullopt));
}

}  // namespace
}  // namespace warpglass::views
