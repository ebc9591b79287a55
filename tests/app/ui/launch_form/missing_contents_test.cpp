#include <span>

#include "core/compile/tools.h"
#include "core/launch/npy.h"
#include "core/program/build.h"
#include "core/report/derived.h"
#include "tests/app/ui/keyboard_fixture.h"

namespace warpglass::ui {
namespace {

using ::testing::HasSubstr;

// Each thread loads x[4 * index[thread]].
constexpr auto kLookUpPtx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry _Z7look_upPKiPKf(.param .u64 index, .param .u64 x) {
  .reg .b32 %r<4>; .reg .b64 %rd<7>;
  ld.param.u64 %rd1, [index];
  ld.param.u64 %rd2, [x];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd3, %r1, 4;
  add.s64 %rd4, %rd1, %rd3;
  ld.global.u32 %r2, [%rd4];
  mul.wide.s32 %rd5, %r2, 16;
  add.s64 %rd6, %rd2, %rd5;
  ld.global.u32 %r3, [%rd6];
  ret;
}
)";

class Remedies : public Keyboard {
 protected:
  void open_look_up(const std::string& arguments, const std::string& buffers = "") {
    open(folder.write("look_up.toml", "source = 'look_up.ptx'\n[buffers]\n" + buffers +
                                          "\n[[launch]]\ngrid = 1\nblock = 32\nargs = [" + arguments +
                                          "]\n"));
  }

  double sectors() const {
    const report::Report* shown = window->shown_report();
    const bool is_whole = shown != nullptr && shown->kernels.at(0).status == report::Status::completed;
    return is_whole ? shown->kernels[0].counters.at(report::counter::kLoadSectors) : -1;
  }

  fs::path look_up = folder.write("look_up.ptx", kLookUpPtx);
};

TEST_F(Remedies, TheFormsGuessGivesNoContentsAndOneClickFillsThem) {
  open(look_up);
  type_in(Qt::Key_G, "2");
  predict_by_key();
  ASSERT_THAT(error(), HasSubstr("arg0"));
  EXPECT_EQ(window->shown_report(), nullptr);
  EXPECT_EQ(find<QPushButton>("remedy_run"), nullptr);
  click("remedy_fill");
  wait();
  EXPECT_EQ(field("argument0"), "i32:512:random:0:511") << error();
  EXPECT_TRUE(shows_dock("form_dock"));
  EXPECT_GT(sectors(), 16 * (4 + 20)) << "the lanes scatter";
}

TEST_F(Remedies, TheFillOfANamedBufferStaysInBoundsAndIsSaved) {
  open_look_up("'rows', 'f32:64'", "rows = 'i32:32'");
  ASSERT_THAT(error(), HasSubstr("rows"));
  click("remedy_fill");
  wait();
  EXPECT_EQ(field("contents:rows"), "i32:32:random:0:15") << error();
  EXPECT_GT(sectors(), 4 + 1);
  answer_next(QMessageBox::Save);
  open(ptx);
  EXPECT_THAT(contents_of(folder.path() / "look_up.toml"), HasSubstr("fill = \"random\", min = 0, max = 15"));
}

TEST_F(Remedies, RowStartsAndColumnsAreFilledInEitherOrder) {
  open(fs::path(kExamples) / "spmv.ptx");
  type_in(Qt::Key_G, "1");
  predict_by_key();
  for (int buffer = 0; buffer < 2; ++buffer) {
    ASSERT_TRUE(find<QPushButton>("remedy_fill") != nullptr && find<QPushButton>("remedy_fill")->isVisible())
        << error();
    click("remedy_fill");
    wait();
  }
  EXPECT_EQ(field("argument1"), "i32:257:iota") << error();
  EXPECT_THAT(field("argument2"), HasSubstr("random"));
  EXPECT_GT(sectors(), 256 / 2) << "each row has an entry, and they scatter";
}

TEST_F(Remedies, AChosenFileBecomesTheArgumentAndItsTypeIsChecked) {
  std::vector<int32_t> indices(32);
  for (size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<int32_t>(2 * i);
  for (const char* type : {"i32", "i64"})
    launch::write_npy(folder.path() / (std::string(type) + ".npy"), {.element_type = type},
                      std::as_bytes(std::span(indices)));
  open_look_up("'auto', 'auto'");
  ASSERT_THAT(error(), HasSubstr("arg0"));
  click("remedy_file");
  answer_dialog(folder.path() / "i32.npy");
  EXPECT_EQ(sectors(), 4 + 32) << error();

  retype(find<QLineEdit>("argument0"), "i64.npy");
  EXPECT_TRUE(QTest::qWaitFor(
      [&] { return find<QLineEdit>("argument0")->accessibleDescription().contains("astype"); }, kPatience));
}

TEST_F(Remedies, ASourceWithAMainCanBeRunInstead) {
  if (!compile::find_tool("nvcc") || program::runtime_major() == 0)
    GTEST_SKIP() << "the CUDA Toolkit is not installed";
  open(folder.write(
      "whole.cu",
      "__global__ void put(const int* index, int* y) { y[index[threadIdx.x]] = 1; }\n"
      "int main() { int* p; cudaMalloc(&p, 256); cudaMemset(p, 0, 256); put<<<5, 32>>>(p, p + 32); }\n"));
  predict_by_key();
  ASSERT_THAT(error(), HasSubstr("index"));
  click("remedy_run");
  wait();
  EXPECT_EQ(loads(), 5) << error();
}

}  // namespace
}  // namespace warpglass::ui
