#include "core/sim/instructions/arithmetic.h"

namespace warpglass::sim {
namespace {

const Op* run_move(Context& context, const Op& op) {
  const Value value = context.value(op.sources[0]);
  if (value.is_compact()) {
    context.set(op.results[0], value);
  } else {
    Lanes scratch;
    context.set_lanes(op.results[0], context.lanes(op.sources[0], scratch), op);
  }
  return op.next();
}

/// Writes `addend + factor * scaled`, if that can stay compact.
[[gnu::noinline]] const Op* scale_and_add(Context& context, const Op& op, Value addend, Value scaled,
                                          int64_t factor) {
  if (addend.is_compact() && scaled.is_compact()) {
    const Value sum{
        addend.base + scaled.base * factor,
        context.worker.patterns.combine(addend.pattern, scaled.pattern, factor, context.allowance(op))};
    if (sum.is_compact()) {
      context.set(op.results[0], sum);
      return op.next();
    }
  }
  return run_lanewise(context, op);
}

template <int Sign>
const Op* run_add(Context& context, const Op& op) {
  const Value a = context.value(op.sources[0]);
  const Value b = context.value(op.sources[1]);
  if (!a.is_compact() || !b.is_uniform()) return scale_and_add(context, op, a, b, Sign);
  context.set(op.results[0], {a.base + Sign * b.base, a.pattern});
  return op.next();
}

const Op* run_multiply_add(Context& context, const Op& op) {
  Value scaled = context.value(op.sources[0]);
  Value factor = context.value(op.sources[1]);
  if (!factor.is_uniform()) std::swap(scaled, factor);
  if (!factor.is_uniform()) return run_lanewise(context, op);
  return scale_and_add(context, op, context.value(op.sources[2]), scaled,
                       sign_extend(factor.base, op.results[0].bits));
}

const Op* run_extend(Context& context, const Op& op) {
  const Value exact = as_exact(context.value(op.sources[0]), op.type);
  if (!exact.is_compact()) return run_lanewise(context, op);
  context.set(op.results[0], exact);
  return op.next();
}

const Op* run_predicate_logic(Context& context, const Op& op) {
  const LaneMask a = context.predicate(op.sources[0]);
  const LaneMask b = context.predicate(op.sources[1]);
  const auto logic = op.as<Logic>();
  context.set_predicate(op.results[0], logic == Logic::conjunction   ? a & b
                                       : logic == Logic::disjunction ? a | b
                                                                     : a ^ b);
  return op.next();
}

IrOp& emit_carrying(Emitter& out, Handler run, LaneHandler handler, Operand result,
                    std::vector<Operand> sources) {
  IrOp& op = emit_lanewise(out, handler, result, std::move(sources));
  op.run = run;
  op.carries = Carries::any;
  return op;
}

template <typename T>
LaneHandler extension() {
  return lanewise_widest<T>([](T value) { return value; });
}

bool is_same_in_each_lane(const Context& context, const Operand& source) {
  if (!source.is_predicate()) return context.value(source).is_uniform();
  const LaneMask holds = context.predicate(source) & context.active;
  return holds == 0 || holds == context.active;
}

[[gnu::noinline]] const Op* compute_once(Context& context, const Op& op) {
  std::array<uint64_t, LaneArguments::kMaxSources> sources;
  uint64_t computed = 0;
  LaneArguments call{.result = &computed, .count = 1};
  for (size_t i = 0; i < op.sources.size(); ++i) {
    sources[i] = context.lane(op.sources[i], context.first_lane());
    call.sources[i] = &sources[i];
  }
  op.handler(call);
  if (op.results[0].is_predicate()) {
    context.set_predicate(op.results[0], (computed & 1) != 0 ? kAllLanes : 0);
  } else {
    context.set(op.results[0], {computed});
  }
  return op.next();
}

/// Context::lanes, with its two commonest cases inline.
const uint64_t* source_lanes(const Context& context, const Operand& source, Lanes& scratch) {
  const Value value = context.value(source);
  if (source.is_predicate() || (value.is_compact() && !value.is_uniform()))
    return context.lanes(source, scratch).data();
  if (!value.is_uniform()) return context.own_lanes(source).data();
  scratch.fill(value.base);
  return scratch.data();
}

void compute_each_lane(Context& context, const Op& op) {
  alignas(64) std::array<Lanes, LaneArguments::kMaxSources + 1> scratch;
  LaneArguments call{.result = scratch.back().data(), .count = kWarpSize};
  for (size_t i = 0, count = op.sources.size(); i < count; ++i)
    call.sources[i] = source_lanes(context, op.sources[i], scratch[i]);

  const Operand& result = op.results[0];
  const bool is_in_place = !result.is_predicate() && context.may_overwrite(result) &&
                           (!op.may_compact || context.allowance(op) == 0);
  if (is_in_place) call.result = context.open(result).data();
  op.handler(call);
  if (!is_in_place) context.set_lanes(result, scratch.back(), op);
}

}  // namespace

[[gnu::noinline]] const Op* run_lanewise(Context& context, const Op& op) {
  for (const Operand& source : op.sources) {
    if (is_same_in_each_lane(context, source)) continue;
    events::with_widest_instructions([&context, &op] { compute_each_lane(context, op); });
    return op.next();
  }
  return compute_once(context, op);
}

IrOp& emit_lanewise(Emitter& out, LaneHandler handler, Operand result, std::vector<Operand> sources) {
  IrOp& op = out.emit(Op::Kind::compute, run_lanewise, {result}, std::move(sources));
  op.handler = handler;
  op.carries = Carries::none;
  op.may_compact = true;
  return op;
}

Operand emit_temporary(Emitter& out, LaneHandler handler, uint8_t bits, std::vector<Operand> sources) {
  return emit_lanewise(out, handler, out.temporary(bits), std::move(sources)).results[0];
}

void emit_move(Emitter& out, Operand result, Operand source) {
  if (result.is_predicate() || source.is_predicate()) {
    return emit_predicate_logic(out, Logic::conjunction, result, source, source);
  }
  IrOp& op = out.emit(Op::Kind::compute, run_move, {result}, {source});
  op.carries = Carries::copy;
  op.affine = Affine::copy;
}

void turn_into_move(IrOp& op, Operand source) {
  op = {{.run = run_move, .location = op.location, .sources = {source}, .results = op.results}};
  op.carries = Carries::copy;
  op.affine = Affine::copy;
}

Operand emit_copy(Emitter& out, Operand source) {
  const Operand copy = out.temporary(source.bits);
  emit_move(out, copy, source);
  return copy;
}

IrOp& emit_multiply_add(Emitter& out, Operand result, Operand a, Operand b, Operand c) {
  const auto formula = [](uint64_t x, uint64_t y, uint64_t z) { return x * y + z; };
  IrOp& op = emit_carrying(out, run_multiply_add, lanewise_widest<uint64_t, uint64_t, uint64_t>(formula),
                           result, {a, b, c});
  op.carries = Carries::addend;
  op.affine = Affine::multiply_add;
  return op;
}

void emit_add(Emitter& out, Operand result, Operand a, Operand b) {
  IrOp& op = emit_carrying(out, run_add<1>, lanewise_widest<uint64_t, uint64_t>(std::plus{}), result, {a, b});
  op.carries = Carries::sum;
  op.affine = Affine::add;
}

Operand emit_add(Emitter& out, Operand a, Operand b) {
  const Operand sum = out.temporary(64);
  emit_add(out, sum, a, b);
  return sum;
}

void emit_subtract(Emitter& out, Operand result, Operand a, Operand b) {
  emit_carrying(out, run_add<-1>, lanewise_widest<uint64_t, uint64_t>(std::minus{}), result, {a, b}).affine =
      Affine::subtract;
}

void emit_extend(Emitter& out, Operand result, Operand source, Type type) {
  const uint8_t bits = bits_of(type);
  if (bits >= result.bits) return emit_move(out, result, source);
  const LaneHandler by_sign = bits == 8    ? extension<int8_t>()
                              : bits == 16 ? extension<int16_t>()
                                           : extension<int32_t>();
  const LaneHandler by_zero = bits == 8    ? extension<uint8_t>()
                              : bits == 16 ? extension<uint16_t>()
                                           : extension<uint32_t>();
  IrOp& op = emit_carrying(out, run_extend, ptx::is_signed(type) ? by_sign : by_zero, result, {source});
  op.type = type;
  op.carries = Carries::lower_half;
  op.affine = Affine::extend;
}

Operand emit_shift_down(Emitter& out, Operand source, uint64_t bits) {
  if (bits == 0) return source;
  const LaneHandler shift =
      lanewise_widest<uint64_t, uint64_t>([](uint64_t value, uint64_t by) { return value >> by; });
  IrOp& op = emit_carrying(out, run_lanewise, shift, out.temporary(64), {source, out.constant(bits)});
  if (bits >= 32) op.carries = Carries::upper_half;
  return op.results[0];
}

void emit_pack(Emitter& out, Operand result, std::span<const Operand> parts, uint8_t bits) {
  const LaneHandler append = lanewise_widest<uint64_t, uint64_t, uint64_t>(
      [](uint64_t low, uint64_t high, uint64_t at) { return low ^ (low >> at ^ high) << at; });
  Operand packed = parts[0];
  for (size_t i = 1; i < parts.size(); ++i) {
    IrOp& op = emit_carrying(out, run_lanewise, append, out.temporary(64),
                             {packed, parts[i], out.constant(i * bits)});
    if (bits == 32) op.carries = Carries::both_halves;
    packed = op.results[0];
  }
  emit_move(out, result, packed);
}

void emit_predicate_logic(Emitter& out, Logic logic, Operand result, Operand a, Operand b) {
  out.emit(Op::Kind::compute, run_predicate_logic, {result}, {a, b}).payload = logic;
}

}  // namespace warpglass::sim
