#include <gtest/gtest.h>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

size_t classes_traced(Snippet snippet, const SurveyOptions& options = {}) {
  snippet.blocks = 60;
  snippet.threads = 64;
  snippet.declarations = ".shared .align 16 .b8 tile[16384]; .shared .align 16 .b8 rest[1024];";
  Surveyed surveyed(snippet, options);
  EXPECT_EQ(surveyed.differences(), "") << snippet.body;
  EXPECT_TRUE(surveyed.census.has_completed());
  return surveyed.census.classes.size();
}

TEST(Tracer, TracesEachBlockWhoseLoadsSteerItDifferently) {
  const std::vector<uint64_t> in = table(60, [](uint32_t index) { return index * index; });
  const std::string use = "add.u32 %r1, %r1, %id;" + load_word("%r1");
  EXPECT_EQ(classes_traced({.body = "ld.global.u32 %r1, [%in+24];" + use, .in = in}), 1);
  EXPECT_EQ(
      classes_traced({.body = "mad.wide.u32 %d1, %first, 8, %in; ld.global.u32 %r1, [%d1];" + use, .in = in}),
      60);
}

TEST(Tracer, FollowsSharedMemoryThatSteersOnlyIfItIsTheSameInEachBlock) {
  const auto mirrored = [](const std::string& value) {
    return "mov.u32 %r2, %tid.x; mov.u32 %r3, tile; mad.lo.u32 %r4, %r2, 4, %r3; st.shared.u32 [%r4], " +
           value + "; bar.sync 0; mad.lo.u32 %r4, %r2, -4, %r3; ld.shared.u32 %r1, [%r4+252];" +
           "add.u32 %r1, %r1, %first;" + load_word("%r1");
  };
  EXPECT_EQ(classes_traced({.body = mirrored("%r2")}), 1);
  EXPECT_EQ(classes_traced({.body = mirrored("%id")}), 60);
}

TEST(Tracer, CountsLocalMemoryFromEachWarpsOwnStacks) {
  const std::string store =
      ".local .align 8 .b8 stack[64]; mov.u64 %d1, stack; and.b32 %r1, %r1, 7;"
      "mad.wide.u32 %d1, %r1, 8, %d1; st.local.u64 [%d1], 0;";
  EXPECT_EQ(classes_traced({.body = "mov.u32 %r1, %id;" + store}), 1);
  EXPECT_EQ(classes_traced({.body = "mov.u32 %r1, %first;" + store}), 60);
}

TEST(Tracer, FollowsAGenericPointerIntoSeveralMemories) {
  EXPECT_EQ(classes_traced({.body = "cvta.shared.u64 %d1, tile; and.b32 %r1, %id, 1; setp.eq.u32 %p1, %r1, 0;"
                                    "selp.b64 %d1, %d1, %out, %p1; mad.wide.u32 %d1, %id, 4, %d1;"
                                    "ld.u32 %r2, [%d1];"}),
            1);
}

TEST(Tracer, CountsOrderedAccessesThatSteerNothing) {
  EXPECT_EQ(classes_traced({.body = "ld.volatile.global.u32 %r1, [%own]; red.global.add.u32 [%own], %r1;"}),
            1);
}

TEST(Tracer, FollowsRequestsThatAWhatIfMoves) {
  const auto moved = [](const events::Relayout& layout) {
    return SurveyOptions{.changes = {.buffers = {{1, layout}}}};
  };
  const Snippet records{.body =
                            "mad.wide.u32 %d1, %id, 16, %out; ld.global.v2.u64 {%d2, %d3}, [%d1];"
                            "add.u64 %d2, %d2, %d3; st.global.u64 [%d1+8], %d2;"};
  EXPECT_EQ(classes_traced(records, moved(events::Relayout::columns({4, 4, 8}, 4096))), 1);
  EXPECT_EQ(classes_traced(records, moved(events::Relayout::padded(0, 1 << 20, 0, 512, 16))), 1);
  // Ten blocks share a row.
  EXPECT_EQ(classes_traced(records, moved(events::Relayout::padded(0, 1 << 20, 0, 10240, 16))), 6);
  EXPECT_EQ(classes_traced(records, {.changes = {.in_registers = {1}}}), 1);
  EXPECT_EQ(classes_traced({.body = "mov.u32 %r1, tile; mad.lo.u32 %r1, %id, 4, %r1; st.shared.u32 [%r1], 0;"
                                    "st.shared.u32 [rest], 0;"},
                           {.changes = {.padded_arrays = {{"tile", {128, 4}}}}}),
            1);
}

}  // namespace
}  // namespace warpglass::testing
