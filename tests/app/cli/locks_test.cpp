#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/spin_lock.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class SpinLock : public ::testing::Test {
 protected:
  SpinLock() { folder.write("spin.ptx", testing::kSpinLockPtx); }

  testing::ScratchFolder folder;
  Words words = {"predict", folder.write("spin.toml", testing::kSpinLockLaunch)};
};

TEST_F(SpinLock, TheSummaryListsLocksAndAtomicsAndSpansAreBounded) {
  const std::string path = folder.path() / "r.json";
  const Result result = warpglass(words, {"--spans", "100", "--seeds", "2", "-o", path});
  ASSERT_EQ(result.status, done) << result.err;
  EXPECT_THAT(result.out, AllOf(HasSubstr("times in µs"), HasSubstr("lock+0  CAS"), HasSubstr("Lock tables"),
                                HasSubstr("total+0")));
  const report::Lock lock = report::read_report(path).kernels.at(0).locks->at(0);
  EXPECT_EQ(lock.spans.size(), 100);
  EXPECT_EQ(lock.spans_cut, 28);
}

TEST_F(SpinLock, AHangLeadsTheSummaryWithItsChainAndSeed) {
  const Result result = warpglass(words, {"--set", "scheduling=lockstep", "--seed", "5", "--seeds", "3"});
  EXPECT_EQ(result.status, kernel_failed);
  EXPECT_THAT(result.out.substr(0, result.out.find("Occupancy")),
              AllOf(HasSubstr("\nDeadlock\n"), HasSubstr(".  spin.cu:3: Thread"), HasSubstr("--seed 5 ")));
}

}  // namespace
}  // namespace warpglass::cli
