#include "core/compile/tools.h"
#include "tests/app/ui/editor/editor_fixture.h"
#include "views/source/line_notes.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

// Neighbouring lanes take different rows, so each reads its own sector of `a`.
constexpr auto kNaiveProduct = R"(#include "size.h"
__global__ void product(const float* a, const float* b, float* c) {
  int row = threadIdx.x, column = blockIdx.x;
  float sum = 0;
  for (int k = 0; k < N; ++k)
    sum += a[row * N + k] * b[k * N + column];
  c[row * N + column] = sum;
}
)";

using PredictingEdits = EditorWindow;

TEST_F(PredictingEdits, SpeedsUpANaiveMatrixProduct) {
  if (!compile::find_tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  const fs::path header = folder.write("size.h", "constexpr int N = 32;\n");
  const fs::path file = folder.write("product.cu", kNaiveProduct);
  open(folder.write(
      "product.toml",
      "source = 'product.cu'\n[[launch]]\ngrid = [32]\nblock = [32]\nargs = ['auto', 'auto', 'auto']\n"));
  ASSERT_EQ(sectors(), 32 * 32 * (32 + 1)) << error();
  EXPECT_GT(editor().note_at_line(6)->share, 0.0);
  pane().time_toggle()->setChecked(false);
  const views::LineNote before = *editor().note_at_line(6);
  EXPECT_GT(before.waste, before.cost / 2);
  EXPECT_EQ(before.mark, views::LineNote::Mark::finding);
  click_row(editor(), 6);
  EXPECT_EQ(selected_line(), 6);

  press(Qt::Key_B, Qt::ControlModifier);
  type_over("row = threadIdx.x, column = blockIdx.x;", "column = threadIdx.x;\rint row = blockIdx.x;");
  EXPECT_THAT(label("source_footer"), HasSubstr("before the edit"));
  EXPECT_EQ(editor().note_at_line(7)->cost, before.cost) << "the bar moves with its line";
  ASSERT_TRUE(soon([&] { return sectors() == 32 * 32 * (1 + 4); })) << label("source_footer");
  EXPECT_EQ(editor().note_at_line(7)->change.text, "−84.8%");
  EXPECT_THAT(label("source_footer"), ::testing::Not(HasSubstr("before the edit")));
  EXPECT_EQ(contents_of(file), kNaiveProduct);

  save();
  EXPECT_THAT(contents_of(file), HasSubstr("threadIdx.x;\n  int row = blockIdx.x;\n"));
  save_elsewhere(header, "constexpr int N = 64;\n");
  EXPECT_TRUE(soon([&] { return sectors() == 32 * 64 * (1 + 4); }));
}

TEST_F(PredictingEdits, CompilesTheSourceOfAPtxFileOnceItIsEditedOrSaysWhyNot) {
  fs::copy(fs::path(WARPGLASS_SOURCE_DIR) / "resources/examples/saxpy.ptx", folder.path());
  fs::copy(fs::path(WARPGLASS_SOURCE_DIR) / "resources/examples/saxpy.cu", folder.path());
  open(folder.write(
      "saxpy.toml",
      "source = 'saxpy.ptx'\n[[launch]]\ngrid = [1]\nblock = [32]\nargs = [32, 1.0, 'auto', 'auto']\n"));
  ASSERT_EQ(sectors(), 8) << error();
  type_over("x[i]", "x[0]");
  if (!compile::find_tool("nvcc")) {
    EXPECT_THAT(label("source_notice"), HasSubstr("needs nvcc"));
    return;
  }
  EXPECT_TRUE(soon([&] { return sectors() == 5; })) << label("source_footer");
  EXPECT_THAT(label("source_notice"), HasSubstr("in place of saxpy.ptx"));
}

TEST_F(PredictingEdits, PredictsUnsavedPtxAndMarksItsErrors) {
  open_stride();
  press(Qt::Key_B, Qt::ControlModifier);
  type_over("128", "4");
  ASSERT_TRUE(soon([&] { return sectors() == 4; }));
  EXPECT_EQ(contents_of(stride), kStridePtx);

  type_over("%tid.x", "%slip");
  ASSERT_TRUE(soon_says("source_footer", "Error at stride.ptx:8"));
  EXPECT_THAT(text_of(editor()).annotation(7).toStdString(), HasSubstr("%slip"));
  EXPECT_THAT(label("source_footer"), HasSubstr("before the edit"));
  EXPECT_EQ(sectors(), 4);

  while (text_of(editor()).isUndoAvailable())
    QTest::keyClick(&text_of(editor()), Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(soon([&] { return sectors() == 32; }));
  EXPECT_TRUE(text_of(editor()).annotation(7).isEmpty());
  EXPECT_FALSE(window->isWindowModified());
}

TEST_F(PredictingEdits, FollowsOtherEditorsUnlessToldNotTo) {
  open_stride();
  for (const auto& [bytes, expected] : {std::pair{"4", 4}, {"8", 8}}) {
    save_elsewhere(stride, with_stride(bytes));
    ASSERT_TRUE(soon([&, wanted = expected] { return sectors() == wanted; }));
    EXPECT_EQ(editor().text(), with_stride(bytes));
  }
  save_elsewhere(launch, QString(kStrideLaunch).replace("[1]", "[2]").toStdString());
  ASSERT_TRUE(soon([&] { return sectors() == 16; }));

  click_text("Auto");
  save_elsewhere(stride, with_stride("16"));
  ASSERT_TRUE(soon_says("source_footer", "before the edit"));
  QTest::qWait(800);
  EXPECT_EQ(sectors(), 16);
  click_text("Auto");
  EXPECT_TRUE(soon([&] { return sectors() == 32; }));
}

}  // namespace
}  // namespace warpglass::ui
