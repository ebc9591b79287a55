#include <gmock/gmock.h>

#include "core/compile/toolkit.h"

namespace warpglass::compile {
namespace {

TEST(Targets, AreTheDevicesOwnOrItsChoiceAmongTheBuilds) {
  const auto chosen = [](uint32_t device, std::vector<std::string> offered = {}, uint32_t version = 13) {
    std::vector<std::string> notes;
    const Toolkit toolkit{"", version, {75, 80, 86, 90, 100, 103, 120}};
    const std::string name =
        target_for(toolkit, {.offered_architectures = std::move(offered)}, device, notes).name();
    return notes.empty() ? name : name + " noted";
  };
  EXPECT_EQ(chosen(80), "80");
  EXPECT_EQ(chosen(90), "90a");
  EXPECT_EQ(chosen(90, {}, 11), "90");
  EXPECT_EQ(chosen(121), "120 noted");
  EXPECT_EQ(chosen(70), "75 noted");
  EXPECT_EQ(chosen(90, {"sm_80", "compute_90a", "sm_90"}), "90a");
  EXPECT_EQ(chosen(100, {"sm_80", "compute_90a"}), "80 noted");
  EXPECT_EQ(chosen(103, {"sm_100f", "sm_100a"}), "100f noted");
  EXPECT_EQ(chosen(120, {"sm_100f", "sm_52"}), "120a noted");
  EXPECT_EQ(chosen(86, {"all"}), "86");
  EXPECT_EQ(chosen(86, {"all-major"}), "80 noted");
}

}  // namespace
}  // namespace warpglass::compile
