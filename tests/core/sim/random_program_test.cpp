// Random kernels with branches, loops and early returns, against a plain interpreter of one thread.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/report/json.h"
#include "tests/core/harness/snippet.h"

namespace warpglass::testing {
namespace {

constexpr uint32_t kVariables = 5;
constexpr uint32_t kInputs = 4096;

uint32_t input_at(uint32_t index) { return index * 2654435761U >> 20; }

struct Thread {
  std::array<uint32_t, kVariables> variables{};
  uint64_t result = 0;
  bool has_returned = false;
};

/// PTX, with what it means for one thread.
struct Code {
  std::string text;
  std::function<void(Thread&)> effect = [](Thread&) {};
};

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed), loads_decide_(seed % 2 == 0) {}

  Code kernel() {
    Code body = sequence(0);
    std::string text;
    for (uint32_t v = 0; v < kVariables; ++v) text += fmt::format("mad.lo.u32 %r{0}, %id, {0}, {0};\n", v);
    return {text + "mov.u64 %d0, 0;\n" + body.text + record(0).text,
            [body, last = record(0)](Thread& thread) {
              body.effect(thread);
              if (!thread.has_returned) last.effect(thread);
            }};
  }

 private:
  uint32_t draw(uint32_t below) { return random_() % below; }
  std::string label() { return fmt::format("L{}", labels_++); }

  Code sequence(uint32_t depth) {
    Code all;
    for (uint32_t count = 2 + draw(5); count > 0; --count) {
      const uint32_t kind = draw(depth < 3 ? 12 : 8);
      const Code next = kind < 5    ? assignment()
                        : kind < 6  ? load()
                        : kind < 8  ? record(draw(kVariables))
                        : kind < 10 ? choice(depth)
                        : kind < 11 ? loop(depth)
                                    : early_return();
      all = {all.text + next.text, [first = all.effect, then = next.effect](Thread& thread) {
               first(thread);
               if (!thread.has_returned) then(thread);
             }};
    }
    return all;
  }

  Code assignment() {
    using Binary = uint32_t (*)(uint32_t, uint32_t);
    static const std::array<std::pair<const char*, Binary>, 6> choices{
        {{"add.u32", [](uint32_t a, uint32_t b) { return a + b; }},
         {"sub.u32", [](uint32_t a, uint32_t b) { return a - b; }},
         {"mul.lo.u32", [](uint32_t a, uint32_t b) { return a * b; }},
         {"xor.b32", [](uint32_t a, uint32_t b) { return a ^ b; }},
         {"min.u32", [](uint32_t a, uint32_t b) { return std::min(a, b); }},
         {"shr.u32", [](uint32_t a, uint32_t b) { return b > 31 ? 0 : a >> b; }}}};
    const auto [name, formula] = choices[draw(choices.size())];
    const uint32_t to = draw(kVariables), a = draw(kVariables), b = draw(kVariables);
    const bool is_literal = draw(2) == 0, is_guarded = draw(5) == 0;
    return {
        fmt::format("{{ .reg .b32 t; {} t, %r{}, {}{}; setp.lt.u32 %p1, %r{}, 200; {} mov.b32 %r{}, t; }}\n",
                    name, a, is_literal ? "" : "%r", b, b, is_guarded ? "@%p1" : "", to),
        [=, apply = formula](Thread& thread) {
          auto& v = thread.variables;
          if (!is_guarded || v[b] < 200) v[to] = apply(v[a], is_literal ? b : v[b]);
        }};
  }

  /// In half of the kernels loaded values reach only the result, so the slice leaves them out.
  Code load() {
    const uint32_t from = draw(kVariables), to = draw(kVariables);
    const std::string text = fmt::format(
        "and.b32 %r8, %r{}, {}; mad.wide.u32 %d1, %r8, 8, %in; ld.global.u64 %d2, [%d1];", from, kInputs - 1);
    if (loads_decide_) {
      return {text + fmt::format("cvt.u32.u64 %r{}, %d2;\n", to),
              [=](Thread& thread) { thread.variables[to] = input_at(thread.variables[from] % kInputs); }};
    }
    return {text + "add.u64 %d0, %d0, %d2;\n",
            [=](Thread& thread) { thread.result += input_at(thread.variables[from] % kInputs); }};
  }

  static Code record(uint32_t variable) {
    return {fmt::format("cvt.u64.u32 %d3, %r{}; mad.lo.u64 %d0, %d0, 31, %d3; st.global.u64 [%own], %d0;\n",
                        variable),
            [=](Thread& thread) { thread.result = thread.result * 31 + thread.variables[variable]; }};
  }

  std::pair<std::string, std::function<bool(const Thread&)>> condition(uint32_t max_bits) {
    const uint32_t variable = draw(kVariables), mask = max_bits << draw(7);
    return {fmt::format("and.b32 %r8, %r{}, {}; setp.eq.u32 %p0, %r8, 0;", variable, mask),
            [=](const Thread& thread) { return (thread.variables[variable] & mask) == 0; }};
  }

  Code choice(uint32_t depth) {
    const auto test = condition(1);
    const Code yes = sequence(depth + 1), no = sequence(depth + 1);
    const std::string taken = label(), end = label();
    return {fmt::format("{} @%p0 bra {};\n{} bra {};\n{}: {}{}:\n", test.first, taken, no.text, end, taken,
                        yes.text, end),
            [=](Thread& thread) { (test.second(thread) ? yes : no).effect(thread); }};
  }

  Code loop(uint32_t depth) {
    const uint32_t variable = draw(kVariables);
    const Code body = sequence(depth + 1);
    return {fmt::format("and.b32 %r{0}, %r{1}, 3;\n{2}: {3} sub.s32 %r{0}, %r{0}, 1; setp.ge.s32 %p0, %r{0}, "
                        "0; @%p0 bra {2};\n",
                        10 + depth, variable, label(), body.text),
            [=](Thread& thread) {
              for (uint32_t turns = thread.variables[variable] % 4 + 1; turns > 0 && !thread.has_returned;
                   --turns)
                body.effect(thread);
            }};
  }

  Code early_return() {
    const auto test = condition(7);
    const Code last = record(0);
    return {last.text + test.first + "@%p0 ret;\n", [=](Thread& thread) {
              last.effect(thread);
              thread.has_returned = test.second(thread);
            }};
  }

  std::mt19937 random_;
  bool loads_decide_;
  uint32_t labels_ = 0;
};

Snippet snippet_of(const Code& code, uint32_t seed) {
  return {.body = code.text,
          .blocks = 9,
          .threads = 33 + seed * 7 % 100,
          .in = table(kInputs, input_at),
          .settings = {{"sm_count", "3"},
                       {"l1.sets", "4"},
                       {"l1.ways", "4"},
                       {"l2.sets", "16"},
                       {"l2.ways", "4"},
                       {"scheduling", seed % 3 == 0 ? "lockstep" : "independent"}}};
}

TEST(RandomPrograms, GiveEachThreadTheResultThatItWouldGetAlone) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    const Code code = Generator(seed).kernel();
    const Snippet snippet = snippet_of(code, seed);
    const auto expected = table(snippet.blocks * snippet.threads, [&](uint32_t id) {
      Thread thread;
      for (uint32_t v = 0; v < kVariables; ++v) thread.variables[v] = id * v + v;
      code.effect(thread);
      return thread.result;
    });
    ASSERT_EQ(run(snippet).out, expected) << "seed " << seed << "\n" << code.text;
  }
}

TEST(RandomPrograms, GiveOneReportSlicedOrInFullAndOnAnyNumberOfThreads) {
  for (uint32_t seed = 200; seed < 260; ++seed) {
    Snippet snippet = snippet_of(Generator(seed).kernel(), seed);
    snippet.options.kept_buffers.clear();
    const std::string sliced = report::to_json(run(snippet).report);
    snippet.options.compute_all = true;
    snippet.options.threads = 3;
    ASSERT_TRUE(report::to_json(run(snippet).report) == sliced) << "seed " << seed << "\n" << snippet.body;
  }
}

}  // namespace
}  // namespace warpglass::testing
