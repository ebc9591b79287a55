#include "views/plot/report_page.h"
#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using HtmlPage = Views;

TEST_F(HtmlPage, ThePageHoldsTheSourceEscapesAllTextAndStaysBounded) {
  report.listing = {.files = {{"src/k.cu", "// <script>\r\n\xff\n", true}}};
  report.kernels.resize(1000, report::Kernel{.name = "idle"});
  const report::Report other = report;
  ReportPage page({report, {}, &other}, Theme::light);
  while (page.lay_out_next()) {
  }
  const std::string markup = page.markup();
  EXPECT_THAT(markup, AllOf(HasSubstr("// &lt;script&gt;</td>"), HasSubstr("x = in[i] &lt;b&gt; 1;"),
                            HasSubstr("Counters compared"), HasSubstr("8 of the launches are shown in full"),
                            HasSubstr("The first 500 of 1,000 rows"), HasSubstr("href='#launch-1-line-0'"),
                            HasSubstr("id='launch-1-line-0'")));
  for (const char* text : {report::kMarkupName, "<script", "\xff", "src=", "href='try"})
    EXPECT_EQ(markup.find(text), std::string::npos) << text;
}

}  // namespace
}  // namespace warpglass::views
