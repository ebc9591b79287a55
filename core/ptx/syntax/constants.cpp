#include "core/ptx/syntax/constants.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <charconv>
#include <limits>

namespace warpglass::ptx::syntax {
namespace {

using Kind = Operand::Kind;

Constant of_real(double value) { return {Kind::float64, std::bit_cast<uint64_t>(value)}; }
Constant of_truth(bool value) { return {Kind::integer, value ? 1U : 0U}; }

Constant read_literal(Lexer& lexer) {
  const std::string_view whole = lexer.expect(Token::Kind::number, "a number").text;
  const auto convert = [&](std::string_view digits, auto value, auto... base) {
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base...);
    if (error == std::errc::result_out_of_range) lexer.fail(fmt::format("{} does not fit in 64 bits", whole));
    if (error != std::errc() || end != digits.data() + digits.size()) {
      lexer.fail(fmt::format("{} is not a number", whole));
    }
    return value;
  };
  const int prefix = whole.size() > 2 && whole[0] == '0' ? whole[1] | 0x20 : 0;
  if (prefix == 'f' && whole.size() == 10) return {Kind::float32, convert(whole.substr(2), uint64_t{}, 16)};
  if (prefix == 'd' && whole.size() == 18) return {Kind::float64, convert(whole.substr(2), uint64_t{}, 16)};
  if (prefix != 'x' && whole.find_first_of(".eE") != std::string_view::npos)
    return of_real(convert(whole, 0.0));

  std::string_view digits = whole;
  const bool suffixed = digits.ends_with('U');
  if (suffixed) digits.remove_suffix(1);
  int base = whole[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b') {
    base = prefix == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  const uint64_t value = convert(digits, uint64_t{}, base);
  return {Kind::integer, value, suffixed || static_cast<int64_t>(value) < 0};
}

struct Operator {
  std::string_view text;
  int precedence;
};
// clang-format off
constexpr auto kOperators = std::to_array<Operator>({
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7}, {">", 7}, {"<=", 7},
    {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}});
// clang-format on

/// C's order; 0 for a token that is not a binary operator.
int precedence_of(const Token& token) {
  if (token.kind != Token::Kind::symbol) return 0;
  for (const Operator& known : kOperators) {
    if (known.text == token.text) return known.precedence;
  }
  return 0;
}

template <typename T>
std::optional<Constant> compare(std::string_view op, T a, T b) {
  if (op == "==") return of_truth(a == b);
  if (op == "!=") return of_truth(a != b);
  if (op == "<") return of_truth(a < b);
  if (op == ">") return of_truth(a > b);
  if (op == "<=") return of_truth(a <= b);
  if (op == ">=") return of_truth(a >= b);
  return std::nullopt;
}

Constant combine_reals(const Lexer& lexer, std::string_view op, double a, double b) {
  if (const auto truth = compare(op, a, b)) return *truth;
  if (op == "+") return of_real(a + b);
  if (op == "-") return of_real(a - b);
  if (op == "*") return of_real(a * b);
  if (op != "/") lexer.fail(fmt::format("'{}' needs integers", op));
  if (b == 0) lexer.fail("division by zero in a constant");
  return of_real(a / b);
}

Constant combine(const Lexer& lexer, std::string_view op, const Constant& left, const Constant& right) {
  if (!left.is_integer() || !right.is_integer()) return combine_reals(lexer, op, left.real(), right.real());
  const uint64_t a = left.bits, b = right.bits;
  const auto signed_a = static_cast<int64_t>(a), signed_b = static_cast<int64_t>(b);
  const bool is_unsigned = left.is_unsigned || right.is_unsigned;
  const auto result = [&](uint64_t bits) { return Constant{Kind::integer, bits, is_unsigned}; };

  if (const auto truth = is_unsigned ? compare(op, a, b) : compare(op, signed_a, signed_b)) return *truth;
  if (op == "||") return of_truth(a != 0 || b != 0);
  if (op == "&&") return of_truth(a != 0 && b != 0);
  if (op == "+") return result(a + b);
  if (op == "-") return result(a - b);
  if (op == "*") return result(a * b);
  if (op == "|") return {Kind::integer, a | b, true};
  if (op == "^") return {Kind::integer, a ^ b, true};
  if (op == "&") return {Kind::integer, a & b, true};
  if (op == "<<") return {Kind::integer, b < 64 ? a << b : 0, left.is_unsigned};
  if (op == ">>" && left.is_unsigned) return {Kind::integer, b < 64 ? a >> b : 0, true};
  if (op == ">>") return {Kind::integer, static_cast<uint64_t>(signed_a >> (b < 64 ? b : 63))};
  if (b == 0) lexer.fail("division by zero in a constant");
  if (op == "%") return {Kind::integer, a % b};  // PTX takes both sides as unsigned
  if (is_unsigned) return result(a / b);
  return result(signed_b == -1 ? 0 - a : signed_a / signed_b);
}

Constant read_conditional(Lexer& lexer, uint32_t depth);

Constant read_unary(Lexer& lexer, uint32_t depth) {
  lexer.check_nesting(depth);
  if (lexer.at(Token::Kind::number)) return read_literal(lexer);
  if (lexer.accept("WARP_SZ")) return {Kind::integer, 32};
  if (lexer.accept("+")) return read_unary(lexer, depth + 1);
  if (lexer.accept("-")) {
    Constant value = read_unary(lexer, depth + 1);
    const int sign_bit = value.kind == Kind::float32 ? 31 : 63;
    value.bits = value.is_integer() ? 0 - value.bits : value.bits ^ (uint64_t{1} << sign_bit);
    return value;
  }
  const auto integer_operand = [&] {
    const Constant value = read_unary(lexer, depth + 1);
    if (!value.is_integer()) lexer.fail("this operator needs an integer");
    return value.bits;
  };
  if (lexer.accept("!")) return of_truth(integer_operand() == 0);
  if (lexer.accept("~")) return {Kind::integer, ~integer_operand(), true};
  if (!lexer.accept("(")) lexer.fail_expecting("a number");
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const bool is_unsigned = lexer.take().text == ".u64";
    lexer.expect(")");
    return {Kind::integer, integer_operand(), is_unsigned};
  }
  const Constant value = read_conditional(lexer, depth + 1);
  lexer.expect(")");
  return value;
}

Constant read_binary(Lexer& lexer, int weakest, uint32_t depth) {
  Constant left = read_unary(lexer, depth);
  if (lexer.at(",") || lexer.at(";")) return left;
  while (precedence_of(lexer.peek()) >= weakest) {
    const Token op = lexer.take();
    left = combine(lexer, op.text, left, read_binary(lexer, precedence_of(op) + 1, depth + 1));
  }
  return left;
}

Constant read_conditional(Lexer& lexer, uint32_t depth) {
  const Constant condition = read_binary(lexer, 1, depth);
  if (!lexer.accept("?")) return condition;
  const Constant yes = read_conditional(lexer, depth + 1);
  lexer.expect(":");
  const Constant no = read_conditional(lexer, depth + 1);
  return condition.bits != 0 ? yes : no;
}

}  // namespace

double Constant::real() const {
  if (kind == Kind::float32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == Kind::float64) return std::bit_cast<double>(bits);
  return is_unsigned ? static_cast<double>(bits) : static_cast<double>(static_cast<int64_t>(bits));
}

bool at_constant(const Lexer& lexer) {
  return lexer.at(Token::Kind::number) || lexer.at("-") || lexer.at("+") || lexer.at("~") || lexer.at("!") ||
         lexer.at("(") || lexer.at("WARP_SZ");
}

Constant read_constant(Lexer& lexer) { return read_conditional(lexer, 0); }

int64_t read_integer(Lexer& lexer) {
  const Constant value = read_constant(lexer);
  if (!value.is_integer()) lexer.fail("expected an integer, found a floating-point number");
  return static_cast<int64_t>(value.bits);
}

int64_t read_offset(Lexer& lexer) { return lexer.at("+") || lexer.at("-") ? read_integer(lexer) : 0; }

uint32_t read_count(Lexer& lexer) {
  const Constant value = read_literal(lexer);
  if (!value.is_integer() || value.bits > std::numeric_limits<uint32_t>::max()) {
    lexer.fail("expected an integer that fits in 32 bits");
  }
  return static_cast<uint32_t>(value.bits);
}

}  // namespace warpglass::ptx::syntax
