#include "tests/core/analysis/reuse/history_fixture.h"

namespace warpglass::analysis {
namespace {

/// Lines in order of their last touch: a distance is how deep the line lies.
class NaiveStack {
 public:
  std::optional<uint32_t> touch(events::LineId line) {
    const auto found = std::find(lines_.rbegin(), lines_.rend(), line);
    if (found == lines_.rend()) {
      lines_.push_back(line);
      return std::nullopt;
    }
    std::rotate(std::prev(found.base()), found.base(), lines_.end());
    return found - lines_.rbegin();
  }

 private:
  std::vector<events::LineId> lines_;
};

std::optional<uint32_t> distance_of(const Touch& touch) {
  return touch.line == Toucher::nobody ? std::nullopt : std::optional(touch.distance);
}

TEST(ReuseDistance, BothHistoriesMatchANaiveStackOnRandomTraces) {
  std::mt19937 random(4);
  SmHistory sm(1, 1);
  DeviceHistory device;
  device.begin_launch();
  NaiveStack naive;
  for (int step = 0; step < 25'000; ++step) {
    std::vector<events::LineAccess> lines(1 + random() % kWarpSize);
    std::vector<events::L2Access> accesses;
    accesses.reserve(lines.size());
    for (events::LineAccess& line : lines)
      accesses.push_back({{}, line = {.line = draw_line(random), .sectors = 1}});
    const std::vector<Touch> in_sm = touch_in(sm, lines, 0, 0);
    for (size_t done = 0; done < lines.size();) {
      const DeviceTouches& in_device = device.touch_some(std::span(accesses).subspan(done));
      for (size_t i = 0; i < in_device.count; ++i) {
        const auto expected = naive.touch(lines[done].line);
        ASSERT_EQ(distance_of(in_sm[done++]), expected) << step;
        ASSERT_EQ(distance_of(in_device[i]), expected) << step;
      }
    }
  }
}

TEST(ReuseDistance, AnSmKnowsLinesPastItsHorizonAsFarButNotCold) {
  constexpr uint32_t kLines = 300'000;
  SmHistory sm(1, 1);
  for (uint32_t line = 0; line < kLines; ++line) {
    sm.set_resident_blocks(std::array<uint64_t, 1>{line / 1000});
    ASSERT_EQ(touch_in(sm, {.line = line, .sectors = 1}, 0, 0).line, Toucher::nobody);
  }
  EXPECT_EQ(touch_in(sm, {.line = kLines - SmHistory::kHorizon, .sectors = 1}, 0, 0).distance,
            SmHistory::kHorizon - 1);
  const Touch far = touch_in(sm, {.line = 7, .sectors = 3}, 0, 0);
  EXPECT_GE(far.distance, SmHistory::kHorizon);
  EXPECT_EQ(far.sectors_of(Toucher::other_block), 1);
  EXPECT_EQ(far.sectors_of(Toucher::nobody), 2);
  EXPECT_EQ(sm.distinct_lines(), kLines);
}

}  // namespace
}  // namespace warpglass::analysis
