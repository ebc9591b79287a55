#include "tests/views/views_fixture.h"

namespace warpglass::views {
namespace {

using report::kMarkupName;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

using Catalogue = Views;

TEST_F(Catalogue, EveryFigureExportsInEveryFormat) {
  kernel.name += '\x01';
  for (const FigureKind& kind : figure_kinds()) {
    SCOPED_TRACE(kind.name);
    const Figure drawn = figure(kind.name);
    EXPECT_GE(image_of(drawn).width(), 1200);
    EXPECT_THAT(render_figure(drawn, ImageFormat::pdf),
                AllOf(StartsWith("%PDF"), Not(HasSubstr("DCTDecode"))));
    EXPECT_THAT(labels_of(drawn),
                AllOf(HasSubstr(kMarkupName), HasSubstr("NVIDIA A100"), HasSubstr("predicted")));
  }
}

TEST_F(Catalogue, AFigureWithNoDataSaysWhy) {
  report = {.origin = report::Origin::imported, .kernels = {{}}};
  for (const FigureKind& kind : figure_kinds()) {
    if (!kind.part) continue;
    EXPECT_THAT(labels_of(figure(kind.name)), HasSubstr("This imported report holds no")) << kind.name;
  }
}

}  // namespace
}  // namespace warpglass::views
