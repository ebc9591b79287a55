#include <gmock/gmock.h>

#include <numeric>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using namespace report::counter;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kTile = ".shared .align 16 .b8 tile[4096];";

std::string fault_of(const Snippet& snippet) {
  const Result result = run(snippet);
  EXPECT_EQ(result.kernel().status, "fault");
  return result.kernel().fault.value_or(report::Fault{}).message;
}

TEST(Loads, ExtendNarrowValuesAndSplitVectors) {
  const auto value = [](const std::string& load) {
    return run({.body = load + " st.global.u64 [%own], %d0;", .threads = 1, .in = {0x8877665544332281, 9}})
        .out.at(0);
  };
  EXPECT_EQ(value("ld.global.s8 %d0, [%in];"), ~uint64_t{0x7E});
  EXPECT_EQ(value("ld.global.u16 %d0, [%in+6];"), 0x8877U);
  EXPECT_EQ(value("ld.global.v4.u16 {%h0, _, _, %d0}, [%in];"), 0x8877U);
  EXPECT_EQ(value("{ .reg .b128 q; ld.global.b128 q, [%in]; mov.b128 {%d1, %d0}, q; }"), 9U);
}

TEST(GenericAddresses, OneInstructionCanReachThreeSpaces) {
  const Result result = run({.body = R"(
    .local .align 8 .b8 depot[16];
    mov.u64 %d0, tile; cvta.shared.u64 %d0, %d0; mad.wide.u32 %d0, %id, 8, %d0;
    mov.u64 %d1, depot; cvta.local.u64 %d1, %d1;
    setp.lt.u32 %p0, %id, 8; setp.lt.u32 %p1, %id, 16; selp.b64 %d2, %d0, %d1, %p0; selp.b64 %d2, %d2, %own, %p1;
    cvt.u64.u32 %d3, %id; st.u64 [%d2], %d3; ld.u64 %d4, [%d2];
    isspacep.shared %p2, %d2; @%p2 add.u64 %d4, %d4, 100; st.global.u64 [%own], %d4;)",
                             .declarations = kTile});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 8 ? id + 100 : id; }));
  EXPECT_THAT((std::array{result[kSharedLoads], result[kLocalLoadRequests], result[kLoadRequests]}), Each(1));
  EXPECT_EQ(result[kLoadSectors], 4);
}

TEST(LocalMemory, InterleavesLanesSoThatOneIndexIsCoalesced) {
  const auto sectors = [](const std::string& index) {
    return run({.body = ".local .align 4 .b8 depot[128]; mov.u64 %d0, depot; mad.wide.u32 %d0, " + index +
                        ", 4, %d0; st.local.u32 [%d0], 1;"})[kLocalStoreSectors];
  };
  EXPECT_EQ(sectors("5"), 4);
  EXPECT_EQ(sectors("%id"), 32);
}

TEST(CacheOperators, DecideWhatL1Keeps) {
  const auto hits = [](const std::string& first, const std::string& second) {
    return run({.body = "ld" + first + ".global.u32 %r0, [%in]; ld" + second +
                        ".global.u32 %r0, [%in];"})[kLoadHits];
  };
  EXPECT_THAT((std::array{hits("", ".nc"), hits(".nc", ".L1::no_allocate"), hits(".cs", "")}), Each(1));
  EXPECT_THAT(
      (std::array{hits("", ".cg"), hits(".cg", ""), hits("", ".volatile"), hits(".L1::no_allocate", "")}),
      Each(0));
  const auto hits_after = [](const std::string& streaming) {
    const std::string stream = "ld.global" + streaming + ".u32 %r0, [%in+";
    return run(
        {.body = "ld.global.u32 %r0, [%in];" + stream + "128];" + stream + "256]; ld.global.u32 %r0, [%in];",
         .settings = {{"l1.sets", "1"}, {"l1.ways", "2"}}})[kLoadHits];
  };
  EXPECT_EQ(hits_after(""), 0);
  EXPECT_EQ(hits_after(".cs"), 1);
}

TEST(Atomics, TakeEffectOneAtATimeAcrossSms) {
  Snippet tickets{
      .body = "atom.global.add.u64 %d0, [%in], 1; st.global.u64 [%own], %d0;", .blocks = 20, .threads = 96};
  std::vector<uint64_t> drawn = run(tickets).out;
  tickets.options.threads = 3;
  EXPECT_EQ(run(tickets).out, drawn);
  tickets.options.seed = 1;
  EXPECT_NE(run(tickets).out, drawn);
  std::ranges::sort(drawn);
  EXPECT_EQ(drawn, table(20 * 96, [](uint32_t id) { return id; }));
}

TEST(Atomics, ComputeEachOperation) {
  const auto after = [](const std::string& atomic) {
    return run({.body = "sub.s32 %r1, %id, 5;" + atomic}).out.at(0);
  };
  EXPECT_EQ(after("red.global.min.s32 [%out], %r1;"), 0xFFFFFFFBU);
  EXPECT_EQ(after("red.global.max.u32 [%out], %r1;"), 0xFFFFFFFFU);
  EXPECT_EQ(after("red.global.inc.u32 [%out], 9;"), 2U);
  EXPECT_EQ(after("red.global.dec.u32 [%out], 9;"), 8U);
  EXPECT_EQ(after("red.global.or.b32 [%out], %id;"), 31U);
  EXPECT_EQ(after("atom.global.cas.b32 %r0, [%out], 0, %r1;"), 0xFFFFFFFBU);
  EXPECT_EQ(after("atom.global.exch.b32 %r0, [%out], %id;"), 31U);
  EXPECT_EQ(after("red.global.add.f64 [%out], 0.5;"), std::bit_cast<uint64_t>(16.0));
  EXPECT_EQ(after("mov.b32 %r2, 0x40003C00; red.global.add.noftz.f16x2 [%out], %r2;"), 0x54005000U);
}

TEST(Atomics, OneWhoseResultIsUnusedCountsAsAReduction) {
  const Result result = run({.body = "atom.global.add.u32 %r0, [%in], 1; atom.global.add.u32 %r1, [%in], 1; "
                                     "st.global.u32 [%own], %r1;"});
  EXPECT_EQ(result[kReductionRequests], 1);
  EXPECT_EQ(result[kAtomicRequests], 1);
}

TEST(Stores, OfTwoSmsToOneLineBothLand) {
  EXPECT_EQ(run({.body = "add.u32 %r0, %id, 1; st.global.u32 [%own], %r0;", .blocks = 16, .threads = 1}).out,
            table(16, [](uint32_t id) { return id + 1; }));
}

TEST(AsyncCopies, MoveBytesAndFillWithZeros) {
  const Result result = run({.body = R"(
    mov.u32 %r0, tile; mad.lo.u32 %r0, %id, 16, %r0; mad.wide.u32 %d0, %id, 16, %in; st.shared.u64 [%r0+8], 77;
    setp.lt.u32 %p0, %id, 16; selp.u32 %r1, 16, 0, %p0;
    cp.async.cg.shared.global [%r0], [%d0], 16, %r1; cp.async.commit_group; cp.async.wait_group 0;
    ld.shared.u64 %d1, [%r0+8]; st.global.u64 [%own], %d1;)",
                             .declarations = kTile,
                             .in = table(32, [](uint32_t i) { return i; }),
                             .in_bytes = 256});
  EXPECT_EQ(result.out, table(32, [](uint32_t id) { return id < 16 ? 2 * id + 1 : 0; }));
  EXPECT_EQ(result[kLoadSectors], 8);
  EXPECT_EQ(result[kAsyncCopies], 1);
  EXPECT_GT(result.kernel().model_cycles, 500U);
}

TEST(AsyncCopies, APartialLaneLeavesTheRequestCoalesced) {
  const Result result = run({.body = R"(
    mov.u32 %r0, tile; mad.lo.u32 %r0, %id, 16, %r0; mad.wide.u32 %d0, %id, 16, %in;
    setp.lt.u32 %p0, %id, 31; selp.u32 %r1, 16, 4, %p0;
    cp.async.cg.shared.global [%r0], [%d0], 16, %r1; cp.async.wait_all;)",
                             .declarations = kTile,
                             .in_bytes = 31 * 16 + 4});
  EXPECT_EQ(result.kernel().status, "completed");
  EXPECT_EQ(result[kGlobalSectors], 16);
  EXPECT_EQ(result[kIdealGlobalSectors], 16);
}

TEST(Heap, NoBlockOfALaunchThatAllocatesIsRunTwice) {
  Snippet snippet{.body = R"(
    { .param .b64 size; .param .b64 given; st.param.b64 [size], 2048; call.uni (given), malloc, (size); ld.param.b64 %d2, [given]; }
    setp.eq.u64 %p0, %d2, 0; @%p0 trap;)",
                  .declarations = ".extern .func (.param .b64 r) malloc(.param .b64 n);",
                  .blocks = 128};
  snippet.options.kept_buffers.clear();
  // The 4,096 threads take the whole heap, so a trial of some blocks would leave others without.
  EXPECT_EQ(run(snippet).kernel().status, "completed");
}

TEST(Matrices, AreLoadedByRowsAndMayBeTransposed) {
  const auto loaded = [](const std::string& form) {
    return run({.body = R"(
      mov.u32 %r0, tile; mad.lo.u32 %r1, %id, 4, %r0; mad.lo.u32 %r2, %id, 0x20002, 0x10000; st.shared.u32 [%r1], %r2;
      mad.lo.u32 %r3, %id, 16, %r0; ldmatrix.sync.aligned.m8n8.x1)" +
                        form + ".shared.b16 {%r4}, [%r3]; st.global.u32 [%own], %r4;",
                .declarations = kTile})
        .out;
  };
  EXPECT_EQ(loaded(""), table(32, [](uint32_t lane) { return (2 * lane + 1) << 16 | 2 * lane; }));
  EXPECT_EQ(loaded(".trans"),
            table(32, [](uint32_t lane) { return (lane % 4 * 16 + lane / 4) * 0x10001 + (8 << 16); }));
}

TEST(Matrices, AFormThatIsNotComputedIsSkippedUnlessItsResultIsNeeded) {
  Snippet product{.body =
                      "mma.sync.aligned.m8n8k32.row.col.s32.s4.s4.s32 {%r0, %r1}, {%r2}, {%r4}, {%r5, "
                      "%r6}; st.global.u32 [%own], %r0;"};
  EXPECT_THAT(refusal(product), AllOf(HasSubstr("mma.sync"), HasSubstr("snippet.ptx:10")));
  product.options.kept_buffers.clear();
  EXPECT_EQ(run(product)[kStoreRequests], 1);
}

TEST(Faults, NameTheThreadTheLineAndTheBuffer) {
  EXPECT_THAT(fault_of({.body = "st.global.u64 [%own], 1;", .blocks = 2, .out_words = 40}),
              AllOf(HasSubstr("snippet.ptx:10"), HasSubstr("thread (8, 0, 0) of block (1, 0, 0)"),
                    HasSubstr("byte 320 of 'out'")));
  EXPECT_THAT(fault_of({.body = "ld.global.u32 %r0, [%in+-4];"}), HasSubstr("before its start"));
  EXPECT_THAT(fault_of({.body = "ld.global.u32 %r0, [%in+2];"}), HasSubstr("misaligned"));
  EXPECT_THAT(fault_of({.body = "ld.global.u64 %d0, [%own]; ld.u32 %r0, [%d0];"}),
              HasSubstr("address 0x0, which is in no buffer"));
  EXPECT_THAT(fault_of({.body = "st.shared.u32 [tile+4096], 1;", .declarations = kTile}),
              HasSubstr("shared memory"));
  EXPECT_THAT(fault_of({.body = "setp.eq.u32 %p0, %id, 7; @%p0 trap;"}), HasSubstr("thread (7, 0, 0)"));
}

TEST(Refusals, NameTheInstructionAndItsLine) {
  EXPECT_THAT(refusal({.body = "tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%d0, {%r4}];"}),
              AllOf(HasSubstr("tex.1d"), HasSubstr("snippet.ptx:10")));
  EXPECT_THAT(refusal({.body = "ld.global.sideways.u32 %r0, [%in];"}), HasSubstr(".sideways"));
  EXPECT_THAT(refusal({.body = "add.u32 %r0, %r1;"}), HasSubstr("too few operands"));
  EXPECT_THAT(run({.body = "prefetch.global.L2 [%in];"}).kernel().warnings,
              ElementsAre(HasSubstr("prefetch")));
}

TEST(Refusals, MalformedInstructionsSayWhatIsWrong) {
  for (const auto& [body, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"add.u32 %r0, %r1, %r2, %r3;", "too many operands"},
           {"add.u32 %p0, %r1, %r2;", "predicate stands for a number"},
           {"ld.global.u32 %p0, [%in];", "predicate stands for a number"},
           {"setp.eq.u32 %r0, %r1, %r2;", "predicate stands for a number"},
           {"selp.u32 %r0, 1, 2, %tid.x;", "predicate stands for a number"},
           {"shfl.sync.idx.b32 %r0|%r1, %r2, 0, 31, -1;", "predicate stands for a number"},
           {"add.u32 %r0, !%r1, 1;", "negated"},
           {"shl.pred %p0, %p1, 1;", "type .pred"},
           {"ld.global.v4.u32 {%r0, %r1}, [%in];", "vector of 4"},
           {"add.u32 %r0, [%in], 1;", "wrong kind"},
           {"ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r0}, [%r1];", "register for each matrix"}}) {
    EXPECT_THAT(refusal({.body = body}), HasSubstr(cause)) << body;
  }
}

TEST(Faults, InExternSharedMemoryOfNoSizeSayHowToGiveOne) {
  Snippet store{.body = "st.shared.u32 [dynamic+16], 1;",
                .declarations = ".extern .shared .align 16 .b8 dynamic[];"};
  EXPECT_THAT(fault_of(store), HasSubstr("--shared"));
  store.shared_bytes = 16;
  EXPECT_THAT(fault_of(store), ::testing::Not(HasSubstr("--shared")));
}

TEST(Slices, ACounterCopiedFromAZeroedSumDoesNotDependOnIt) {
  const Result result = run({.body = R"(
    mov.u32 %r0, 0; setp.eq.u32 %p0, %size, 0; @%p0 bra done; mov.u32 %r1, %r0;
    again: ld.global.u32 %r2, [%in]; add.u32 %r0, %r0, %r2; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 3; @%p0 bra again;
    done: mov.u32 %r3, %r0; st.global.u32 [%own], %r3;)",
                             .in = {5}});
  EXPECT_EQ(result.kernel().data_dependent, false);
  EXPECT_THAT(result.out, Each(15));
}

TEST(Slices, DataInOneSharedArrayDoesNotDecideThroughAnother) {
  const auto refusal_of = [](const std::string& array) {
    return refusal({.body = "ld.global.u32 %r0, [%in]; st.shared.u32 [tile], %r0; st.shared.u32 [places], 0; "
                            "ld.shared.u32 %r1, [" +
                            array + "]; mad.wide.u32 %d0, %r1, 8, %out; st.global.u32 [%d0], 1;",
                    .declarations = kTile + ".shared .b32 places[1];",
                    .is_in_given = false});
  };
  EXPECT_EQ(refusal_of("places"), "");
  EXPECT_THAT(refusal_of("tile"), HasSubstr("'in'"));
}

TEST(Slices, NeedNoContentsUnlessDataDecides) {
  const Result huge = run({.body = "ld.global.u32 %r0, [%in]; st.global.u32 [%own], %r0;",
                           .is_in_given = false,
                           .in_bytes = uint64_t{100} << 30,
                           .options = {}});
  EXPECT_EQ(huge.kernel().data_dependent, false);
  EXPECT_THAT(huge.kernel().warnings, IsEmpty());

  const Result gather =
      run({.body = "ld.global.u32 %r0, [%in];\n mad.wide.u32 %d0, %r0, 8, %out;\n st.global.u32 [%d0], 1;"});
  EXPECT_EQ(gather.kernel().data_dependent, true);
  ASSERT_EQ(gather.kernel().lines.size(), 2U);
  EXPECT_FALSE(gather.kernel().lines[0].data_dependent);
  EXPECT_TRUE(gather.kernel().lines[1].data_dependent);
}

TEST(Slices, KeepTheStoresThatALaterLaunchDependsOn) {
  const Result result = run({.body = R"(
    ld.global.u32 %r0, [%own]; mad.wide.u32 %d0, %r0, 4, %in; ld.global.u32 %r1, [%d0];
    shl.b32 %r2, %id, 3; st.global.u32 [%own], %r2;)",
                             .launches = 2,
                             .options = {}});
  EXPECT_EQ(result.report.kernels[0].counters.at(kLoadSectors), 8 + 1);
  EXPECT_EQ(result[kLoadSectors], 8 + 32);
}

TEST(Scoreboard, IndependentLoadsOverlapAndDependentOnesDoNot) {
  const auto cycles = [](const std::string& second_address) {
    return *run({.body = "ld.global.u64 %d0, [%in]; add.u64 %d1, %in, %d0; ld.global.u64 %d2, [" +
                         second_address + "+512]; add.u64 %d2, %d2, %d0; st.global.u64 [%own], %d2;"})
                .kernel()
                .model_cycles;
  };
  const uint32_t dram = device::load_device("a100").dram.latency;
  EXPECT_EQ(cycles("%in") / dram, 1U);
  EXPECT_EQ(cycles("%d1") / dram, 2U);
}

}  // namespace
}  // namespace warpglass::testing
