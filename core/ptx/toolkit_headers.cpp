#include "core/ptx/toolkit_headers.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <string>

namespace warpglass::ptx {
namespace {

// clang-format off
constexpr auto kPatterns = std::to_array<const char*>({
    // Include trees: NVIDIA's installers, conda, distributions, Windows, pip.
    "*/targets/*-linux/include/*", "/usr/local/cuda/include/*", "/opt/cuda/include/*",
    "*/cuda-[0-9].[0-9]/include/*", "*/cuda-[0-9][0-9].[0-9]/include/*", "/usr/local/cuda-[0-9][0-9]/include/*",
    "*/cuda/[0-9][0-9].[0-9]*/include/*", "*/CUDA/v[0-9]*/include/*", "*/bin/../include/*",
    "/usr/include/*", "/usr/lib/cuda/include/*", "*-packages/nvidia/*/include/*",
    // Libraries that come with the toolkit, wherever they are kept.
    "*/include/cccl/*", "*/libcudacxx/include/*", "*/include/cuda/std/*", "*/include/cuda/__*",
    "*/include/cub/*", "*/include/thrust/*", "*/include/crt/*.hpp", "*/include/cooperative_groups.h",
    "*/include/cooperative_groups/*", "*/include/c++/*",
    // The intrinsics, for layouts that mix them with other packages' headers.
    "*/sm_[0-9][0-9]_*.hpp", "*/device_atomic_functions.h*", "*/include/device_functions.h*",
    "*/include/vector_functions.hpp", "*/cuda_fp[0-9]*.hpp", "*/cuda_bf16.hpp", "*/include/cuda_pipeline*.h",
    "*/include/cuda_awbarrier*.h", "*/include/curand_*.h", "*/include/cuComplex.h",
    // Other compilers' own libraries.
    "*/__clang_cuda_*", "*/lib/clang/*/include/*", "*/lib/gcc/*/include/*",
    "*/triton/language/*", "*/numba/cuda/*", "*/numba/cpython/*",
    "/rustc/*", "*/rustlib/src/*",
    // Our own header, wherever it was copied.
    "*/warpglass/lock.cuh", "warpglass/lock.cuh",
});
// clang-format on

constexpr size_t kMaxPathBytes = 4096;

}  // namespace

bool is_toolkit_header(std::string_view path) {
  std::string text(path.substr(0, kMaxPathBytes));
  std::ranges::replace(text, '\\', '/');
  const auto doubled = std::ranges::unique(text, [](char a, char b) { return a == '/' && b == '/'; });
  text.erase(doubled.begin(), doubled.end());
  return std::ranges::any_of(kPatterns,
                             [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

}  // namespace warpglass::ptx
