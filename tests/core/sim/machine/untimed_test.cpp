#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "core/sim/events/unobserved.h"
#include "core/sim/gpu.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

using Ending = sim::Outcome::Status;

struct Untimed {
  sim::Outcome outcome;
  std::vector<std::byte> out;
};

Untimed executed(const Snippet& snippet, bool is_timed = false, unsigned threads = 1) {
  const Job job = job_of(snippet);
  sim::Gpu gpu(job.device, job.workload, threads);
  events::Unobserved nobody;
  sim::Outcome outcome = gpu.run(program_of(job, sim::origin::kAnywhere), job.workload.launches[0], nobody,
                                 {.is_timed = is_timed});
  return {std::move(outcome), gpu.read(1)};
}

/// Each thread has 64 bytes of each memory, and mixes what it loads into what it stores.
std::string random_accesses(uint32_t seed) {
  struct AccessForm {
    const char* type;
    const char* registers;
    uint32_t width;
  };
  constexpr std::array kAccessForms{
      AccessForm{"u8", "%r1", 1},           AccessForm{"s8", "%r1", 1},           AccessForm{"s16", "%r1", 2},
      AccessForm{"u32", "%r1", 4},          AccessForm{"s32", "%d1", 4},          AccessForm{"u64", "%d1", 8},
      AccessForm{"v2.u32", "{%r1,%r2}", 8}, AccessForm{"v2.u64", "{%d1,%d2}", 16}};
  constexpr std::array kMemories{std::pair{".global", "%d10"}, std::pair{".shared", "%r10"},
                                 std::pair{".local", "%d12"},  std::pair{"", "%d10"},
                                 std::pair{"", "%d11"},        std::pair{"", "%d13"}};
  std::mt19937 random(seed);
  std::string body =
      ".local .align 16 .b8 stack[64]; mov.u64 %d12, stack; cvta.local.u64 %d13, %d12;"
      "mov.u32 %r9, %tid.x; mov.u32 %r10, tile; mad.lo.u32 %r10, %r9, 64, %r10;"
      "cvt.u64.u32 %d11, %r10; cvta.shared.u64 %d11, %d11; mad.wide.u32 %d10, %id, 64, %out; mov.u32 %r0, "
      "%id;\n";
  for (int step = 0; step < 40; ++step) {
    const auto [type, registers, width] = kAccessForms[random() % kAccessForms.size()];
    const auto [space, base] = kMemories[random() % kMemories.size()];
    const uint32_t offset = random() % 64 / width * width;
    body += fmt::format("and.b32 %r3, %r{}, {}; setp.eq.u32 %p0, %r3, 0;", random() % 2 * 9, random() % 3);
    if (random() % 3 == 0) {
      // Neighbouring, equal or scattered words of the input.
      constexpr std::array kIndices{"%id", "5", "%r0"};
      body +=
          fmt::format("and.b32 %r3, {}, 255; mad.wide.u32 %d3, %r3, {}, %in; @%p0 ld.global.{} {}, [%d3];",
                      kIndices[random() % kIndices.size()], width, type, registers);
    } else if (random() % 2 == 0) {
      body += fmt::format("@%p0 ld{}.{} {}, [{}+{}];", space, type, registers, base, offset);
    } else {
      body += fmt::format("@%p0 st{}.{} [{}+{}], {};", space, type, base, offset, registers);
    }
    body +=
        "xor.b64 %d2, %d2, %d1; mov.b64 {%r4, %r5}, %d2; mad.lo.u32 %r0, %r0, 77, %r1; add.u32 %r0, %r0, %r2;"
        "add.u32 %r0, %r0, %r4; add.u32 %r0, %r0, %r5; xor.b32 %r1, %r1, %r0; mad.wide.u32 %d1, %r0, %r0, "
        "%d1;\n";
  }
  return body + "st.global.u32 [%d10], %r0;";
}

TEST(Untimed, LoadsAndStoresOfEveryFormGiveTheResultsOfATimedRun) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    const Snippet snippet{
        .body = "mov.u32 %r1, 1; mov.u32 %r2, 2; mov.u64 %d1, 3; mov.u64 %d2, 4;" + random_accesses(seed),
        .declarations = ".shared .align 16 .b8 tile[4608];",
        .blocks = 3,
        .threads = 72,
        .in = table(512, [](uint32_t index) { return sim::scramble(index + 1); }),
        .out_words = uint64_t{3} * 72 * 8,
        .settings = {{"sm_count", "2"}, {"l2.kib", "256"}}};
    const Untimed untimed = executed(snippet);
    ASSERT_EQ(untimed.outcome.status, Ending::completed) << snippet.body;
    ASSERT_TRUE(untimed.out == executed(snippet, true).out) << snippet.body;
  }
}

TEST(Untimed, StoresThatCrossLinesAreReadBackByTheirWarp) {
  const Snippet snippet{.body =
                            "mad.wide.u32 %d0, %id, 4, %out; st.global.u32 [%d0+40], %id; bar.warp.sync -1;"
                            "ld.global.u32 %r0, [%d0+44]; bar.warp.sync -1; st.global.u32 [%d0+512], %r0;",
                        .out_words = 128};
  const std::vector<std::byte> out = executed(snippet).out;
  for (uint32_t lane = 0; lane < 31; ++lane) EXPECT_EQ(out[512 + 4 * lane], static_cast<std::byte>(lane + 1));
}

TEST(Untimed, FaultsAreThoseOfATimedRun) {
  for (const char* body :
       {"ld.global.u64 %d0, [%own+8]; st.global.u64 [%own], %d0;", "st.global.u64 [%own+-8], %d0;",
        "st.global.u32 [%own+2], %id;",
        "mad.wide.u32 %d0, %id, 2, %in; ld.global.u32 %r0, [%d0]; st.u32 [%own], %r0;",
        "mov.u32 %r0, tile; mad.lo.u32 %r0, %id, 4, %r0; st.shared.u32 [%r0+4], %id;",
        "cvt.u64.u32 %d0, %id; shl.b64 %d0, %d0, 32; add.u64 %d0, %d0, %out; st.global.u32 [%d0], %id;"}) {
    const Snippet snippet{.body = body, .declarations = ".shared .align 16 .b8 tile[128];"};
    const sim::Outcome untimed = executed(snippet).outcome;
    const sim::Outcome timed = executed(snippet, true).outcome;
    ASSERT_TRUE(untimed.fault && timed.fault) << body;
    EXPECT_EQ(untimed.fault->what, timed.fault->what);
    EXPECT_EQ(untimed.fault->thread, timed.fault->thread);
  }
}

TEST(Untimed, ABlockMayWaitForALaterOneThatIsResident) {
  for (const std::string load : {"ld.volatile.global", "membar.gl; ld.global"}) {
    Snippet snippet{.body = "setp.eq.u32 %p0, %first, 7; @%p0 st.global.u32 [%out], 1; again: " + load +
                            ".u32 %r0, [%out]; setp.eq.u32 %p1, %r0, 0; @%p1 bra again;",
                    .blocks = 8,
                    .threads = 256,
                    .settings = {{"sm_count", "2"}}};
    EXPECT_EQ(executed(snippet).outcome.status, Ending::completed) << load;
    snippet.blocks = 7;
    EXPECT_EQ(executed(snippet).outcome.status, Ending::hung) << load;
  }
}

TEST(Untimed, ABackOffLetsARivalMakeSeveralAttempts) {
  const Snippet snippet{.body = R"(setp.eq.u32 %p0, %id, 0; @%p0 bra rival;
    wait: nanosleep.u32 1000; ld.volatile.global.u32 %r0, [%in]; setp.eq.u32 %p1, %r0, 0; @%p1 bra wait;
    st.global.u32 [%own], %r0; exit;
    rival: atom.global.add.u32 %r0, [%in], 1; setp.lt.u32 %p1, %r0, 50; @%p1 bra rival;)",
                        .blocks = 2,
                        .threads = 1};
  EXPECT_GE(std::to_integer<int>(executed(snippet).out.at(8)), 5);
}

TEST(Untimed, ARaceHasOneResultOnAnyNumberOfThreads) {
  const Snippet snippet{.body =
                            "atom.global.add.u32 %r0, [%in], 1; and.b32 %r1, %id, 1023;"
                            "mad.wide.u32 %d0, %r1, 8, %out; ld.global.u32 %r2, [%d0];"
                            "mad.lo.u32 %r2, %r2, 31, %r0; st.global.u32 [%d0], %r2;",
                        .blocks = 600,
                        .threads = 128,
                        .out_words = 1024};
  EXPECT_TRUE(executed(snippet).out == executed(snippet, false, 3).out);
}

}  // namespace
}  // namespace warpglass::testing
