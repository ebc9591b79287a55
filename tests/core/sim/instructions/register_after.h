// Subnormals, NaNs and the rarer operand forms, with values from the PTX ISA.
#pragma once

#include <gmock/gmock.h>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

inline uint64_t r0_after(const std::string& body, const std::string& declarations = "") {
  return run({.body = body + "; st.global.u32 [%own], %r0;", .declarations = declarations, .threads = 1})
      .out.at(0);
}

}  // namespace warpglass::testing
