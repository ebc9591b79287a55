#include <QTextBrowser>

#include "tests/views/views_fixture.h"
#include "views/figures/pages/summary.h"

namespace warpglass::views {
namespace {

using report::kMarkupName;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

using SummaryPage = Views;

TEST_F(SummaryPage, TheSummaryLeadsWithTheFaultAndKeepsTextPlain) {
  show_tab("Summary");
  const std::string text = pane.current_view().findChild<QTextBrowser*>()->toPlainText().toStdString();
  EXPECT_THAT(text, AllOf(StartsWith(kMarkupName), HasSubstr("in[i] <b> 1"), HasSubstr("32 sectors <i>")));
  EXPECT_LT(text.find("out of bounds"), text.find("Uncoalesced"));
  EXPECT_LT(text.find("Uncoalesced"), text.find("DRAM"));
}

TEST_F(SummaryPage, TheSummaryHoldsTheChainAsText) {
  show_tab("Summary");
  EXPECT_THAT(
      pane.current_view().findChild<QTextBrowser*>()->toPlainText().toStdString(),
      AllOf(HasSubstr("lanes <i>wait"), HasSubstr("and 30 others: spinning, waiting for the lock <b>"),
            HasSubstr("k.cu:9"), HasSubstr("Take turns."), HasSubstr("Seed 11")));
}

TEST_F(SummaryPage, ASampleShowsItsErrorsAndATraceWhatIsModelled) {
  kernel.sampled_fraction = 0.25;
  kernel.counters[report::counter::kDramRead] = 8192;
  kernel.sampling = {"A quarter of the blocks.", {{report::counter::kDramRead, 2048}}};
  EXPECT_THAT(summary_page({report}), AllOf(HasSubstr("A quarter of"), HasSubstr("± 2 KiB")));
  EXPECT_THAT(lines_table({report}).note, HasSubstr("Sampled from 25%"));

  report = report::Report{.origin = report::Origin::measured, .kernels = {report::Kernel{}}};
  report.kernels[0].findings = {{report::Finding{.rule = report::Rule::uncoalesced}}};
  report.kernels[0].measurement = report::Measurement{.modelled = {"findings"}};
  EXPECT_THAT(summary_page({report}), HasSubstr("Findings, modelled"));
}

}  // namespace
}  // namespace warpglass::views
