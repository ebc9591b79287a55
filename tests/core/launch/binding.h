#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "core/launch/bind.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {

inline constexpr const char* kModule = R"(
.version 8.0
.target sm_80
.address_size 64
.const .align 4 .b8 weights[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7};
.global .align 4 .f32 gain;
.global .align 8 .u64 cursor = generic(gain)+4;
.entry _Z5saxpyifPKfPf(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) { ret; }
.entry by_value(.param .u8 flag, .param .align 8 .b8 image[24]) .maxntid 128 { ret; }
.entry triton(.param .u64 .ptr .global .align 1 data, .param .u64 .ptr .global .align 1 scratch) .reqntid 64 {
  .reg .b64 %rd;
  ld.param.u64 %rd, [data];
  ret;
}
.entry _ZN8__main__4fillE5ArrayIfLi2E1C7mutable7alignedEi(
  .param .u64 p0, .param .u64 p1, .param .u64 p2, .param .u64 p3, .param .u64 p4, .param .u64 p5,
  .param .u64 p6, .param .u64 p7, .param .u64 p8, .param .u32 p9) { ret; }
)";

template <typename T>
std::vector<T> as(std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

inline const Buffer& named(const Workload& workload, const std::string& name) {
  return workload.buffers.at(std::ranges::find(workload.buffers, name, &Buffer::name) -
                             workload.buffers.begin());
}

inline uint64_t address_of(const Workload& workload, const std::string& name) {
  return buffer_address(&named(workload, name) - workload.buffers.data());
}

template <typename T>
std::vector<T> contents(const Workload& workload, const std::string& name) {
  const Buffer& buffer = named(workload, name);
  std::vector<std::byte> bytes(*buffer.bytes);
  if (buffer.fill) buffer.fill(bytes);
  return as<T>(bytes);
}

inline std::string npy(const std::string& descr, const std::string& shape, const std::string& data,
                       const std::string& order = "False") {
  const std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

class Binding : public ::testing::Test {
 protected:
  /// `tables` starts on line 2 of the launch file.
  Workload bind(const std::string& tables, const std::string& launch) const {
    folder.write("k.ptx", kModule);
    const LaunchFile file =
        read_launch_file(folder.write("k.toml", "source = 'k.ptx'\n" + tables + "\n[[launch]]\n" + launch));
    return bind_workload(file, compile::open_source(file.source, {}, 80, {}));
  }
  Workload saxpy(const std::string& arguments, const std::string& tables = "") const {
    return bind(tables, "kernel = 'saxpy'\ngrid = 1\nblock = 32\nargs = [" + arguments + "]");
  }
  Workload with(const std::string& tables) const { return saxpy("1, 1, 'null', 'null'", tables); }

  testing::ScratchFolder folder;
};

}  // namespace warpglass::launch
