#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "core/base/errors.h"

// To build the fuzzers and run one:
//
//   ./dev build fuzz
//   build-fuzz/tests/fuzz/ptx_fuzz -max_total_time=600 -max_len=8192 CORPUS_FOLDER resources/examples
namespace warpglass::fuzz {

inline void require(bool holds) {
  if (!holds) std::abort();
}

/// Runs a parser on the fuzzer's input. InputError is a correct answer; any other exception is a finding.
inline int run(void (*exercise)(std::string_view), const uint8_t* data, size_t size) {
  try {
    exercise({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}

}  // namespace warpglass::fuzz
