#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Columns, MatchTheKernelWrittenOnColumns) {
  const report::Kernel changed = last_of(example("traffic"), {"soa:agents"});
  EXPECT_EQ(counts_of(changed), counts_of(last_of(example("traffic_columns"))));
  const report::WhatIf& what_if = changed.what_ifs->front();
  EXPECT_EQ(what_if.spec, "soa:agents:32");
  std::vector<uint32_t> sizes;
  for (const report::RecordField& field : *what_if.fields) sizes.push_back(field.bytes);
  EXPECT_THAT(sizes, ElementsAre(4, 4, 4, 4, 4, 12));
  EXPECT_EQ(what_if.fields->back().loads_pct, 0);
  EXPECT_EQ(what_if.fields->at(0).stores_pct, 0);  // only the launch before writes the tags
  EXPECT_GT(what_if.fields->at(0).loads_pct, what_if.fields->at(3).loads_pct);  // only cars have a top speed
}

TEST(Columns, SplitAVectorAndLeaveOutWhatNothingReads) {
  const Snippet records{
      .body = R"(mad.wide.u32 %d0, %id, 16, %in; ld.global.v4.u32 {%r0, %r1, %r2, %r3}, [%d0];
                                   add.u32 %r4, %r0, %r2; st.global.u32 [%own], %r4;)",
      .blocks = 4,
      .threads = 64,
      .in = testing::table(512, [](uint32_t i) { return i * 0x100000001U; }),
      .in_bytes = 4096};
  Snippet columns = records;
  columns.body = R"(mad.wide.u32 %d0, %id, 4, %in; ld.global.u32 %r0, [%d0]; ld.global.u32 %r2, [%d0+2048];
                    add.u32 %r4, %r0, %r2; st.global.u32 [%own], %r4;)";
  const testing::Result changed = run(with(records, {"soa:in"}));
  EXPECT_EQ(counts_of(changed.kernel()), counts_of(run(columns).kernel()));
  EXPECT_EQ(changed.out, run(records).out);
}

TEST(Columns, KeepEachFieldsOwnSize) {
  const Snippet records{.body = R"(mad.wide.u32 %d0, %id, 24, %in; ld.global.u64 %d1, [%d0];
                                   ld.global.u8 %h0, [%d0+9]; ld.global.u16 %h1, [%d0+18];)",
                        .in_bytes = 24 * 32};
  EXPECT_EQ(run(with(records, {"soa:in"}))[kLoadSectors], 8 + 1 + 2);
  EXPECT_THAT(refusal(with(records, {"soa:in:12"})), HasSubstr("8 bytes at a time"));
  const Snippet plain{.body = "ld.global.u64 %d0, [%own];"};
  EXPECT_THAT(refusal(with(plain, {"soa:out"})), HasSubstr("give their size"));
  EXPECT_THAT(refusal(with(plain, {"soa:in:8"})), HasSubstr("no launch accesses"));
}

TEST(Columns, WorkOnAnAutoBuffer) {
  launch::LaunchFile file = example("traffic");
  file.buffers.back() = {.name = "agents", .is_auto = true};
  EXPECT_EQ(counts_of(last_of(file, {"soa:agents"})), counts_of(last_of(example("traffic_columns"))));
}

TEST(Columns, CheckTheElementsAndTheReachOfEveryBlock) {
  Job job = job_of(Snippet{.body = R"(mad.wide.u32 %d0, %id, 12, %in; ld.global.u32 %r0, [%d0];
                                      setp.eq.u32 %p0, %first, 654321; @%p0 ld.global.u64 %d1, [%in];)",
                           .blocks = 1 << 20,
                           .threads = 256,
                           .in_bytes = uint64_t{12} << 28});
  const auto vary = [&](const char* spec) { return whatif::variant_of(job, {.what_ifs = {spec}}); };
  EXPECT_THAT([&] { vary("soa:in:12"); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("8 bytes at a time")));
  job.workload.buffers[0] = {.name = "in"};
  EXPECT_EQ(vary("soa:in:24").launches[0].changes.buffers.at(0).end, int64_t{12} << 28);
}

}  // namespace
}  // namespace warpglass::what_if_test
