#include <gmock/gmock.h>

#include "core/compile/ptxas_options.h"

namespace warpglass::compile {
namespace {

// As nvdisasm shows them in the code of ptxas 13.0.
TEST(CacheOperators, GoWherePtxasPutsThem) {
  const std::string loads = "ld.global.u32 ld.u32 ldu.global.u32 ld.global.nc.u32 ld.global.ca.u32";
  const std::string exempt =
      " ld.volatile.global.u32 ld.relaxed.cta.u32 ld.global.L1::evict_last.u32 ld.shared::cta.u32 "
      "ld.param.u32 // ld.u32";
  EXPECT_EQ(with_cache_operators(loads + exempt, {{"-dlcm", "cg"}}),
            "ld.global.cg.u32 ld.cg.u32 ld.global.cg.u32 ld.global.nc.u32 ld.global.ca.u32" + exempt);
  EXPECT_EQ(with_cache_operators(loads + exempt, {{"-dlcm", "cg"}, {"-flcm", "cs"}}),
            "ld.global.cs.u32 ld.cs.u32 ld.global.cs.u32 ld.global.cs.nc.u32 ld.global.cs.u32" + exempt);
  EXPECT_EQ(with_cache_operators("st.global.u32 st.wb.u32 ld.u32", {{"-dscm", "wt"}}),
            "st.global.wt.u32 st.wb.u32 ld.u32");
}

}  // namespace
}  // namespace warpglass::compile
