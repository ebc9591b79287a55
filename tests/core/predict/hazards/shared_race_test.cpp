#include "tests/core/predict/hazards/hazards_fixture.h"

namespace warpglass::testing {
namespace {

TEST(SharedRace, NamesBothAccessesAndComesFirst) {
  const report::Finding race = run(on_tile(kPut + kGet)).kernel().findings.value().at(0);
  EXPECT_THAT(race, is(Rule::race, "'tile'"));
  EXPECT_THAT(race.advice, HasSubstr("__syncthreads()"));
  const std::vector<report::HazardAccess>& accesses = race.accesses.value();
  ASSERT_EQ(accesses.size(), 2U);
  EXPECT_EQ(std::tuple(accesses[0].thread, accesses[0].action), std::tuple(0U, "reads tile+128"));
  EXPECT_EQ(std::tuple(accesses[1].thread, accesses[1].action), std::tuple(32U, "writes tile+128"));
  EXPECT_EQ(accesses[0].line, accesses[1].line + 1);
}

TEST(SharedRace, ALoopNeedsABarrierAfterItsLoadsToo) {
  EXPECT_THAT(hazards_of(on_tile(in_loop(kPut + kBarrier + kGet))), ElementsAre(is(Rule::race)));
  EXPECT_THAT(hazards_of(on_tile(in_loop(kPut + kBarrier + kGet + kBarrier))), IsEmpty());
}

TEST(SharedRace, AWarpSyncOrdersOnlyItsOwnLanes) {
  const std::string sync = "bar.warp.sync -1;\n";
  EXPECT_THAT(hazards_of(on_tile(kPut + kGetNext)), ElementsAre(is(Rule::race, "__syncwarp()")));
  EXPECT_THAT(hazards_of(on_tile(kPut + sync + kGetNext)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(kPut + sync + kGet)), ElementsAre(is(Rule::race, "Two warps")));
}

TEST(SharedRace, TilesOfAWarpMeetApart) {
  const std::string sync = "and.b32 %r3, %r8, 16; shl.b32 %r3, 0xffff, %r3; bar.warp.sync %r3;\n";
  EXPECT_THAT(hazards_of(on_tile(kPut + sync + kGetNext)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(kPut + sync + "xor.b32 %r11, %r9, 64;" + kGetNext)),
              ElementsAre(is(Rule::race)));
}

TEST(SharedRace, TheCompilerMayLoadALeadersScalarInEveryThread) {
  const auto selected = [](const std::string& operands) {
    return hazards_of(
        on_tile("setp.eq.u32 %p0, %r8, 0; @%p0 st.shared.u32 [tile], %r1;\nld.shared.u32 %r2, [tile]; "
                "selp.u32 %r3, " +
                operands + ", %p0; st.global.u32 [%own], %r3;"));
  };
  EXPECT_THAT(selected("%r2, 0"), IsEmpty());
  EXPECT_THAT(selected("0, %r2"), ElementsAre(is(Rule::race)));
}

TEST(SharedRace, LanesMayMeetFromTwoBranches) {
  EXPECT_THAT(hazards_of(on_tile(R"(
    and.b32 %r3, %r8, 1; setp.eq.u32 %p0, %r3, 0; @%p0 bra even;
    st.shared.u32 [%r9], %r1; bar.warp.sync -1; bra done;
    even: bar.warp.sync -1;)" + kGetNext +
                                 "done:")),
              IsEmpty());
}

TEST(SharedRace, AWarpMayRelyOnVolatileOrOnLockStep) {
  EXPECT_THAT(hazards_of(on_tile(kPut + "ld.volatile.shared.u32 %r2, [%r11];")), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(kPut + "ld.volatile.shared.u32 %r2, [%r10];")), ElementsAre(is(Rule::race)));
  Snippet old = on_tile(kPut + kGetNext);
  old.target = "sm_60";
  EXPECT_THAT(hazards_of(old), IsEmpty());
}

TEST(SharedRace, VolatileDataIsNoFlagThoughSharedMemorySteers) {
  const std::string steer = "ld.shared.u32 %r3, [%r9]; setp.eq.u32 %p0, %r3, 5; @%p0 ret;\n";
  EXPECT_THAT(hazards_of(on_tile("st.volatile.shared.u32 [%r9], %r8;\n" + steer +
                                 "ld.volatile.shared.u32 %r2, [%r10]; st.shared.u32 [%r9 + 512], %r2;")),
              ElementsAre(is(Rule::race)));
}

TEST(SharedRace, AVolatileFlagOrdersWhatCameBefore) {
  EXPECT_THAT(hazards_of(on_tile("st.shared.u32 [%r9 + 512], 0;\n" + kBarrier + kPut + R"(
    st.volatile.shared.u32 [%r9 + 512], 1;
    wait: ld.volatile.shared.u32 %r3, [%r10 + 512]; setp.eq.u32 %p0, %r3, 0; @%p0 bra wait;
  )" + kGet)),
              IsEmpty());
}

TEST(SharedRace, BytesOfOneWordAreApart) {
  const std::string put = "add.u32 %r3, %r12, %r8; st.shared.u8 [%r3], %r1;\n";
  EXPECT_THAT(hazards_of(on_tile(put + "ld.shared.u8 %r2, [%r3];")), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(put + "ld.shared.u32 %r2, [tile + 32];")), ElementsAre(is(Rule::race)));
}

TEST(SharedRace, GenericAddressesAreFollowed) {
  EXPECT_THAT(
      hazards_of(on_tile("cvt.u64.u32 %d0, %r9; cvta.shared.u64 %d0, %d0; st.u32 [%d0], %r1;\n" + kGet)),
      ElementsAre(is(Rule::race)));
}

TEST(SharedRace, ANamedBarrierOrdersArrivalsBeforeWaits) {
  const auto handed = [](const std::string& producer) {
    return hazards_of(on_tile("setp.lt.u32 %p0, %r8, 32; @%p0 bra consume;\n" + producer +
                              "ret;\nconsume: bar.sync 1, 64;\n" + kGet));
  };
  EXPECT_THAT(handed(kPut + "bar.arrive 1, 64;\n"), IsEmpty());
  EXPECT_THAT(handed("bar.arrive 1, 64;\n" + kPut), ElementsAre(is(Rule::race)));
}

TEST(SharedRace, AnMbarrierOrdersThoseWhoWaitForIt) {
  const std::string init =
      "setp.eq.u32 %p0, %r8, 0; @%p0 mbarrier.init.shared.b64 [tile + 512], 64;\n" + kBarrier;
  const std::string arrive = "mbarrier.arrive.shared.b64 %d0, [tile + 512];\n";
  const std::string wait = "wait: mbarrier.test_wait.shared.b64 %p1, [tile + 512], %d0; @!%p1 bra wait;\n";
  EXPECT_THAT(hazards_of(on_tile(init + kPut + arrive + wait + kGet)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(init + kPut + arrive + kGet + wait)), ElementsAre(is(Rule::race)));
}

TEST(SharedRace, ALockOrdersItsHolders) {
  const std::string init = "st.shared.u32 [%r9], 0;\n" + kBarrier;
  const std::string take =
      "take: atom.shared.cas.b32 %r3, [tile], 0, 1; setp.ne.u32 %p0, %r3, 0; @%p0 bra take;\n";
  const std::string add =
      "ld.shared.u32 %r2, [tile + 4]; add.u32 %r2, %r2, 1; st.shared.u32 [tile + 4], %r2;\n";
  const std::string drop = "st.shared.u32 [tile], 0;\n";
  EXPECT_THAT(hazards_of(on_tile(init + take + add + drop)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(init + take + drop + add)), ::testing::Contains(is(Rule::race)));
}

TEST(SharedRace, AtomicsRaceOnlyWithPlainAccesses) {
  const std::string clear = "st.shared.u32 [%r9], 0;\n";
  const std::string count = "red.shared.add.u32 [tile + 128], 1;\n";
  EXPECT_THAT(hazards_of(on_tile(clear + kBarrier + count + kBarrier + kGet)), IsEmpty());
  EXPECT_THAT(hazards_of(on_tile(clear + count + kBarrier + kGet)), ElementsAre(is(Rule::race)));
  EXPECT_THAT(hazards_of(on_tile(clear + kBarrier + count + kGet)), ElementsAre(is(Rule::race)));
}

TEST(SharedRace, ALoadMayPrepareAnAtomic) {
  EXPECT_THAT(hazards_of(on_tile("st.shared.u32 [%r9], 0;" + kBarrier + R"(
    ld.shared.u32 %r2, [tile]; setp.gt.u32 %p0, %r8, %r2;
    @%p0 red.shared.max.u32 [tile], %r8;)")),
              IsEmpty());
}

}  // namespace
}  // namespace warpglass::testing
