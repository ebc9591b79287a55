#include <gmock/gmock.h>

#include <sstream>

#include "app/cli/command_line.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::cli {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Profiles : public ::testing::Test {
 protected:
  /// The status, then all that was printed.
  static std::string outcome(const std::vector<std::string>& words) {
    std::ostringstream printed;
    const int status = run(words, {printed, printed});
    return std::to_string(status) + ' ' + printed.str();
  }

  std::string profile(const std::string& name, const std::string& rows) const {
    return folder.write(name, "Kernel Name;Metric Name;Metric Unit;Metric Value\n" + rows);
  }

  testing::ScratchFolder folder;
  std::string before = profile("before.csv", "a;L2 Hit Rate;%;50\nb;L2 Hit Rate;%;10\n");
  std::string after = profile("after.csv", "c;L2 Hit Rate;%;75,5\n");
};

TEST_F(Profiles, AnImportedReportComparesLikeItsFile) {
  const std::string saved = folder.path() / "saved.json";
  EXPECT_THAT(outcome({"import", before, "-o", saved}), AllOf(StartsWith("0 "), HasSubstr("50%")));
  EXPECT_EQ(outcome({"compare", saved, before}), outcome({"compare", before, before}));
  EXPECT_THAT(outcome({"import", before, "-o", before}),
              AllOf(StartsWith("2 "), HasSubstr("over the input")));
}

TEST_F(Profiles, LaunchesOfOtherNamesPairByNumber) {
  EXPECT_THAT(outcome({"compare", before, after}),
              AllOf(StartsWith("2 "), HasSubstr("a, b"), HasSubstr("--pair")));
  EXPECT_THAT(outcome({"compare", before, after, "--pair", "2=1"}),
              AllOf(StartsWith("0 "), HasSubstr("+65.5 points"), HasSubstr("The kernels differ"),
                    HasSubstr("unpaired launch: 1 (a)")));
  EXPECT_THAT(outcome({"compare", before, after, "--pair", "1=2"}),
              AllOf(StartsWith("2 "), HasSubstr("from 1 to 1")));
}

TEST_F(Profiles, FailIfTestsTheSpeedUp) {
  const std::string fast = profile("fast.csv", "k;Duration;us;100\n");
  const std::string slow = profile("slow.csv", "k;Duration;us;125\n");
  EXPECT_THAT(outcome({"compare", fast, slow, "--fail-if", "speedup<0.95"}),
              AllOf(StartsWith("1 Right is 1.25× slower than Left"), HasSubstr("the value is 0.8")));
  EXPECT_THAT(outcome({"compare", slow, fast, "--fail-if", "speedup<0.95"}), StartsWith("0 "));
  EXPECT_THAT(outcome({"compare", slow, fast, "--fail-if", "findings>0"}), StartsWith("2 "));
  EXPECT_THAT(outcome({"compare", before, before, "--fail-if", "speedup<1"}),
              AllOf(StartsWith("2 "), HasSubstr("no duration")));
}

TEST_F(Profiles, AnAmbiguousNumberNamesTheOption) {
  const std::string file = profile("f.csv", "k;Duration;us;1,234\n");
  EXPECT_THAT(outcome({"import", file}), AllOf(StartsWith("2 "), HasSubstr("--decimal")));
  EXPECT_THAT(outcome({"import", file, "--decimal", "comma", "--json"}), HasSubstr("duration.sum\":1234}"));
}

}  // namespace
}  // namespace warpglass::cli
