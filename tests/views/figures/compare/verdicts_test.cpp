#include "tests/views/views_fixture.h"
#include "views/figures/compare/sides.h"
#include "views/figures/pages/summary.h"
#include "views/source/line_notes.h"

namespace warpglass::views {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

/// A launch that asks for a quarter of its baseline's sectors.
class Verdicts : public Views {
 protected:
  Verdicts() {
    kernel.status = report::Status::completed;
    kernel.sampled_fraction.reset();
    kernel.arguments = {{"n", "64"}, {"x", "buffer"}};
    earlier = report;
    for (report::Counters* counters :
         {&kernel.counters, &kernel.lines[0].counters, &kernel.buffers[0].counters})
      (*counters)[report::counter::kLoadSectors] /= 4;
  }

  /// The words of every view that can judge a change.
  std::string all_words(const Subject& subject) const {
    std::string words = summary_page(subject);
    for (const FigureKind& kind : figure_kinds()) words += labels_of(make_figure(kind, subject, {}));
    for (const Table& table : {lines_table(subject), buffers_table(subject), counters_table(subject),
                               differences_table(subject)}) {
      for (const Column& column : table.columns) {
        for (const Cell& cell : column.cells) words += cell.text + cell.change.marked();
      }
    }
    for (const auto& [file, notes] : source_notes(subject, Measure::time)) {
      for (const auto& [line, note] : notes.by_line) words += note.change.marked();
    }
    return words;
  }

  bool is_judged(Baseline baseline = Baseline::against) const {
    return ::testing::Matches(ContainsRegex("better|worse|✓|✗"))(all_words({report, {}, &earlier, baseline}));
  }

  report::Report earlier;
};

TEST_F(Verdicts, NeedTheSameLaunchOnBothSides) {
  ASSERT_TRUE(is_judged());
  const report::Kernel same = kernel;
  for (const auto& change : std::vector<std::function<void()>>{
           [&] { kernel.grid[0] *= 2; }, [&] { kernel.block = {32, 2, 1}; },
           [&] { kernel.arguments->at("n") = "16"; }, [&] { kernel.launch_number = 0; },
           [&] {
             kernel.name = "unrelated";
             kernel.arguments->erase("n");
           },
           [&] {
             kernel.name = "unknown";
             kernel.arguments.reset();
           }}) {
    kernel = same;
    change();
    EXPECT_FALSE(is_judged());
    EXPECT_THAT(summary_page({report, {}, &earlier, Baseline::against}),
                ContainsRegex(" differ|program's launch"));
  }
}

TEST_F(Verdicts, StayForAnotherVersionOfTheKernelOrAnotherDevice) {
  kernel.arguments->emplace("pitch", "65");
  EXPECT_TRUE(is_judged());
  kernel.arguments->erase("pitch");
  kernel.name = "tiled";
  report.device.sm_count += 1;
  EXPECT_TRUE(is_judged());
}

TEST_F(Verdicts, AWhatIfMayReshapeTheLaunchButNotEmptyAWarmCache) {
  kernel.what_ifs = {{{"reorder:x"}}};
  kernel.grid = {9, 1, 1};
  EXPECT_TRUE(is_judged(Baseline::neither));
  kernel.launch_number = earlier.kernels[0].launch_number = 1;
  earlier.kernels[0].sharing->earlier_kernel = 5;
  EXPECT_FALSE(is_judged(Baseline::neither));
}

TEST_F(Verdicts, DescribeTheValueThatTheyStandBeside) {
  const std::string page = summary_page({earlier, {}, &report, Baseline::report});
  const size_t tiles = page.find("Global requests");
  EXPECT_THAT(page.substr(0, tiles), ContainsRegex("from Baseline to Current.*75% better"));
  EXPECT_THAT(page.substr(tiles), HasSubstr("+300% worse"));
  EXPECT_THAT(page.substr(tiles), Not(HasSubstr("better")));
}

}  // namespace
}  // namespace warpglass::views
