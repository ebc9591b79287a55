#include <gtest/gtest.h>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

/// The classes among 1,200 blocks that each load the word whose index `formula` leaves in %r1.
size_t classes_for(const std::string& formula) {
  Surveyed surveyed({.body = formula + load_word("%r1"), .blocks = 1200});
  EXPECT_EQ(surveyed.differences(), "") << formula;
  return surveyed.census.classes.size();
}

TEST(AffineRules, FollowSumsAndProductsWithAConstant) {
  EXPECT_EQ(classes_for("mad.lo.u32 %r1, %id, 7, 5;"), 1);
  EXPECT_EQ(classes_for("shl.b32 %r1, %id, 2; sub.u32 %r1, 1000000, %r1;"), 1);
  EXPECT_EQ(classes_for("not.b32 %r1, %id; add.u32 %r1, %r1, 40000;"), 1);
  EXPECT_EQ(classes_for("mul.lo.u32 %r1, %first, %first;"), 1200);
  EXPECT_EQ(classes_for("mov.u32 %r2, %tid.x; mul.lo.u32 %r1, %first, %r2;"), 1200);
}

TEST(AffineRules, EndAClassWhereANumberWrapsRound) {
  EXPECT_EQ(classes_for("add.u32 %r1, %id, -3200;"), 2);
  EXPECT_EQ(classes_for("add.u32 %r1, %id, -3210;"), 3);
  EXPECT_EQ(classes_for("cvt.u16.u32 %h1, %id; cvt.u32.u16 %r1, %h1;"), 1);
  EXPECT_EQ(classes_for("cvt.u16.u32 %h1, %id; cvt.s32.s16 %r1, %h1; add.u32 %r1, %r1, 32768;"), 2);
}

TEST(AffineRules, FollowAnOrOfWhichOnlyTheSignIsTested) {
  const std::string signs = "add.s32 %r2, %id, -3200; sub.s32 %r3, 31999, %id; or.b32 %r4, %r2, %r3;";
  for (const std::string test : {"setp.lt.s32 %p1, %r4, 0;", "setp.gt.s32 %p1, %r4, -1;"})
    EXPECT_EQ(classes_for(signs + test + "selp.u32 %r1, 0, %id, %p1;"), 3) << test;
  EXPECT_GT(classes_for(signs + "setp.lt.s32 %p1, %r4, 0; selp.u32 %r1, 0, %r4, %p1;"), 100);
  EXPECT_GT(classes_for(signs + "setp.lt.s32 %p1, %r4, 30000; selp.u32 %r1, 0, %id, %p1;"), 100);
}

TEST(AffineRules, EndAClassWhereAComparisonChanges) {
  EXPECT_EQ(classes_for("min.u32 %r1, %id, 6400;"), 3);
  EXPECT_EQ(classes_for("sub.u32 %r1, %id, 100; max.s32 %r1, %r1, 0;"), 3);
  EXPECT_EQ(classes_for("sub.u32 %r1, %id, 100; max.u32 %r1, %r1, 0;"), 3);
  EXPECT_EQ(classes_for("setp.eq.u32 %p1, %first, 70; selp.b32 %r1, 0, %id, %p1;"), 3);
  EXPECT_EQ(classes_for("mov.u32 %r1, 0; setp.lt.u32 %p1, %first, 70; @%p1 mov.u32 %r1, %id;"), 2);
}

TEST(AffineRules, FollowQuotientsAndRemaindersUntilTheyCarry) {
  EXPECT_EQ(classes_for("div.u32 %r1, %id, 8;"), 1);
  EXPECT_EQ(classes_for("shr.s32 %r1, %id, 5;"), 1);
  EXPECT_EQ(classes_for("rem.u32 %r1, %first, 512;"), 3);
  EXPECT_EQ(classes_for("and.b32 %r1, %first, 511;"), 3);
  EXPECT_EQ(classes_for("div.s32 %r1, %first, 100;"), 12);
  // A negative quotient rounds the other way, so each of those blocks is traced.
  EXPECT_EQ(classes_for("sub.u32 %r1, %id, 320; div.s32 %r1, %r1, 8; add.u32 %r1, %r1, 40;"), 11);
}

TEST(AffineRules, FollowBitsThatDoNotOverlap) {
  EXPECT_EQ(classes_for("shl.b32 %r1, %first, 5; mov.u32 %r2, %tid.x; or.b32 %r1, %r1, %r2;"), 1);
  EXPECT_EQ(classes_for("xor.b32 %r1, %id, 5;"), 1);
  EXPECT_EQ(classes_for("and.b32 %r1, %id, -8;"), 1);
  EXPECT_EQ(classes_for("xor.b32 %r1, %first, 256;"), 5);
}

TEST(AffineRules, IgnoreAnIrregularNumberUntilItIsUsed) {
  const std::string hash = "mul.lo.u32 %r2, %id, 2654435761; shr.u32 %r3, %r2, 15; xor.b32 %r2, %r2, %r3;";
  const auto used_from = [&](const std::string& block) {
    return hash + "mov.u32 %r1, 0; top: setp.lt.u32 %p1, %first, " + block + "; @%p1 bra next;" +
           load_word("%r2") + "next: add.u32 %r1, %r1, 1; setp.lt.u32 %p2, %r1, 9; @%p2 bra top;";
  };
  EXPECT_EQ(classes_for(used_from("1200")), 1);
  EXPECT_EQ(classes_for(used_from("1190")), 11);
}

}  // namespace
}  // namespace warpglass::testing
