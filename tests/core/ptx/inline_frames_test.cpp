#include <gmock/gmock.h>

#include "core/ptx/names.h"
#include "tests/core/ptx/module_of.h"

namespace warpglass::ptx {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> frames_at(const Module& module, size_t instruction) {
  std::vector<std::string> frames;
  for (uint32_t frame = module.functions.at(0).instructions.at(instruction).location.frame; frame != kNoFrame;
       frame = module.frames.at(frame).caller)
    frames.push_back(module.frames[frame].function + ":" + std::to_string(module.frames[frame].line));
  return frames;
}

TEST(InlineFrames, NameTheirFunctionsAndLeaveOutTheToolkit) {
  const Module module = module_of(R"(.entry k() {
      .loc 1 20 3
      .loc 2 100 1, function_name $b, inlined_at 1 20 3
      .loc 1 8 5, function_name $a, inlined_at 2 100 1
      .loc 2 200 1, function_name $b, inlined_at 1 8 5
      nop; }
      .file 1 "k.cu"
      .file 2 "/usr/local/cuda/include/x.h"
      .section .debug_str { $a: .b8 95,90,49 .b8 102,118,0 $b: .b8 103,0 })");
  EXPECT_THAT(frames_at(module, 0), ElementsAre("f:8", "k:20"));
}

// In an unrolled loop's later iterations, nvcc gives only the innermost .loc.
TEST(InlineFrames, FollowTheRegistersWhereACallIsAmbiguous) {
  const Module module = module_of(R"(.entry k() { .reg .b32 %r<9>; .reg .b64 %a, %b;
      .loc 1 20 3
      .loc 1 5 1, function_name $a, inlined_at 1 20 3
      .loc 1 2 1, function_name $b, inlined_at 1 5 1
      ld.u32 %r0, [%a];
      .loc 1 21 3
      .loc 1 5 1, function_name $a, inlined_at 1 21 3
      .loc 1 2 1, function_name $b, inlined_at 1 5 1
      ld.u32 %r1, [%b];
      .loc 1 2 1, function_name $b, inlined_at 1 5 1
      ld.u32 %r2, [%a+4];
      ld.u32 %r3, [%b+4]; }
      .file 1 "k.cu")");
  EXPECT_THAT(frames_at(module, 2), ElementsAre(":2", ":5", "k:20"));
  EXPECT_THAT(frames_at(module, 3), ElementsAre(":2", ":5", "k:21"));
}

TEST(InlineFrames, AreBoundedInDepth) {
  std::string text = ".entry k() { .loc 1 1 1\n";
  for (int line = 2; line <= 500; ++line)
    text += ".loc 1 " + std::to_string(line) + " 1, inlined_at 1 " + std::to_string(line - 1) + " 1\n";
  const std::vector<std::string> frames = frames_at(module_of(text + "nop; } .file 1 \"k.cu\""), 0);
  ASSERT_EQ(frames.size(), kMaxCallDepth);
  EXPECT_EQ(frames.front(), ":500");
  EXPECT_EQ(frames.back(), "k:1");
}

TEST(InlineFrames, FunctionNamesAreShort) {
  EXPECT_EQ(function_name("_ZNK2tl4ViewIfE3getEi"), "get");
  EXPECT_EQ(function_name("_ZN2tl4copyINS_4ViewIfEEEEvT_S3_i"), "copy");
  EXPECT_EQ(function_name("_ZZ1kPfENKUliE_clEi"), "operator()");
  EXPECT_EQ(function_name("_ZNK1AltERKS_"), "operator<");
  EXPECT_EQ(function_name("plain"), "plain");
}

}  // namespace
}  // namespace warpglass::ptx
