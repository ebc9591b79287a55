#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using FigureData = Views;

TEST_F(FigureData, TheDataAreTheReportsOwnNumbers) {
  kernel.buffers[0].name = "=cmd,x";
  kernel.counters[report::counter::kL1HitRate] = 100.0 / 3;
  EXPECT_THAT(figure("traffic").data(), HasSubstr("L1 hit rate,33.333333333333336,,percent\n"));
  EXPECT_THAT(figure("reuse").data(),
              AllOf(HasSubstr("predicted,sampled,L1,32,buffer,\"'=cmd,x\",reuse,8,9,30,50\n"),
                    HasSubstr("line,src/k.cu:7,reuse,65536,,40,\n")));
  EXPECT_THAT(figure("sets").data(),
              AllOf(HasSubstr("first_cycle"), HasSubstr("L2,map,1020,1021,100,199,1,1,\n"),
                    HasSubstr("L2,whole_run,1021,1021,,,4,0,\n")));
  EXPECT_THAT(figure("coalescing").data(), HasSubstr("offset_of_lane,31,3968,bytes\n"));
  EXPECT_THAT(figure("sharing").data(), HasSubstr("block,0,7,12\n"));
  EXPECT_THAT(figure("locks").data(),
              AllOf(HasSubstr(",69,1,0,10,60,100,4,true,9\n"), HasSubstr(",34,0,1,120,,,9,,\n")));
  for (const Variant::Value& value : figure_kind_named("compare").variants[0].values) {
    const std::string csv =
        make_figure(figure_kind_named("compare"), {report, {}, &report}, {{"show", value.key}}).data();
    EXPECT_GT(std::ranges::count(csv, '\n'), 2) << value.key;
  }
}

}  // namespace
}  // namespace warpglass::views
