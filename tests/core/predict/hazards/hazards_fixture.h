#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {

using report::Rule;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Two warps with a shared `tile`. %r8 is the thread's index in its block, and %r9, %r10 and %r11 address its
/// own word, the other warp's and the next lane's. %r1 is its own word of `in`, whose contents nobody gave.
inline Snippet on_tile(const std::string& body, uint32_t blocks = 1) {
  return {.body = R"(
            mov.u32 %r8, %tid.x; mov.u32 %r12, tile; mad.lo.u32 %r9, %r8, 4, %r12;
            xor.b32 %r10, %r9, 128; xor.b32 %r11, %r9, 4;
            mad.wide.u32 %d9, %id, 4, %in; ld.global.u32 %r1, [%d9];
          )" + body,
          .declarations = ".shared .align 1024 .b8 tile[1024];",
          .blocks = blocks,
          .threads = 64,
          .is_in_given = false,
          .options = {.threads = 1, .step_budget = 3'000'000}};
}

inline const std::string kPut = "st.shared.u32 [%r9], %r1;\n";
inline const std::string kGet = "ld.shared.u32 %r2, [%r10]; st.global.u32 [%own], %r2;\n";
inline const std::string kGetNext = "ld.shared.u32 %r2, [%r11]; st.global.u32 [%own], %r2;\n";
inline const std::string kBarrier = "bar.sync 0;\n";

inline std::vector<report::Finding> hazards_in(const report::Kernel& kernel) {
  std::vector<report::Finding> findings = kernel.findings.value();
  std::erase_if(findings, [](const report::Finding& finding) { return !report::is_hazard(finding.rule); });
  return findings;
}

inline std::vector<report::Finding> hazards_of(const Snippet& snippet) {
  const Result result = run(snippet);
  EXPECT_EQ(result.kernel().status, report::Status::completed);
  return hazards_in(result.kernel());
}

inline auto is(Rule rule, const std::string& in_message = "") {
  return ::testing::AllOf(::testing::Field(&report::Finding::rule, rule),
                          ::testing::Field(&report::Finding::message, HasSubstr(in_message)));
}

/// The body, three times over. It may use neither %r13 nor %p13.
inline std::string in_loop(const std::string& body) {
  return "mov.u32 %r13, 0;\nagain:\n" + body +
         "add.u32 %r1, %r1, %r13; add.u32 %r13, %r13, 1; setp.lt.u32 %p13, %r13, 3; @%p13 bra again;\n";
}

}  // namespace warpglass::testing
