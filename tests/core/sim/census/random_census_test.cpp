// Random kernels, whose census has to agree with executing every block. CENSUS_SEEDS=FIRST:END tries others.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "tests/core/harness/surveyed.h"

namespace warpglass::testing {
namespace {

constexpr auto kCensusDeclarations = R"(
.shared .align 16 .b8 tile[2048];
.shared .align 16 .b8 spare[2048];
.shared .align 4 .b8 board[512];
.func (.reg .b32 last) walk(.reg .b64 base, .reg .b32 from, .reg .b32 turns, .reg .b32 depth) {
  .reg .pred p; .reg .b32 at, left, word; .reg .b64 address;
  mov.u32 at, from; mov.u32 left, turns;
  top: setp.eq.u32 p, left, 0; @p bra done;
  mad.wide.s32 address, at, 2, base; ld.global.u16 word, [address];
  add.u32 at, at, 24; sub.u32 left, left, 1; bra top;
  done: setp.eq.u32 p, depth, 0; @p bra end;
  sub.u32 left, depth, 1;
  call (at), walk, (base, at, turns, left); call (at), walk, (base, at, turns, left);
  end: mov.u32 last, at; ret;
})";

// The variables are %r0 to %r4. Loops count in %r10 and up, and %d0 is the middle of `out`.
constexpr auto kCensusOpening = R"(
.local .align 16 .b8 stack[64];
.reg .b32 %limit<4>, %tx, %x, %y;
mov.u32 %tx, %tid.x; mov.u32 %r0, %id; mov.u32 %r1, %first; mov.u32 %r2, %ctaid.y; mov.u32 %r3, %tx;
mov.u32 %r4, %ctaid.z; mad.lo.u32 %r4, %r4, 40, %r1; add.u64 %d0, %out, 0x200000000;
)";

class CensusKernels {
 public:
  explicit CensusKernels(uint32_t seed) : random_(seed) {}

  Snippet snippet() {
    return {.body = kCensusOpening + sequence(0, 0) + access(),
            .declarations = kCensusDeclarations,
            .blocks = one_of({1U, 5U, 9U, 14U, 23U}),
            .threads = one_of({1U, 20U, 32U, 32U, 64U, 72U}),
            .in = table(64, [](uint32_t index) { return index * 0x300000005 % 0x700000007; }),
            .out_words = (uint64_t{1} << 31) / (draw(8) == 0 ? 2 : 1) + draw(4000),
            .settings = {{"scheduling", draw(4) == 0 ? "lockstep" : "independent"}}};
  }

  SurveyOptions options() {
    SurveyOptions options{.grid_y = one_of({1U, 1U, 4U}), .grid_z = one_of({1U, 1U, 1U, 3U})};
    constexpr int64_t kEnd = int64_t{17} << 30;
    const uint32_t what_if = draw(10);
    if (what_if == 0) options.changes.padded_arrays["tile"] = {one_of({64U, 96U, 128U}), one_of({4U, 16U})};
    if (what_if == 1)
      options.changes.buffers[1] = events::Relayout::padded(0, kEnd, 0, one_of({256U, 4000U}), 8);
    if (what_if == 2) options.changes.buffers[1] = events::Relayout::columns({4, 4, 8}, kEnd / 16);
    if (what_if == 3) options.changes.buffers[1] = events::Relayout::columns({4, 4, 4}, kEnd / 12);
    if (what_if == 4) options.changes.in_registers = {1};
    return options;
  }

 private:
  uint32_t draw(uint32_t below) { return random_() % below; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[draw(choices.size())];
  }

  std::string variable() { return "%r" + std::to_string(draw(5)); }
  std::string literal() {
    if (draw(6) == 0)
      return one_of({"32760", "65500", "65536", "2147483600", "-2147483600", "1073741824", "0x0F0F", "-32"});
    return std::to_string(one_of({0, 1, 1, 2, 3, 4, 5, 7, 8, 12, 16, 31, 32, 63, 64, 100, 255, 256, -1, -7}));
  }
  std::string operand() { return draw(3) == 0 ? variable() : literal(); }

  /// Replaces $N with that part. Braces draw the parts in order, as the arguments of a call would not.
  static std::string filled(const char* text, std::initializer_list<std::string> parts) {
    std::string result = text;
    for (size_t at = 0; (at = result.find('$', at)) != std::string::npos;)
      result.replace(at, 2, parts.begin()[result[at + 1] - '0']);
    return result + "\n";
  }

  /// Puts two operands in `a` and `b`, as numbers of a random type. In `text`, $0 is the type, $1 its width.
  std::string typed(const std::string& text) {
    const std::string sign = one_of({"s", "u"}), bits = one_of({"16", "32", "32", "32", "64"});
    const std::string operands = "{ .reg .b$1 a, b; mov.u32 %x, $3; cvt.$0.$232 a, $4; cvt.$0.$232 b, %x; ";
    return filled((operands + text + " }").c_str(), {sign + bits, bits, sign, operand(), variable()});
  }

  std::string condition() {
    if (draw(4) == 0) {
      return filled("$0 %x, $1, $2; setp.eq.u32 %p0, %x, 0;",
                    {one_of({"and.b32", "rem.u32"}), variable(), one_of({"1", "2", "3", "4", "16"})});
    }
    return typed(fmt::format("setp.{}.$0 %p0, a, b;", one_of({"lt", "le", "gt", "ge", "eq", "ne"})));
  }

  std::string guard() { return draw(5) == 0 ? condition() + "@%p0 " : ""; }

  std::string assignment() {
    const std::string formula = one_of(
        {"add.$0 a, a, b;", "add.$0 a, a, b;", "sub.$0 a, b, a;", "mul.lo.$0 a, a, b;", "min.$0 a, a, b;",
         "max.$0 a, a, b;", "div.$0 a, a, b;", "rem.$0 a, a, b;", "shr.$0 a, a, %x;", "shl.b$1 a, a, %x;",
         "and.b$1 a, a, b;", "or.b$1 a, a, b;", "xor.b$1 a, a, b;", "not.b$1 a, a;", "mul.hi.$0 a, a, b;",
         "shl.b$1 a, a, 5; or.b$1 a, a, b;", "mul.lo.$0 a, a, b; shr.$0 a, a, 3;",
         "setp.lt.u32 %p1, %r3, 9; selp.b$1 a, a, b, %p1;", "setp.gt.$0 %p1, a, 40; selp.b$1 a, b, a, %p1;"});
    const std::string computed = typed(formula + "cvt.u32.$0 %y, a;");
    if (draw(3) == 0) return filled("$0 add.u32 $1, $1, $2;", {guard(), variable(), operand()});
    return filled("$0 $1 mov.u32 $2, %y;", {computed, guard(), variable()});
  }

  std::string access() {
    const char* global = one_of({"mad.wide.s32 %d1, $0, 4, %d0; $1 ld.global.u32 %r15, [%d1];",
                                 "mad.wide.s32 %d1, $0, -4, %d0; $1 st.global.u32 [%d1], 0;",
                                 "mad.wide.u32 %d1, $0, 1, %d0; $1 ld.global.u8 %r15, [%d1+3];",
                                 "mad.wide.s32 %d1, $0, 2, %d0; $1 st.global.u16 [%d1], 0;",
                                 ("mul.lo.u32 %y, $0, 24; cvt.s64.s32 %d1, %y; add.u64 %d1, %d1, %d0; "
                                  "$1 ld.global.u64 %d2, [%d1];")});
    const char* other = one_of(
        {"mad.wide.s32 %d1, $0, 4, %d0; $1 red.global.add.u32 [%d1], 1;",
         "mad.wide.s32 %d1, $0, 2, %d0; $1 ld.global.u32 %r15, [%d1];",
         "and.b32 %y, $0, 511; mov.u32 %r8, tile; mad.lo.u32 %y, %y, 4, %r8; $1 ld.shared.u32 %r15, [%y];",
         "rem.u32 %y, $0, 600; mov.u32 %r8, tile; mad.lo.u32 %y, %y, 5, %r8; $1 st.shared.u8 [%y], 0;",
         "and.b32 %y, $0, 255; mov.u32 %r8, tile; mad.lo.u32 %y, %y, 8, %r8; $1 ld.shared.u64 %d2, [%y];",
         "and.b32 %y, $0, 63; mov.u32 %r8, spare; mad.lo.u32 %y, %y, 8, %r8; "
         "$1 red.shared.add.f32 [%y], 1.0;",
         "and.b32 %y, $0, 7; mov.u64 %d4, stack; mad.wide.u32 %d4, %y, 8, %d4; $1 st.local.u64 [%d4], 0;",
         "and.b32 %y, $0, 255; cvta.shared.u64 %d5, tile; setp.lt.u32 %p1, $2, 30; "
         "selp.b64 %d5, %d5, %d0, %p1; mad.wide.u32 %d5, %y, 4, %d5; $1 ld.u32 %r15, [%d5];",
         "mad.wide.s32 %d1, $0, 4, %d0; mov.u32 %r8, spare; and.b32 %y, $2, 4; "
         "$1 cp.async.ca.shared.global [%r8], [%d1], 4, %y;"});
    return filled(draw(3) != 0 ? global : other, {variable(), guard(), variable()});
  }

  /// Each thread has its own word of `board`, so there is no race.
  std::string steering() {
    return filled(
        one_of({"and.b32 %y, $0, 127; mad.wide.u32 %d3, %y, 4, %in; ld.global.u32 $1, [%d3];",
                "ld.global.u32 $1, [%in+8];",
                ("mov.u32 %y, board; mad.lo.u32 %y, %tx, 4, %y; "
                 "ld.shared.u32 %r8, [%y]; add.u32 %r9, %r8, $2; st.shared.u32 [%y], %r9; mov.u32 $1, %r8;"),
                "ld.local.u32 %r8, [stack+4]; st.local.u32 [stack+4], $0; mov.u32 $1, %r8;",
                "activemask.b32 %y; redux.sync.min.u32 $1, $0, %y;"}),
        {variable(), variable(), operand()});
  }

  std::string loop(uint32_t depth, uint32_t loops) {
    const std::string counter = fmt::format("%r1{}", loops), limit = fmt::format("%limit{}", loops);
    const std::string step = one_of({"1", "1", "2", "32", "-1", "-3"});
    const std::string turns =
        filled(one_of({"mov.u32 $0, $1;", "mov.u32 $0, $1;", "rem.u32 $0, $2, $1;", "min.u32 $0, $2, $1;"}),
               {limit, std::to_string(loops == 0 ? 5 + draw(30) : 3 + draw(9 / loops)), variable()});
    const std::string start =
        filled("mov.u32 $0, $1; mad.lo.u32 $2, $2, $3, $0;", {counter, operand(), limit, step});
    const std::string test =
        filled(one_of({"setp.ne.u32 %p0, $0, $1;", "setp.$3.s32 %p0, $0, $1;", "setp.$3.u32 %p0, $0, $1;",
                       "sub.u32 %y, $1, $0; mul.lo.u32 %y, %y, $2; setp.gt.s32 %p0, %y, 0;"}),
               {counter, limit, step, step[0] == '-' ? "gt" : "lt"});
    std::string body =
        filled(one_of({"mov.u32 $0, $1;", "add.u32 $0, $0, $2;", "mad.lo.u32 $0, $1, 32, %id;"}),
               {variable(), counter, literal()});
    body += sequence(depth + 1, loops + 1);
    if (draw(4) == 0) body += condition() + one_of({"@%p0 bra done;", "@%p0 bra next;"});
    body += access();
    return filled(
        one_of({"{ $0 $1 top: $2 @!%p0 bra done; $3 next: add.u32 $4, $4, $5; bra top; done: }",
                "{ $0 $1 $2 @!%p0 bra done; top: $3 next: add.u32 $4, $4, $5; $2 @%p0 bra top; done: }"}),
        {turns, start, test, body, counter, step});
  }

  std::string rarity() {
    const char* call = "call ($1), walk, (%d0, $1, 6, $2);";
    return filled(one_of({"$0 @%p0 ret;", "$0 @%p0 ret;", "bar.sync 0;", "bar.sync 0;", call, call,
                          "{ .reg .pred all; $0 bar.red.and.pred all, 1, 1; @!all ret; }",
                          "setp.eq.u32 %p0, $1, 300; @%p0 trap;"}),
                  {condition(), variable(), one_of({"0", "1"})});
  }

  std::string sequence(uint32_t depth, uint32_t loops) {
    std::string text;
    for (uint32_t count = (depth == 0 ? 3 : 1) + draw(3); count > 0; --count) {
      const uint32_t kind = draw(depth < 3 ? 24 : 16);
      text += kind < 8    ? assignment()
              : kind < 14 ? access()
              : kind < 15 ? steering()
              : kind < 16 ? rarity()
              : kind < 21 ? loop(depth, loops)
                          : filled("{ $0 @%p0 bra other; $1 bra end; other: $2 end: }",
                                   {condition(), sequence(depth + 1, loops), sequence(depth + 1, loops)});
    }
    return text;
  }

  std::mt19937 random_;
};

TEST(RandomCensuses, AgreeWithExecutingEveryBlock) {
  uint32_t first = 0;
  uint32_t end = 200;
  if (const char* seeds = std::getenv("CENSUS_SEEDS")) {
    first = std::stoul(seeds);
    end = std::stoul(std::string(seeds).substr(std::string(seeds).find(':') + 1));
  }
  uint32_t folded = 0;
  for (uint32_t seed = first; seed < end; ++seed) {
    CensusKernels kernels(seed);
    const Snippet snippet = kernels.snippet();
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, snippet.body));
    if (!sim::has_independent_blocks(program_of(job_of(snippet)))) continue;
    Surveyed surveyed(snippet, kernels.options());
    EXPECT_EQ(surveyed.differences(), "");
    folded += surveyed.traced_share() < 0.5 ? 1 : 0;
  }
  EXPECT_GE(folded, (end - first) / 3);
}

}  // namespace
}  // namespace warpglass::testing
