#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(Fusion, MatchesTheFusedKernelWhateverTheBlocks) {
  launch::LaunchFile by_hand = example("maps");
  by_hand.launches.pop_back();
  by_hand.launches[0].kernel = "scale_add_and_clamp";
  by_hand.launches[0].arguments = {{"100000"}, {"x"}, {"bias"}, {"y"}, {"3.0"}};
  const Prediction rewritten = predicted(by_hand, {}, {"y"});
  for (const uint32_t block : {256, 64, 1024}) {
    launch::LaunchFile file = example("maps");
    file.launches[0].block = {block, 1, 1};
    const Prediction changed = predicted(file, {"fuse:scaled"}, {"y"});
    ASSERT_EQ(changed.report.kernels.size(), 1);
    EXPECT_EQ(changed.report.kernels[0].name, "scale + add_and_clamp");
    EXPECT_EQ(counts_of(changed.report.kernels[0]), counts_of(rewritten.report.kernels[0]));
    EXPECT_EQ(changed.kept_buffers.at("y"), rewritten.kept_buffers.at("y"));
  }
}

TEST(Fusion, JoinsLongerChains) {
  launch::LaunchFile file = example("maps");
  file.launches.push_back(file.launches[0]);
  file.launches.back().arguments = {{"100000"}, {"y"}, {"x"}, {"0.5"}};
  const Prediction changed = predicted(file, {"fuse:scaled", "fuse:y"}, {"x"});
  ASSERT_EQ(changed.report.kernels.size(), 1);
  EXPECT_EQ(changed.report.kernels[0].counters.at(kGlobalSectors), 3 * 100000 / 8);
  EXPECT_EQ(changed.kept_buffers.at("x"), predicted(file, {}, {"x"}).kept_buffers.at("x"));
}

TEST(Fusion, IsRefusedWhereItWouldChangeTheResult) {
  const auto with_second = [](const std::vector<launch::Argument>& arguments) {
    launch::LaunchFile file = example("maps");
    file.launches[1].arguments = arguments;
    return file;
  };
  EXPECT_THAT(refusal_of(with_second({{"99999"}, {"scaled+4"}, {"bias"}, {"y"}}), {"fuse:scaled"}),
              AllOf(HasSubstr("maps.cu:10"), HasSubstr("did not write itself")));
  EXPECT_THAT(refusal_of(with_second({{"99999"}, {"scaled"}, {"bias"}, {"x+4"}}), {"fuse:scaled"}),
              AllOf(HasSubstr("'x'"), HasSubstr("another thread")));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:x"}), HasSubstr("no launch before it"));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:y"}), HasSubstr("for the next to read"));
  EXPECT_THAT(refusal_of(example("maps"), {"fuse:scaled"}, {"scaled"}), HasSubstr("never reach memory"));

  launch::LaunchFile read_later = example("maps");
  read_later.launches.insert(read_later.launches.end(), 2, read_later.launches[1]);
  read_later.launches[2].arguments[1] = {"x"};
  EXPECT_THAT(refusal_of(read_later, {"fuse:scaled"}), HasSubstr("launch 4"));

  launch::LaunchFile tiled = small_transpose("transpose_tiled");
  tiled.launches.push_back(tiled.launches[0]);
  std::swap(tiled.launches[1].arguments[0], tiled.launches[1].arguments[1]);
  EXPECT_THAT(refusal_of(tiled, {"fuse:out"}), HasSubstr("barrier"));
}

}  // namespace
}  // namespace warpglass::what_if_test
