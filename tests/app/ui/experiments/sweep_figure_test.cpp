#include <gmock/gmock.h>

#include "app/ui/experiments/sweep_figure.h"

namespace warpglass::ui {
namespace {

TEST(SweepFigure, RemarksOnRefusalsAndWarnings) {
  sweep::Results results{.keys = {"block"}, .total_points = 2};
  results.points = {
      {.index = 0,
       .values = {"32"},
       .status = "completed",
       .kernels = {{.counters = {{"findings", 1}}, .warnings = {"doubt"}}}},
      {.index = 1, .values = {"2048"}, .status = "refused", .reason = "k.toml:8: a/b is too large"}};
  const views::Figure figure = sweep_figure({sweep::parse_axis("block=32,2048")}, results, {"findings"}, "k");
  EXPECT_EQ(figure.remarks.at(0).text, "block=2048: k.toml:8: a/b is too large");
  EXPECT_EQ(figure.remarks.at(1).text, "doubt");
}

}  // namespace
}  // namespace warpglass::ui
