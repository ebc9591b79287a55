#pragma once

#include <string>

#include "tests/support/scratch_folder.h"

namespace warpglass::testing {

inline constexpr auto kPrivateSource = R"(// HOST_SECRET

__global__ void store(float* y) {
  // device comment
  y[threadIdx.x * 8] = 0;
}
int main() { return HOST_SECRET; }
)";

/// Writes private/k.cu, PTX that names it by its absolute path, and k.toml, whose path is returned.
inline std::filesystem::path write_private_project(const ScratchFolder& folder,
                                                   const std::string& buffer = "f32:256") {
  const std::string source = folder.write("private/k.cu", kPrivateSource);
  folder.write("private/k.ptx", R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry store(.param .u64 y) {
  .reg .b32 %r1; .reg .b64 %rd<4>;
//)" + source + R"(:1 // HOST_SECRET
  .loc 1 5 0
  ld.param.u64 %rd1, [y];
  mov.u32 %r1, %tid.x;
  mul.wide.u32 %rd2, %r1, 32;
  add.s64 %rd3, %rd1, %rd2;
  st.global.u32 [%rd3], %r1;
  ret;
}
.file 1 ")" + source + "\"\n");
  return folder.write("private/k.toml",
                      "source = 'k.ptx'\n[buffers]\ny = '" + buffer +
                          "'\n[[launch]]\ngrid = [1]\nblock = [32]\nregisters = 16\nargs = ['y']\n");
}

}  // namespace warpglass::testing
