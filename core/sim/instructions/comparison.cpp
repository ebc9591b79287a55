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

template <typename T>
std::array<T, kWarpSize> lanes_as(const Context& context, const Operand& operand) {
  std::array<T, kWarpSize> lanes;
  const Value value = context.value(operand);
  if (!value.is_compact()) {
    for_each_lane(
        [&, &own = context.own_lanes(operand)](uint32_t lane) { lanes[lane] = from_bits<T>(own[lane]); });
  } else if (value.is_uniform()) {
    lanes.fill(from_bits<T>(value.base));
  } else {
    for_each_lane(
        [&](uint32_t lane) { lanes[lane] = from_bits<T>(value.base + value.pattern->offsets[lane]); });
  }
  return lanes;
}

template <typename T>
[[gnu::noinline]] const Op* compare_each_lane(Context& context, const Op& op) {
  const uint32_t outcomes = op.as<Comparison>().outcomes;
  context.set_predicate(op.results[0], events::with_widest_instructions([&, outcomes] {
                          const std::array<T, kWarpSize> a = lanes_as<T>(context, op.sources[0]);
                          const std::array<T, kWarpSize> b = lanes_as<T>(context, op.sources[1]);
                          LaneMask below = 0;
                          LaneMask above = 0;
                          for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
                            below |= LaneMask{a[lane] < b[lane]} << lane;
                            above |= LaneMask{a[lane] > b[lane]} << lane;
                          }
                          return ((outcomes & less) != 0 ? below : 0) |
                                 ((outcomes & greater) != 0 ? above : 0) |
                                 ((outcomes & equal) != 0 ? ~(below | above) : 0);
                        }));
  return op.next();
}

/// The least and the greatest lane of a compact value. They are out of order if the lanes wrap round.
template <typename T>
std::pair<T, T> range_of(Value value) {
  const Pattern& pattern = value.is_uniform() ? kOwnLanes : *value.pattern;  // whose offsets are zeros
  if (sizeof(T) < sizeof(int32_t) && pattern.highest - pattern.lowest > INT16_MAX) return {1, 0};
  return {static_cast<T>(value.base + pattern.lowest), static_cast<T>(value.base + pattern.highest)};
}

/// Most comparisons of indices come out the same in every lane, which their ranges show at once.
template <typename T>
const Op* run_integer_comparison(Context& context, const Op& op) {
  const Value a = context.value(op.sources[0]);
  const Value b = context.value(op.sources[1]);
  uint32_t possible = 0;
  if (a.is_uniform() && b.is_uniform()) {
    possible = from_bits<T>(a.base) < from_bits<T>(b.base)    ? less
               : from_bits<T>(a.base) == from_bits<T>(b.base) ? equal
                                                              : greater;
  } else {
    if (!a.is_compact() || !b.is_compact()) return compare_each_lane<T>(context, op);
    const auto [a_low, a_high] = range_of<T>(a);
    const auto [b_low, b_high] = range_of<T>(b);
    if (a_low > a_high || b_low > b_high) return compare_each_lane<T>(context, op);
    possible = (a_low < b_high ? less : 0) | (a_high > b_low ? greater : 0) |
               (a_low <= b_high && a_high >= b_low ? equal : 0);
  }
  const uint32_t holding = possible & op.as<Comparison>().outcomes;
  if (holding != 0 && holding != possible) return compare_each_lane<T>(context, op);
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
  IrOp& op = emit_lanewise(out, nullptr, result, {sides[0], sides[1], setting});
  op.run = for_integer(in, type, []<typename T>(T) -> Handler { return run_integer_comparison<T>; });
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
