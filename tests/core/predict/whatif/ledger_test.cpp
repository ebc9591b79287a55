#include "core/predict/whatif/ledger.h"

#include "tests/core/predict/whatif/what_if_fixture.h"

namespace warpglass::what_if_test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr uint32_t kManyBlocks = 1 << 20;
const std::string kWriteOwn = "st.global.u64 [%own], 1;";
const std::string kReadOwn = "ld.global.u64 %d0, [%own];";
const std::string kOwnInput = "mad.wide.u32 %d1, %id, 8, %in;";
/// Needs the temporary's value, so that the blocks are not independent.
const std::string kBranchOnValue = "setp.eq.u64 %p5, %d0, 7; @%p5 trap;";

/// Snippets that run one after the other, over 2^28 words of `in` and of `out`.
Job launches_of(const std::vector<std::string>& bodies, uint32_t blocks) {
  Snippet all{.blocks = blocks,
              .threads = 256,
              .in_bytes = uint64_t{8} << 28,
              .out_words = 1 << 28,
              .launches = static_cast<uint32_t>(bodies.size())};
  for (size_t index = 0; index < bodies.size(); ++index) {
    const std::string text = job_of(Snippet{.body = bodies[index]}).source.ptx_text;
    all.declarations += fmt::format(".entry body{}{}", index, text.substr(text.find('(')));
  }
  Job job = job_of(all);
  for (size_t index = 0; index < bodies.size(); ++index)
    job.workload.launches[index].kernel = ptx::kernels_of(job.source.module)[index];
  return job;
}

Job chain_of(const std::string& first, const std::string& second, uint32_t blocks) {
  return launches_of({first, second}, blocks);
}

/// Empty if `out` can be fused. It must not depend on the host threads.
std::string verdict_on(const Job& job) {
  std::array<std::string, 2> verdicts;
  for (const unsigned threads : {1, 3}) {
    try {
      whatif::variant_of(job, {.threads = threads, .what_ifs = {"fuse:out"}});
    } catch (const InputError& error) {
      verdicts[threads / 2] = error.what();
    }
  }
  EXPECT_EQ(verdicts[0], verdicts[1]);
  return verdicts[0];
}

std::string only_in_block(uint32_t block, const std::string& instruction) {
  return fmt::format("setp.eq.u32 %p0, %first, {}; @%p0 {}", block, instruction);
}

std::string over_the_grid(const std::string& body) {
  return fmt::format(R"(mov.u32 %r0, %nctaid.x; mul.lo.u32 %r0, %r0, %size;
                        LOOP: mad.wide.u32 %own, %id, 8, %out; {}
                        add.u32 %id, %id, %r0; setp.lt.u32 %p1, %id, 268435000; @%p1 bra LOOP;)",
                     body);
}

TEST(Ledger, ChecksEveryBlockOfALargeGrid) {
  EXPECT_EQ(verdict_on(chain_of(kWriteOwn, kReadOwn, kManyBlocks)), "");
  const std::string reads_input = kOwnInput + "ld.global.u64 %d2, [%d1];" + kWriteOwn;
  const std::string reads_temporary = kOwnInput + kReadOwn;
  for (const uint32_t block : {kManyBlocks - 1, 654321U}) {
    const std::string byte = fmt::format("byte {} of", uint64_t{block} * 256 * 8 - 8);
    EXPECT_THAT(verdict_on(chain_of(kWriteOwn, only_in_block(block, "sub.u64 %own, %own, 8;") + kReadOwn,
                                    kManyBlocks)),
                AllOf(HasSubstr("reads " + byte + " 'out'"), HasSubstr("did not write itself")));
    EXPECT_THAT(
        verdict_on(chain_of(reads_input, reads_temporary + only_in_block(block, "st.global.u64 [%d1+-8], 0;"),
                            kManyBlocks)),
        AllOf(HasSubstr("writes " + byte + " 'in'"), HasSubstr("another thread")));
  }
}

TEST(Ledger, ChecksEveryIterationOfAGridStrideLoop) {
  const std::string skip_one = "setp.ne.u32 %p0, %id, 200000001; @%p0 ";
  EXPECT_EQ(verdict_on(chain_of(over_the_grid(kWriteOwn), over_the_grid(kReadOwn), 1000)), "");
  EXPECT_THAT(verdict_on(chain_of(over_the_grid(skip_one + kWriteOwn), over_the_grid(kReadOwn), 1000)),
              HasSubstr("reads byte 1600000008 of 'out'"));
}

TEST(Ledger, FollowsLanesThatRunBackwards) {
  const std::string mirror = "sub.u32 %r0, 268435455, %id; mad.wide.u32 %own, %r0, 8, %out;";
  EXPECT_EQ(verdict_on(chain_of(mirror + kWriteOwn, mirror + kReadOwn, kManyBlocks)), "");
  EXPECT_THAT(verdict_on(chain_of(mirror + kWriteOwn, kReadOwn, kManyBlocks)), HasSubstr("byte 0 of"));
}

TEST(Ledger, GivesOneVerdictFromACensusAndFromATimedRun) {
  const std::string write_half = "st.global.u32 [%own], 1;";
  const std::string write_rest = "st.global.u32 [%own+4], 1;";
  const std::string scatter = "mul.lo.u32 %r0, %id, %id; mad.lo.u32 %r0, %r0, 2, %id; and.b32 %r0, %r0, ";
  const std::string to_own = "; mad.wide.u32 %own, %r0, 8, %out;";
  const std::vector<std::tuple<std::string, std::string, bool>> cases{
      {kWriteOwn, kReadOwn, true},
      {write_half, kReadOwn, false},
      {write_half, write_rest + kReadOwn, true},
      {write_half, kReadOwn + write_rest, false},
      {kWriteOwn, only_in_block(7, "sub.u64 %own, %own, 8;") + kReadOwn, false},
      {scatter + "2047" + to_own + kWriteOwn, scatter + "2047" + to_own + kReadOwn, true},
      {scatter + "1023" + to_own + kWriteOwn, scatter + "1023" + to_own + kReadOwn, false}};
  for (const auto& [first, second, is_valid] : cases) {
    const std::string verdict = verdict_on(chain_of(first, second, 8));
    EXPECT_EQ(verdict.empty(), is_valid) << second;
    EXPECT_EQ(verdict_on(chain_of(first, second + kBranchOnValue, 8)), verdict) << second;
  }
}

TEST(Ledger, SeesTheValuesThatAnEarlierFusionLeaves) {
  const std::string reads_back = kOwnInput + "ld.global.u64 %d2, [%d1]; sub.u64 %own, %own, %d2;" + kReadOwn;
  const std::string sets_distance = kOwnInput + kReadOwn + only_in_block(7, "st.global.u64 [%d1], 8;");
  EXPECT_EQ(verdict_on(launches_of({kWriteOwn, kReadOwn, kWriteOwn, reads_back}, 8)), "");
  EXPECT_THAT(verdict_on(launches_of({kWriteOwn, sets_distance, kWriteOwn, reads_back}, 8)),
              HasSubstr("reads byte 14328 of 'out'"));
}

TEST(Ledger, LeavesAFaultToThePrediction) {
  EXPECT_EQ(verdict_on(chain_of(kWriteOwn, kReadOwn + only_in_block(5, "trap;"), 8)), "");
}

TEST(Ledger, TakesSeveralPassesWhenItIsFull) {
  const std::string body = R"(mul.lo.u32 %r0, %id, %id; mad.lo.u32 %r0, %r0, 2, %id; and.b32 %r0, %r0, 1023;
                              mad.wide.u32 %own, %r0, 8, %out; setp.ne.u32 %p0, %r0, 1000;
                              @%p0 st.global.u64 [%own], 1; ld.global.u64 %d0, [%own];)";
  const Job job = job_of(Snippet{.body = body, .blocks = 4, .threads = 256});
  const std::vector<PlannedLaunch> plan = plan_launches(job, 0);
  const whatif::Fused fused{job.workload.launches[0], {0}, sim::origin::of_buffer(1)};
  whatif::Ledger ledger(fused, plan[0].program, 1, {}, 256);
  int passes = 0;
  for (; !ledger.has_verdict(); ++passes) whatif::rehearse_every_block({{}, {}}, job, plan, {{0, &ledger}});
  EXPECT_GT(passes, 2);
  EXPECT_EQ(ledger.refusal().value_or(whatif::Ledger::Refusal{}).byte, 8000);
}

}  // namespace
}  // namespace warpglass::what_if_test
