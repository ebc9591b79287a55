#pragma once

#include <gmock/gmock.h>

#include "core/report/json.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

inline const std::string kOneLane = "mov.u32 %r9, %tid.x; setp.ne.u32 %p9, %r9, 0; @%p9 exit;\n";

inline const std::string kCount =
    "ld.volatile.global.u32 %r0, [%out]; add.u32 %r0, %r0, 1; st.volatile.global.u32 [%out], %r0; "
    "membar.gl;\n";

inline std::string take(const std::string& address, const std::string& label = "SPIN") {
  return label + ": atom.cas.b32 %r1, [" + address + "], 0, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra " + label +
         ";\n";
}

inline std::string give(const std::string& address) { return "atom.exch.b32 %r2, [" + address + "], 0;\n"; }

}  // namespace warpglass::testing
