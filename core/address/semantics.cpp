#include "core/address/semantics.h"

#include <algorithm>

namespace warpglass::address {
namespace {

using Kind = ptx::Operand::Kind;
using Result = std::optional<Polynomial>;

uint32_t bits_of(ptx::Type type) { return std::min(8 * ptx::bytes_of(type), 64U); }

/// A constant as a register of that many bits holds it.
Polynomial extended(const Polynomial& value, uint32_t bits, bool with_sign) {
  const auto number = value.constant();
  if (!number) return value;
  const uint64_t top = static_cast<uint64_t>(*number) << (64 - bits);
  return with_sign ? static_cast<int64_t>(top) >> (64 - bits) : static_cast<int64_t>(top >> (64 - bits));
}

class Semantics {
 public:
  Semantics(const Body& body, Algebra& algebra, Symbols& symbols, Tracer& tracer, ValueId id)
      : body_(body),
        algebra_(algebra),
        symbols_(symbols),
        tracer_(tracer),
        id_(id),
        value_(body.values.all[id]),
        instruction_(body.function.instructions[value_.instruction]),
        types_(instruction_.types()) {}

  Result result() {
    const std::string& opcode = instruction_.opcode;
    const auto is_whole = [](ptx::Type type) { return ptx::is_integer(type) || type == ptx::Type::pred; };
    if (types_.empty() || instruction_.operands.size() < 2) return std::nullopt;
    if (opcode == "ld" || opcode == "ldu") return load();
    if (!std::ranges::all_of(types_, is_whole) || instruction_.has("sat") || value_.element != 0)
      return std::nullopt;
    if (instruction_.operands[0].kind == Kind::vector) return std::nullopt;
    bits_ = bits_of(types_.back());
    is_signed_ = ptx::is_signed(types_.back());
    for (size_t i = 1; i < instruction_.operands.size(); ++i) {
      const auto source = tracer_.operand(value_.block, value_.instruction, instruction_.operands[i]);
      if (!source) return std::nullopt;
      in_.push_back(*source);
    }
    if (types_.back() == ptx::Type::pred) return logic(opcode);
    // All ones means -1 far more often than 2^32 - 1, whatever the type says.
    const size_t narrow = instruction_.has("wide") ? std::min<size_t>(2, in_.size()) : in_.size();
    for (size_t i = 0; i < narrow; ++i) in_[i] = extended(in_[i], bits_, true);
    if (in_.size() == 1) return unary(opcode);
    if (opcode == "setp") return comparison();
    if (opcode == "mul" || opcode == "mad" || opcode == "mul24" || opcode == "mad24") return multiplication();
    return in_.size() == 2 ? binary(opcode) : ternary(opcode);
  }

 private:
  Polynomial apply(Op op, const Polynomial& a, const Polynomial& b) { return algebra_.apply(op, {a, b}); }
  Polynomial as_typed(const Polynomial& value) const { return extended(value, bits_, is_signed_); }

  Result load() {
    const ptx::Operand& source = instruction_.operands[1];
    if (source.kind != Kind::address) return std::nullopt;
    const int64_t skip = int64_t{value_.element} * ptx::bytes_of(types_[0]);
    if (source.items[0].kind == Kind::variable) {
      if (const auto number = body_.parameter_number(source.items[0].index)) {
        return symbols_.parameter(*number, wrapping_sum(source.value, skip), types_[0]);
      }
      if (instruction_.space() == ptx::Space::param) return std::nullopt;
    }
    const auto address = tracer_.operand(value_.block, value_.instruction, source);
    if (!address) return std::nullopt;
    return symbols_.load(id_, *address + skip, tracer_.space_of(*address, instruction_.space()), types_[0]);
  }

  Result logic(const std::string& opcode) {
    for (Polynomial& truth : in_) {
      if (truth.constant()) truth = truth != 0 ? 1 : 0;
    }
    if (opcode == "not") return algebra_.logical_not(in_[0]);
    if (opcode == "mov") return in_[0];
    return in_.size() == 2 ? binary(opcode) : std::nullopt;
  }

  Result unary(const std::string& opcode) {
    const Polynomial& a = in_[0];
    if (opcode == "mov" || opcode == "cvta") return a;
    if (opcode == "neg") return 0 - a;
    if (opcode == "not") return -1 - a;
    if (opcode == "abs") return apply(Op::max, a, 0 - a);
    if (opcode != "cvt") return std::nullopt;
    // Narrow unsigned types wrap in real programs; 32 bits are taken to be enough for an index.
    const ptx::Type narrowest = bits_of(types_[0]) < bits_ ? types_[0] : types_.back();
    const bool wraps = !ptx::is_signed(narrowest) && bits_of(narrowest) < 32 && bits_of(types_[0]) >= bits_;
    return wraps ? apply(Op::modulo, a, int64_t{1} << bits_of(narrowest)) : as_typed(a);
  }

  Result binary(const std::string& opcode) {
    const Polynomial &a = in_[0], &b = in_[1];
    if (opcode == "add") return algebra_.contract(a + b);
    if (opcode == "sub") return algebra_.contract(a - b);
    if (opcode == "shl") return apply(Op::shift_left, a, b);
    if (opcode == "shr") return shift_right();
    if (opcode == "and") return apply(Op::bit_and, a, b);
    if (opcode == "or") return apply(Op::bit_or, a, b);
    if (opcode == "xor") return apply(Op::bit_xor, a, b);
    if (opcode == "min") return apply(Op::min, as_typed(a), as_typed(b));
    if (opcode == "max") return apply(Op::max, as_typed(a), as_typed(b));
    // 64-bit division is compiled as a choice between two widths, whose arms must come out equal.
    if (opcode == "div") return apply(Op::quotient, as_typed(a), as_typed(b));
    if (opcode == "rem") return apply(Op::remainder, as_typed(a), as_typed(b));
    return std::nullopt;
  }

  Result ternary(const std::string& opcode) {
    if (opcode == "selp") return algebra_.apply(Op::select, {in_[2], in_[0], in_[1]});
    const int64_t start = in_[in_.size() - 2].constant().value_or(-1),
                  length = in_.back().constant().value_or(-1);
    if (start < 0 || length < 0 || start > 32 || length > 32) return std::nullopt;
    const int64_t unit = int64_t{1} << start, span = int64_t{1} << length;
    const auto low_part = [&](const Polynomial& whole) {
      return start + length >= bits_ || length == 32 ? whole : apply(Op::modulo, whole, span);
    };
    if (opcode == "bfe" && !is_signed_) return low_part(apply(Op::floor_quotient, in_[0], unit));
    if (opcode != "bfi" || in_.size() != 4) return std::nullopt;
    return in_[1] + (low_part(in_[0]) - low_part(apply(Op::floor_quotient, in_[1], unit))) * unit;
  }

  Result multiplication() {
    Polynomial product;
    if (instruction_.has("hi")) {
      if (in_[0].constant()) std::swap(in_[0], in_[1]);
      const auto multiplier = in_[1].constant();
      if (!multiplier || instruction_.opcode.ends_with("24")) return std::nullopt;
      product = scaled(in_[0], *multiplier, bits_, bits_, is_signed_);
    } else {
      product = instruction_.has("wide") ? as_typed(in_[0]) * as_typed(in_[1]) : in_[0] * in_[1];
    }
    if (in_.size() > 2) product = product + in_[2];
    return product.terms().size() <= kMaxTerms ? Result(algebra_.contract(product)) : std::nullopt;
  }

  /// A signed multiplier with its top bit set stands for its value minus 2^bits.
  Polynomial scaled(const Polynomial& x, int64_t multiplier, int64_t shift, uint32_t bits, bool is_signed) {
    const Polynomial high =
        algebra_.scale(x, *extended(multiplier, bits, false).constant(), shift, bits, is_signed);
    return is_signed && *extended(multiplier, bits, true).constant() < 0 ? high - x : high;
  }

  /// mul.wide by a large constant and then shr is another way to write mul.hi.
  Result shifted_wide_product(int64_t shift) {
    const ptx::Operand& source = instruction_.operands[1];
    if (source.kind != Kind::reg) return std::nullopt;
    const Value& made = body_.values.all[body_.values.read(value_.instruction, source.index)];
    if (made.kind != Value::Kind::result) return std::nullopt;
    const ptx::Instruction& multiply = body_.function.instructions[made.instruction];
    const uint32_t bits = bits_ / 2;
    if (multiply.opcode != "mul" || !multiply.has("wide") || multiply.guard || multiply.types().empty() ||
        multiply.operands.size() != 3 || multiply.operands[2].kind != Kind::integer || shift < bits) {
      return std::nullopt;
    }
    const bool is_signed = ptx::is_signed(multiply.types()[0]);
    const int64_t multiplier = multiply.operands[2].value;
    const auto x = tracer_.operand(value_.block, made.instruction, multiply.operands[1]);
    const bool is_negative = is_signed && *extended(multiplier, bits, true).constant() < 0;
    if (!x || (is_negative && shift != bits)) return std::nullopt;
    if (is_signed && shift == bits_ - 1) return algebra_.is_negative(*x) * (is_signed_ ? -1 : 1);
    return scaled(*x, multiplier, shift, bits, is_signed);
  }

  Result shift_right() {
    const Polynomial a = as_typed(in_[0]);
    const int64_t shift = in_[1].constant().value_or(-1);
    if (shift < 0 || shift >= bits_) return apply(Op::shift_right, a, in_[1]);
    if (auto quotient = shifted_wide_product(shift)) return quotient;
    if (shift == bits_ - 1) return algebra_.is_negative(in_[0]) * (is_signed_ ? -1 : 1);
    // The top bits of a sign that was spread over the word: the bias that makes a shift round towards zero.
    if (!is_signed_ && shift > 0 && algebra_.as(0 - a, Op::less) != nullptr) {
      return (0 - a) * static_cast<int64_t>((uint64_t{1} << (bits_ - shift)) - 1);
    }
    return apply(Op::shift_right, a, shift);
  }

  Result comparison() {
    const Polynomial &a = in_[0], &b = in_[1];
    const auto has = [&](const char* one, const char* other) {
      return instruction_.has(one) || instruction_.has(other);
    };
    const Op less = is_signed_ ? Op::less : Op::below,
             less_equal = is_signed_ ? Op::less_equal : Op::below_equal;
    if (in_.size() != 2) return std::nullopt;
    if (has("eq", "ne")) return apply(instruction_.has("eq") ? Op::equal : Op::not_equal, a, b);
    if (has("lt", "lo")) return apply(less, a, b);
    if (has("le", "ls")) return apply(less_equal, a, b);
    if (has("gt", "hi")) return apply(less, b, a);
    if (has("ge", "hs")) return apply(less_equal, b, a);
    return std::nullopt;
  }

  const Body& body_;
  Algebra& algebra_;
  Symbols& symbols_;
  Tracer& tracer_;
  ValueId id_;
  const Value& value_;
  const ptx::Instruction& instruction_;
  std::vector<ptx::Type> types_;
  std::vector<Polynomial> in_;  ///< The source operands.
  uint32_t bits_ = 0;
  bool is_signed_ = false;
};

}  // namespace

std::optional<Polynomial> result_of(const Body& body, Algebra& algebra, Symbols& symbols, Tracer& tracer,
                                    ValueId id) {
  return Semantics(body, algebra, symbols, tracer, id).result();
}

}  // namespace warpglass::address
