#include <array>
#include <cmath>

#include "core/sim/instructions/conversion.h"

namespace warpglass::sim {
namespace {

using enum Comparison::Outcome;

template <typename T>
bool holds(T a, T b, uint32_t outcomes) {
  const uint32_t outcome = (a < b ? less : 0) | (a == b ? equal : 0) | (a > b ? greater : 0);
  return ((outcome != 0 ? outcome : uint32_t{unordered}) & outcomes) != 0;
}

template <typename T>
LaneHandler comparison_handler() {
  return lanewise_widest<T, T, uint32_t>([](T a, T b, uint32_t outcomes) { return holds(a, b, outcomes); });
}

/// Most comparisons of indices come out the same in every lane, which their ranges show at once.
const Op* run_integer_comparison(Context& context, const Op& op) {
  __extension__ using Wide = __int128;
  const uint32_t outcomes = op.as<Comparison>().outcomes;
  const Value a = as_exact(context.value(op.sources[0]), op.type);
  const Value b = as_exact(context.value(op.sources[1]), op.type);
  if (!a.is_compact() || !b.is_compact()) return run_lanewise(context, op);
  if (a.is_uniform() && b.is_uniform()) {
    const bool is_so = ptx::is_signed(op.type)
                           ? holds(static_cast<int64_t>(a.base), static_cast<int64_t>(b.base), outcomes)
                           : holds(a.base, b.base, outcomes);
    context.set_predicate(op.results[0], is_so ? kAllLanes : 0);
    return op.next();
  }

  const bool is_unsigned_64 = !ptx::is_signed(op.type) && bits_of(op.type) == 64;
  const Wide minimum = is_unsigned_64 ? 0 : INT64_MIN;
  const auto range_of = [&](Value value) {
    const Wide base = is_unsigned_64 ? Wide{value.base} : Wide{static_cast<int64_t>(value.base)};
    if (value.is_uniform()) return std::pair{base, base};
    return std::pair{base + value.pattern->lowest, base + value.pattern->highest};
  };
  const auto [a_low, a_high] = range_of(a);
  const auto [b_low, b_high] = range_of(b);
  const bool wraps = std::min(a_low, b_low) < minimum || std::max(a_high, b_high) > minimum + UINT64_MAX;
  const uint32_t possible = (a_low < b_high ? less : 0) | (a_high > b_low ? greater : 0) |
                            (a_low <= b_high && a_high >= b_low ? equal : 0);
  const uint32_t holding = possible & outcomes;
  if (wraps || (holding != 0 && holding != possible)) return run_lanewise(context, op);
  context.set_predicate(op.results[0], holding != 0 ? kAllLanes : 0);
  return op.next();
}

const Op* run_select(Context& context, const Op& op) {
  const LaneMask chosen = context.predicate(op.sources[2]) & context.active;
  const Value value = context.value(op.sources[chosen != 0 ? 0 : 1]);
  if ((chosen != 0 && chosen != context.active) || !value.is_compact()) return run_lanewise(context, op);
  context.set(op.results[0], value);
  return op.next();
}

void emit_select(Emitter& out, Operand result, Operand a, Operand b, Operand condition) {
  const auto formula = [](uint64_t x, uint64_t y, uint64_t first) { return first != 0 ? x : y; };
  IrOp& op =
      emit_lanewise(out, lanewise_widest<uint64_t, uint64_t, uint64_t>(formula), result, {a, b, condition});
  op.run = run_select;
  op.affine = Affine::select;
  op.carries = Carries::any;
}

uint32_t take_outcomes(Decoder& in) {
  constexpr uint8_t kUnequal = less | greater;
  constexpr std::array<uint8_t, 6> kOrdered{equal, kUnequal, less, less | equal, greater, greater | equal};
  if (const auto found = in.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"})) return kOrdered[*found];
  if (const auto found = in.take_one_of({"lo", "ls", "hi", "hs"})) return kOrdered[2 + *found];
  if (const auto found = in.take_one_of({"equ", "neu", "ltu", "leu", "gtu", "geu"}))
    return kOrdered[*found] | unordered;
  if (in.take("num")) return kUnequal | equal;
  if (in.take("nan")) return unordered;
  in.refuse("it names no comparison");
}

void emit_comparison(Decoder& in, Operand result, std::array<Operand, 2> sides, Type type, uint32_t outcomes,
                     bool flushes) {
  Emitter& out = in.out;
  const Operand setting = out.constant(outcomes);
  if (is_floating(type)) {
    const Type working = type == Type::f32 ? Type::f32 : Type::f64;
    for (Operand& side : sides)
      side = emit_conversion(out, side, {.from = type, .to = working, .flushes = flushes});
    emit_lanewise(out, working == Type::f32 ? comparison_handler<float>() : comparison_handler<double>(),
                  result, {sides[0], sides[1], setting});
    return;
  }
  const LaneHandler handler = for_integer(in, type, []<typename T>(T) { return comparison_handler<T>(); });
  IrOp& op = emit_lanewise(out, handler, result, {sides[0], sides[1], setting});
  op.run = run_integer_comparison;
  op.affine = Affine::compare;
  op.type = type;
  op.payload = Comparison{outcomes};
}

/// setp and set: a predicate for each element, or for a scalar the comparison and then its opposite.
class Test {
 public:
  Test(Decoder& in, Type type)
      : in_(in),
        type_(type),
        outcomes_(take_outcomes(in)),
        flushes_(in.take("ftz")),
        logic_(in.take_enum<Logic>({"and", "or", "xor"})) {}

  void emit(Operand result, uint32_t index) {
    Emitter& out = in_.out;
    const bool is_pair = element_of(type_) != type_;
    const auto side = [&](size_t operand) {
      return emit_element(out, in_.source(operand, type_), type_, is_pair ? index : 0);
    };
    const Operand compared = logic_ ? out.temporary(kPredicateBits) : result;
    const bool opposes = !is_pair && index == 1;
    emit_comparison(in_, opposes ? !compared : compared, {side(1), side(2)}, element_of(type_), outcomes_,
                    flushes_);
    if (logic_) emit_predicate_logic(out, *logic_, result, compared, in_.source(3, Type::pred));
  }

  Operand temporary(uint32_t index) {
    const Operand result = in_.out.temporary(kPredicateBits);
    emit(result, index);
    return result;
  }

 private:
  Decoder& in_;
  Type type_;
  uint32_t outcomes_;
  bool flushes_;
  std::optional<Logic> logic_;
};

void decode_set_predicate(Decoder& in) {
  Test test(in, in.type());
  const auto [first, second] = in.result_pair(Type::pred);
  if (!second) return test.emit(first, 0);
  const Operand other = test.temporary(1);
  if (in.operand(0).items[0].kind != ptx::Operand::Kind::sink) test.emit(first, 0);
  emit_move(in.out, *second, other);
}

void decode_set(Decoder& in) {
  Emitter& out = in.out;
  const Type written = element_of(in.type(0));
  const bool is_pair = element_of(in.type(1)) != in.type(1);
  Test test(in, in.type(1));
  const Operand truth = out.constant(is_floating(written) ? encode_float(1, written) : ~uint64_t{0});
  std::vector<Operand> parts;
  for (uint32_t index = 0; index < (is_pair ? 2U : 1U); ++index) {
    emit_select(out, parts.emplace_back(out.temporary(32)), truth, out.constant(0), test.temporary(index));
  }
  emit_pack(out, in.result(), parts, 16);
}

}  // namespace

std::optional<Pipe> decode_comparison(Decoder& in) {
  if (in.is("setp")) {
    decode_set_predicate(in);
  } else if (in.is("set")) {
    decode_set(in);
  } else if (in.is("selp")) {
    emit_select(in.out, in.result(), in.source(1, in.type()), in.source(2, in.type()),
                in.source(3, Type::pred));
  } else if (in.is("slct")) {
    const Operand first = in.out.temporary(kPredicateBits);
    emit_comparison(in, first, {in.source(3, in.type(1)), in.out.constant(0)}, in.type(1), greater | equal,
                    in.take("ftz"));
    emit_select(in.out, in.result(), in.source(1, in.type()), in.source(2, in.type()), first);
  } else {
    return std::nullopt;
  }
  return in.is("selp") ? Pipe::integer : arithmetic_pipe(in.type(in.is("setp") ? 0 : 1));
}

}  // namespace warpglass::sim
