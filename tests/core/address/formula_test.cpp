#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <random>

#include "tests/core/address/accesses.h"
#include "tests/core/address/kernels.h"

namespace warpglass::address {
namespace {

TEST(Formula, HasNoValueWithoutItsSymbols) {
  const Formula formula = last_access("div.s32 %r1, t, N; touch %r1;").formula;
  EXPECT_EQ(evaluate(formula, {.thread = {7, 0, 0}, .names = {{"a", 100}, {"n", 2}}}), 112);
  EXPECT_EQ(evaluate(formula, {.names = {{"a", 100}}}), std::nullopt);
  EXPECT_EQ(evaluate(formula, {.names = {{"a", 100}, {"n", 0}}}), std::nullopt);
}

/// Appends one random instruction that combines registers and constants, and computes it on the host.
int64_t random_step(std::mt19937& random, std::vector<int64_t>& values, std::string& body) {
  const size_t left = random() % values.size(), right = random() % values.size();
  const bool by_constant = random() % 3 != 0;
  const auto constant = std::to_array<int64_t>({1, 2, 3, 4, 7, 8, 12, 31, 32, -1, -4, -32})[random() % 12];
  const int64_t a = values[left], b = by_constant ? constant : values[right], count = random() % 6;
  const std::string other = by_constant ? std::to_string(constant) : fmt::format("v{}", right);
  const auto emit = [&](const char* opcode, const std::string& operand, int64_t result) {
    body += fmt::format("{} v{}, v{}, {};", opcode, values.size(), left, operand);
    return result;
  };
  switch (random() % 12) {
    case 0: return emit("sub.s32", other, a - b);
    case 1: return emit("mul.lo.s32", std::to_string(constant), a * constant);
    case 2: return emit("and.b32", other, a & b);
    case 3: return emit("or.b32", other, a | b);
    case 4: return emit("xor.b32", other, a ^ b);
    case 5: return emit("max.s32", other, std::max(a, b));
    case 6: return emit("shl.b32", std::to_string(count), a * (int64_t{1} << count));
    case 7: return emit("shr.s32", std::to_string(count), a >> count);
    case 8: return emit("div.s32", std::to_string(count + 2), a / (count + 2));
    case 9: return emit("rem.s32", std::to_string(count + 2), a % (count + 2));
    default: return emit("add.s32", other, a + b);
  }
}

TEST(Formula, SimplifyingNeverChangesAValue) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const uint32_t thread = random() % 64, block = random() % 5;
    const int64_t n = static_cast<int64_t>(random() % 200) - 100;
    std::vector<int64_t> values{thread, 64 * block + thread, n};
    std::string body = ".reg .b32 v<20>; mov.b32 v0, t; mov.b32 v1, i; mov.b32 v2, N;";
    while (values.size() < 12) values.push_back(random_step(random, values, body));
    for (size_t i = 0; i < values.size(); ++i) body += fmt::format("touch v{};", i);
    const auto accesses = accesses_in(kernel_with(body), Dim3{64, 1, 1});
    const Bindings bindings{.thread = {thread, 0, 0}, .block = {block, 0, 0}, .names = {{"a", 0}, {"n", n}}};
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(evaluate(accesses.at(i).formula, bindings), 4 * values[i]) << accesses[i].expression << "\n"
                                                                           << body;
    }
  }
}

}  // namespace
}  // namespace warpglass::address
