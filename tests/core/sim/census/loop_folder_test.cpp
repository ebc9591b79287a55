#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

/// Repeats the body while the counter, which starts at 0, is below the limit.
std::string counted_loop(const std::string& counter, const std::string& limit, const std::string& body) {
  return "{ mov.u32 " + counter + ", 0; top: " + body + "add.u32 " + counter + ", " + counter +
         ", 1; setp.lt.u32 %p0, " + counter + ", " + limit + "; @%p0 bra top; }";
}

double share_traced(const Snippet& snippet, const SurveyOptions& options = {}) {
  Surveyed surveyed(snippet, options);
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_TRUE(surveyed.census.has_completed());
  return surveyed.traced_share();
}

TEST(LoopFolder, FoldsAGridStrideLoopWithARaggedEnd) {
  Surveyed surveyed({.body = "mov.u32 %r1, %id; top: " + load_word("%r1") +
                             "add.u32 %r1, %r1, 2560; setp.lt.s32 %p0, %r1, 500003; @%p0 bra top;",
                     .blocks = 40,
                     .threads = 64});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(surveyed.census.classes.size(), 3);
  EXPECT_LT(surveyed.traced_share(), 0.005);
}

TEST(LoopFolder, FoldsATiledProductWithBarriers) {
  const std::string inner = counted_loop(
      "%r2", "32", "mad.lo.u32 %r5, %r2, 132, %r4; ld.shared.u32 %r6, [%r5]; add.u32 %r7, %r7, %r6;");
  const std::string tile = "mad.lo.u32 %r3, %r1, 64, %id; mad.lo.u32 %r3, %r8, 8192, %r3;" +
                           load_word("%r3") + "st.shared.u32 [%r4], %r15; bar.sync 0;" + inner +
                           "bar.sync 0;";
  Surveyed surveyed({.body = "mov.u32 %r8, %ctaid.y; mov.u32 %r4, %tid.x; shl.b32 %r4, %r4, 2;" +
                             counted_loop("%r1", "40", tile),
                     .declarations = ".shared .align 4 .b8 tile[8192];",
                     .blocks = 4,
                     .threads = 64,
                     .shared_bytes = 8192},
                    {.grid_y = 5});
  EXPECT_EQ(surveyed.differences(), "");
  EXPECT_EQ(surveyed.census.classes.size(), 1);
  EXPECT_LT(surveyed.traced_share(), 0.002);
}

TEST(LoopFolder, FoldsLoopsThatRotateAmongBuffers) {
  for (const char* choice : {"and.b32 %r2, %r1, 1;", "xor.b32 %r2, %r2, 1;", "rem.u32 %r2, %r1, 3;"}) {
    const std::string body =
        std::string(choice) + "mad.lo.u32 %r3, %r2, 999, %id;" + load_word("%r3") + "bar.sync 0;";
    EXPECT_LT(share_traced({.body = "mov.u32 %r2, 0;" + counted_loop("%r1", "3001", body), .threads = 64}),
              0.02)
        << choice;
  }
}

TEST(LoopFolder, FoldsTheInnerLoopOfATriangle) {
  const std::string row = counted_loop("%r2", "%r1", "mad.lo.u32 %r3, %r1, 201, %r2;" + load_word("%r3"));
  EXPECT_LT(share_traced({.body = counted_loop("%r1", "200", row)}), 0.1);
}

TEST(LoopFolder, FoldsBetweenTheExitsOfLanes) {
  const std::string body = "mad.lo.u32 %r3, %r1, 32, %id;" + load_word("%r3");
  EXPECT_LT(share_traced({.body = "mad.lo.u32 %r2, %id, 300, 1;" + counted_loop("%r1", "%r2", body)}), 0.05);
}

TEST(LoopFolder, FoldsAsManyLoopsAsThereAreDimensions) {
  std::string nest = "add.u32 %r8, %r8, 3;" + load_word("%r8");
  for (uint32_t depth = 0; depth <= sim::kMaxFoldedLoops; ++depth)
    nest = counted_loop("%r" + std::to_string(depth), "7", nest);
  EXPECT_LT(share_traced({.body = "mov.u32 %r8, %id;" + nest}), 0.3);
}

TEST(LoopFolder, GivesUpATrialThatLogsTooMuch) {
  const std::string squares = counted_loop("%r2", "9000", "mul.lo.u32 %r3, %r2, %r2;" + load_word("%r3"));
  EXPECT_GE(share_traced({.body = counted_loop("%r1", "5", squares), .threads = 1}), 1);
}

// In block 0 the index stays 0, so only its slope shows that the other blocks' strides grow.
TEST(LoopFolder, SeesASlopeGrowInSomeLanes) {
  const std::string doubling = "@%p1 add.u32 %r2, %r2, %r2; @!%p1 bra next;" + load_word("%r2") + "next:";
  const std::string opening =
      "mov.u32 %r3, %tid.x; setp.lt.u32 %p1, %r3, 5; mov.u32 %r2, 0; @%p1 mov.u32 %r2, %first;";
  share_traced({.body = opening + counted_loop("%r1", "20", doubling), .blocks = 6});
}

// The exact run lets the waiting lanes go ahead once the others have spun for long enough.
TEST(LoopFolder, StopsWhereALoopOnALoadedValueYields) {
  const std::string body =
      "ld.global.u32 %r2, [%in]; mov.u32 %r4, %id; setp.lt.u32 %p1, %id, 5; @%p1 bra join;" +
      counted_loop("%r1", "%r2", "add.u32 %r4, %r4, 1;") + "join: " + load_word("%r4");
  EXPECT_LT(share_traced({.body = body, .in = {140'000}}), 0.01);
}

// Each call runs three iterations of one loop, and goes on from where the last call stopped.
TEST(LoopFolder, DoesNotJoinTheIterationsOfDifferentCalls) {
  std::string calls = "mov.u32 %r1, 0; mov.u64 %d1, advance;";
  for (int call = 0; call < 12; ++call) calls += "call (%r1), %d1, (%out, %r1), shape;";
  share_traced({.body = "shape: .callprototype (.reg .b32 _) _ (.reg .b64 _, .reg .b32 _);" + calls,
                .declarations = R"(.func (.reg .b32 last) advance(.reg .b64 base, .reg .b32 from) {
      .reg .pred p; .reg .b32 at, word, odd; .reg .b64 address;
      mov.u32 at, from;
      top: mad.wide.u32 address, at, 4, base; ld.global.u32 word, [address];
      add.u32 at, at, 1; and.b32 odd, at, 1; setp.eq.u32 p, odd, 0; @p bra done;
      setp.lt.u32 p, at, 1000; @p bra top;
      done: mov.u32 last, at; ret; })"});
}

TEST(LoopFolder, RefusesALaunchOfTooManySteps) {
  const auto is_refused = ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("over 1e+15 warp"));
  const std::string billion = counted_loop("%r1", "1000000000", "");
  EXPECT_THAT([&] { Surveyed({.body = counted_loop("%r2", "1000000000", billion)}); }, is_refused);
  EXPECT_THAT([&] { Surveyed({.body = billion, .blocks = 1'000'000}); }, is_refused);
  EXPECT_TRUE(Surveyed({.body = billion, .blocks = 100'000}).census.has_completed());
}

}  // namespace
}  // namespace warpglass::testing
