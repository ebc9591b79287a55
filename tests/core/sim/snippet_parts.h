#pragma once

#include <string>

namespace warpglass::testing {

inline const std::string kTile = ".shared .align 16 .b8 tile[4096];";
inline const std::string kStoreResult = " st.global.u32 [%own], %r0;";

}  // namespace warpglass::testing
