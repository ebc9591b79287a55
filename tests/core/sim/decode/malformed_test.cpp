// Instructions with operands and types swapped at random. Each has to be refused or to run to a verdict;
// the sanitizer builds also see any access out of range.

#include <gtest/gtest.h>

#include <random>

#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

struct Written {
  std::string opcode;
  std::string type;
  std::vector<std::string> operands;
};

const std::vector<Written> kWellFormed{
    {"mad.wide", "u32", {"%d0", "%id", "8", "%in"}},
    {"madc.hi.cc", "u32", {"%r0", "%id", "%id", "1"}},
    {"div", "s32", {"%r0", "%id", "%r1"}},
    {"shl", "b32", {"%r0", "%id", "3"}},
    {"bfi", "b32", {"%r0", "%id", "%r1", "3", "4"}},
    {"fma.rn", "f32", {"%r0", "%id", "%r1", "1.5"}},
    {"cvt.rn.f16x2", "f32", {"%r0", "%id", "%r1"}},
    {"cvt.pack.sat.u8.s32", "b32", {"%r0", "%id", "%r1", "0"}},
    {"setp.lt.and", "u32", {"%p0|%p1", "%id", "4", "%p2"}},
    {"set.eq.u32", "f16x2", {"%r0", "%id", "%r1"}},
    {"mov", "b64", {"{%r0, %r1}", "%in"}},
    {"cvta.shared", "u64", {"%d0", "tile"}},
    {"ld.global.v2", "u32", {"{%r0, %r1}", "[%in]"}},
    {"ld.param", "u64", {"%d0", "[out]"}},
    {"st", "u32", {"[%own]", "%id"}},
    {"atom.shared.cas", "b32", {"%r0", "[tile]", "0", "%id"}},
    {"cp.async.ca.shared", "global", {"[tile]", "[%in]", "16", "%id"}},
    {"ldmatrix.sync.aligned.m8n8.x2.shared", "b16", {"{%r0, %r1}", "[tile]"}},
    {"wmma.load.a.sync.aligned.row.m16n16k16", "s8", {"{%r0, %r1}", "[%in]", "16"}},
    {"mma.sync.aligned.m8n8k16.row.col.s32.s8.u8", "s32", {"{%r0, %r1}", "{%id}", "{%r2}", "{%r3, 0}"}},
    {"shfl.sync.bfly", "b32", {"%r0|%p0", "%id", "1", "31", "-1"}},
    {"match.all.sync", "b32", {"%r0|%p0", "%id", "-1"}},
    {"bar.red.popc", "u32", {"%r0", "0", "%p0"}},
    {"mbarrier.arrive.shared", "b64", {"%d0", "[tile]"}},
    {"call", "uni", {"(%r0)", "same", "(%id)"}}};

const std::vector<std::string> kStrayOperands{"%p0",        "!%p0",
                                              "%h0",        "%r0",
                                              "%d0",        "%in",
                                              "_",          "-1",
                                              "0f7FC00000", "%tid.x",
                                              "tile",       "out",
                                              "[out]",      "[out+7]",
                                              "[%p0]",      "[%in+1]",
                                              "[-8]",       "same",
                                              "(%p0)",      "%r0|%r1",
                                              "{%p0, %d0}", "{%h0, _, _, %d0}"};
const std::vector<std::string> kStrayTypes{"pred", "b8",     "s8",  "u16",    "s64",   "b128",
                                           "f16",  "bf16x2", "f64", "e4m3x2", "s16x2", "texref"};

std::string mutated(Written written, std::mt19937& random) {
  const auto any = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  switch (random() % 8) {
    case 0: written.operands.pop_back(); break;
    case 1: written.operands.push_back(any(kStrayOperands)); break;
    case 2:
    case 3: written.type = any(kStrayTypes); break;
    default: written.operands[random() % written.operands.size()] = any(kStrayOperands);
  }
  std::string text = written.opcode + "." + written.type;
  for (size_t i = 0; i < written.operands.size(); ++i) text += (i == 0 ? " " : ", ") + written.operands[i];
  return text + ";";
}

TEST(MalformedInstructions, AreRefusedWithTheirLocationOrRun) {
  Snippet snippet{
      .declarations =
          ".shared .align 16 .b8 tile[256]; .func (.reg .b32 b) same(.reg .b32 a) { mov.b32 b, a; ret; }",
      .in_bytes = 256,
      .settings = {{"l2.sets", "16"}, {"l2.ways", "4"}, {"sm_count", "1"}}};
  snippet.options.compute_all = true;
  std::mt19937 random(3);
  int refused = 0;
  int ran = 0;
  for (const Written& written : kWellFormed) {
    for (int turn = 0; turn < 60; ++turn) {
      snippet.body = mutated(written, random) + " st.global.v2.u32 [%own], {%r0, %r1};";
      const std::string message = refusal(snippet);
      ++(message.empty() ? ran : refused);
      EXPECT_TRUE(message.empty() || message.find("snippet.ptx:") != std::string::npos)
          << snippet.body << message;
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(ran, 100);
}

}  // namespace
}  // namespace warpglass::testing
