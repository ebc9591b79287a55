#include <gmock/gmock.h>

#include "core/ptx/toolkit_headers.h"

namespace warpglass::ptx {
namespace {

TEST(ToolkitHeaders, AreToldFromAProjectsHeaders) {
  for (const char* path :
       {"/usr/local/cuda/bin/../targets/x86_64-linux/include/cuda_fp16.hpp",
        "/home/a/miniconda/envs/b/include/sm_30_intrinsics.hpp",
        "/v/lib/python3.12/site-packages/nvidia/cu13/include/mma.h",
        R"(C:\NVIDIA GPU Computing Toolkit\CUDA\v12.4\include\mma.h)", "/x/third_party/warpglass/lock.cuh",
        "/x/include/cccl/cuda/atomic", "/x/include/cooperative_groups/details/sync.h",
        "/usr/lib/llvm-19/lib/clang/19/include/__clang_cuda_builtin_vars.h"}) {
    EXPECT_TRUE(is_toolkit_header(path)) << path;
  }
  for (const char* path : {"/home/a/cuda/include/kernels.cuh", "/src/cuda-samples/include/helper.h",
                           "/src/app/include/cuda/blur.cuh", "/usr/local/cuda/samples/scan.cu", "cuda.cu"}) {
    EXPECT_FALSE(is_toolkit_header(path)) << path;
  }
}

}  // namespace
}  // namespace warpglass::ptx
