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

}  // namespace warpglass::cli
