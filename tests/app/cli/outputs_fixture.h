#pragma once

#include <gmock/gmock.h>

#include "core/base/files.h"
#include "tests/app/cli/command_fixture.h"
#include "tests/app/private_project.h"

namespace warpglass::cli {

/// A project whose host code and folder must not reach any output.
class Outputs : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return folder.path() / name; }
  static std::string text_of(const std::string& file) { return read_file(file, 1 << 24); }

  std::string make_array(const std::string& name) const {
    EXPECT_EQ(warpglass({"predict", launch, "--dump", "y=" + path(name)}).status, done);
    return path(name);
  }

  static void expect_kept(const std::string& input, const Words& words) {
    const std::string before = text_of(input);
    const Result result = warpglass(words);
    EXPECT_EQ(result.status, bad_input) << words[0] << " " << input;
    EXPECT_THAT(result.err, ::testing::HasSubstr("over the input"));
    EXPECT_EQ(text_of(input), before);
  }

  auto is_private() const {
    return ::testing::AllOf(::testing::Not(::testing::HasSubstr("HOST_SECRET")),
                            ::testing::Not(::testing::HasSubstr(folder.path().string())));
  }

  testing::ScratchFolder folder;
  std::string launch = testing::write_private_project(folder);
  std::string out = path("out.json");
};

}  // namespace warpglass::cli
