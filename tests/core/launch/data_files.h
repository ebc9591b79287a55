#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/launch/bind.h"
#include "core/launch/npy.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::launch {

inline constexpr auto kAllTypes = "u8,u16,u32,u64,i8,i16,i32,i64,f16,bf16,f32,f64,bool";
inline constexpr auto kNumbaEntry =
    ".entry _ZN8__main__1kEi5ArrayIfLi1E1C7mutable7alignedE5ArrayIiLi1E1C7mutable7alignedE(.param .u32 n, "
    ".param .u64 a0, .param .u64 a1, .param .u64 a2, .param .u64 a3, .param .u64 a4, .param .u64 a5, "
    ".param .u64 a6, .param .u64 b0, .param .u64 b1, .param .u64 b2, .param .u64 b3, .param .u64 b4, "
    ".param .u64 b5, .param .u64 b6) { ret; }";

class DataFiles : public ::testing::Test {
 protected:
  DataFiles() {
    for (const std::string& type : split(kAllTypes, ','))
      write_npy(folder.path() / (type + ".npy"), {.element_type = type}, std::vector<std::byte>(8));
  }

  Workload bind_to(const std::string& ptx, const std::string& arguments, const std::string& tables = "") {
    folder.write("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n" + ptx);
    file = read_launch_file(folder.write(
        "k.toml", fmt::format("source = 'k.ptx'\n{}\n[[launch]]\ngrid = 1\nblock = 1\nargs = [{}]", tables,
                              arguments)));
    return bind_workload(file, compile::open_source(file.source, {}, 80, {}));
  }

  std::string refusal(const std::string& ptx, const std::string& arguments, const std::string& tables = "") {
    try {
      bind_to(ptx, arguments, tables);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }

  std::string types_taken_by(const std::string& symbol) {
    std::vector<std::string> taken = split(kAllTypes, ',');
    std::erase_if(taken, [&](const std::string& type) {
      return !refusal(".entry " + symbol + "(.param .u64 p) { ret; }", "'" + type + ".npy'").empty();
    });
    return joined(taken, ",");
  }

  testing::ScratchFolder folder;
  LaunchFile file;
};

}  // namespace warpglass::launch
