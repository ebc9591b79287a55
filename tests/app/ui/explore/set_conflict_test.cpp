#include "tests/app/ui/explore/arrays_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

// A warp reads the same line of `left` and of `right` in turn, and a line of `other` that is in another set.
constexpr auto kAlternating = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry alternate(.param .u64 left, .param .u64 right, .param .u64 other) {
  .reg .pred %p; .reg .b32 %r<8>; .reg .b64 %rd<8>;
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd0, %r1, 4;
  ld.param.u64 %rd1, [left];  add.s64 %rd1, %rd1, %rd0;
  ld.param.u64 %rd2, [right]; add.s64 %rd2, %rd2, %rd0;
  ld.param.u64 %rd3, [other]; add.s64 %rd3, %rd3, %rd0;
  mov.u32 %r2, 0;
again:
  ld.global.u32 %r3, [%rd1+1024];
  ld.global.u32 %r4, [%rd2+1024];
  add.u32 %r5, %r3, %r4;
  st.global.u32 [%rd3], %r5;
  add.u32 %r2, %r2, 1;
  setp.lt.u32 %p, %r2, 500;
  @%p bra again;
  ret;
}
)";

constexpr auto kDirectMapped = R"(source = "alternate.ptx"
[set]
"l1.sets" = 32
"l1.ways" = 1
"l1.index" = "modulo"
[buffers]
left = { type = "u32", shape = [32, 32], fill = 1 }
right = { type = "u32", shape = [32, 32], fill = 1 }
other = { type = "u32", shape = [32, 32] }
[[launch]]
kernel = "alternate"
grid = [1]
block = [32]
args = ["left", "right", "other"]
)";

class SetConflict : public Exploring {
 protected:
  /// Clicks the first spot of the figure that would make such a pick.
  void click_where(const std::function<bool(const views::Pick&)>& is_wanted) {
    for (int y = 0; y < plot().height(); y += 2) {
      const QPoint at(plot().width() / 4, y);
      if (!is_wanted(plot().probe_at(at).pick)) continue;
      QTest::mouseClick(&plot(), Qt::LeftButton, {}, at);
      return settle();
    }
    FAIL() << "nothing in the figure leads there: " << remarks();
  }
};

TEST_F(SetConflict, TheMouseTracesItToItsTwoArrays) {
  folder.write("alternate.ptx", kAlternating);
  open(folder.write("alternate.toml", kDirectMapped));
  show_view("Sets");
  choose("level", "L1");
  EXPECT_THAT(plot().figure().title, HasSubstr("uneven"));
  click_where([](const views::Pick& pick) { return pick.sets && pick.sets->group == 8; });
  EXPECT_THAT(remarks(), HasSubstr("left evicts right"));
  EXPECT_THAT(remarks(), HasSubstr("right evicts left"));

  click_where([](const views::Pick& pick) { return pick.view == "arrays"; });
  const QRgb marked = QColor::fromRgb(views::colour::kOrange).rgb();
  EXPECT_EQ(colour_at("left", {4.5, 8.6}), marked);
  EXPECT_EQ(colour_at("right", {4.5, 8.6}), marked);
  EXPECT_NE(colour_at("left", {4.5, 12.6}), marked);
  EXPECT_NE(colour_at("other", {4.5, 0.6}), marked);
}

}  // namespace
}  // namespace warpglass::ui
