#include "core/report/document/call_text.h"

#include <gtest/gtest.h>

namespace warpglass::report {
namespace {

TEST(CallText, BlamesTheInnermostCallInTheKernelsFile) {
  EXPECT_EQ(caller_text(CallStack{{"k.cu", 1}}), "");
  EXPECT_EQ(caller_text(CallStack{{"k.cu", 1}, {"k.cu", 9}}), "");
  EXPECT_EQ(caller_text(CallStack{{"k.cu", 1, {}, true}, {"k.cu", 5}, {"k.cu", 9}}), "called from k.cu:5");
  EXPECT_EQ(caller_text(CallStack{{"k.cu", 1, {}, true}, {"k.cu", 5, {}, true}, {"k.cu", 9}}),
            "called from k.cu:9");
  EXPECT_EQ(caller_text(CallStack{{"a.h", 1}, {"b.h", 2}, {"k.cu", 5}, {"k.cu", 9}}), "called from k.cu:5");
}

TEST(CallText, ShortensAKernelsNameOnlyAsFarAsItMust) {
  const std::string name =
      "lib::detail::gemm<128, lib::Layout<lib::Shape<lib::Int<4>, lib::Int<8> > >, float>";
  EXPECT_EQ(short_kernel_name(name, 100), name);
  EXPECT_EQ(short_kernel_name(name, 60), "gemm<128, Layout<Shape<Int<…>, Int<…>>>, float>");
  EXPECT_EQ(short_kernel_name(name, 30), "gemm<128, Layout<…>, float>");
  EXPECT_EQ(short_kernel_name(name, 10), "gemm<…>");
}

}  // namespace
}  // namespace warpglass::report
