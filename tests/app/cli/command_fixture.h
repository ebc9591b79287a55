#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "app/cli/command_line.h"

namespace warpglass::cli {

using Words = std::vector<std::string>;

struct Result {
  int status = 0;
  std::string out;
  std::string err;
};

inline Result warpglass(Words words, const Words& more = {}) {
  words.insert(words.end(), more.begin(), more.end());
  std::ostringstream out;
  std::ostringstream err;
  const int status = run(words, {out, err});
  return {status, out.str(), err.str()};
}

inline std::string example(const std::string& name) {
  return WARPGLASS_SOURCE_DIR "/resources/examples/" + name;
}

/// 64 threads on 48 elements.
inline Words saxpy(const std::string& y = "f32:48:1") {
  return {"predict", example("saxpy.ptx"), "--grid", "1", "--block",     "64", "--arg", "48", "--arg", "-2.5",
          "--arg",   "f32:48:iota",        "--arg",  y,   "--registers", "16"};
}

}  // namespace warpglass::cli
