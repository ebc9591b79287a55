#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <map>

#include "core/compile/tools.h"
#include "tests/support/scratch_folder.h"

namespace warpglass::compile {

inline const std::string kHeader = ".version 7.0\n.target sm_75\n.address_size 64\n";

/// Gives each test its own cache, and puts the environment back.
class Compile : public ::testing::Test {
 protected:
  void SetUp() override { set("XDG_CACHE_HOME", folder.path() / "cache"); }
  void TearDown() override {
    for (const auto& [name, value] : saved_) {
      value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
    }
  }
  void set(const std::string& name, const std::string& value) {
    saved_.emplace(name, environment(name.c_str()));
    setenv(name.c_str(), value.c_str(), 1);
  }
  void hide_toolkit() {
    set("CUDA_HOME", folder.path());
    set("PATH", folder.path());
  }
  void script(const std::string& name, const std::string& body) const {
    std::filesystem::permissions(folder.write(name, "#!/bin/sh\n" + body), std::filesystem::perms::owner_all);
  }

  testing::ScratchFolder folder;

 private:
  std::map<std::string, std::string> saved_;
};

class WithNvcc : public Compile {
 protected:
  void SetUp() override {
    if (!find_tool("nvcc")) GTEST_SKIP() << "nvcc is not installed";
    Compile::SetUp();
  }
};

}  // namespace warpglass::compile
