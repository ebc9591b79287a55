#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

using namespace report::counter;

/// Each warp reads whole lines, `gap` lines apart, several times over.
inline Snippet sweep(int lines, int gap, int passes) {
  return {.body = fmt::format(R"(
    and.b32 %r0, %id, 31; mad.wide.u32 %d0, %r0, 4, %in; mov.u32 %r1, 0;
    TURN: rem.u32 %r2, %r1, {}; mad.wide.u32 %d1, %r2, {}, %d0; ld.global.u32 %r3, [%d1];
    add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, {}; @%p0 bra TURN;)",
                              lines, 128 * gap, lines * passes),
          .settings = {{"l1.sets", "8"}, {"l1.ways", "4"}, {"l1.index", "modulo"}}};
}

inline Snippet strided_load(int stride, int offset = 0, const char* type = "u32 %r1") {
  return {
      .body = fmt::format("mad.wide.u32 %d0, %id, {}, %in; ld.global.{}, [%d0+{}];", stride, type, offset),
      .blocks = 4,
      .threads = 128};
}

inline std::array<uint64_t, 5> classes_of(const report::SharingClasses& sharing) {
  return {sharing.first_touch, sharing.same_warp, sharing.same_block, sharing.other_block,
          sharing.earlier_kernel};
}

}  // namespace warpglass::testing
