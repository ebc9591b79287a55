#include "core/sim/machine/context.h"

#include <fmt/core.h>

#include "core/base/errors.h"
#include "core/sim/events/widest.h"

namespace warpglass::sim {
namespace {

void expand(Value value, Lanes& lanes) {
  events::with_widest_instructions([value, &lanes] {
    if (value.is_uniform()) return lanes.fill(value.base);
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) lanes[lane] = value.base + value.pattern->offsets[lane];
  });
}

void copy_active(const Lanes& from, Lanes& to, LaneMask active) {
  events::with_widest_instructions([&, active] {
    for (uint64_t lane = 0; lane < kWarpSize; ++lane)
      to[lane] ^= (to[lane] ^ from[lane]) & -(uint64_t{active} >> lane & 1);
  });
}

LaneMask lowest_bits(const Lanes& lanes) {
  return events::with_widest_instructions([&] {
    uint64_t bits = 0;
    for (uint64_t lane = 0; lane < kWarpSize; ++lane) bits |= (lanes[lane] & 1) << lane;
    return static_cast<LaneMask>(bits);
  });
}

}  // namespace

const Op* Context::enter(Warp& entered) {
  warp = &entered;
  const Group& running = group();
  const uint32_t first_slot = running.frame().first_slot;
  banks_[0] = registers_ = warp->registers.data() + first_slot;
  first_slot_ = first_slot;
  active = mask = running.mask;

  others_slots_ = 0;
  for (const Group& other : std::span(warp->groups).first(warp->groups.size() - 1)) {
    const bool same_frame = other.calls.empty() && running.calls.empty();
    others_slots_ |= same_frame ? other.pc->live_slots : ~uint64_t{0};
  }
  return running.pc;
}

const Lanes& Context::lanes(Operand operand, Lanes& scratch) const {
  if (operand.is_predicate()) {
    const LaneMask bits = predicate(operand);
    events::with_widest_instructions([bits = uint64_t{bits}, &scratch] {
      for (uint64_t index = 0; index < kWarpSize; ++index) scratch[index] = bits >> index & 1;
    });
    return scratch;
  }
  const Value held = value(operand);
  if (!held.is_compact()) return own_lanes(operand);
  expand(held, scratch);
  return scratch;
}

// Many warps never need them. None of them is in use while there are none, and push_frame adds later ones.
inline Lanes& Context::lanes_to_write(Operand operand) {
  if (warp->lanes.empty()) [[unlikely]]
    warp->lanes.resize(warp->registers.size());
  sm.opened_slots |= uint64_t{1} << std::min<size_t>(slot_of(operand), 63);
  return warp->lanes[slot_of(operand)];
}

Lanes& Context::open(Operand operand) {
  Value& stored = registers_[operand.index];
  Lanes& own = lanes_to_write(operand);
  if (stored.is_compact() && !may_overwrite(operand)) expand(stored, own);
  stored.pattern = &kOwnLanes;
  return own;
}

void Context::merge(Operand operand, Value written) {
  const Value stored = registers_[operand.index];
  if (stored.base == written.base && stored.pattern == written.pattern) return;
  Lanes fresh;
  expand(written, fresh);
  copy_active(fresh, open(operand), active);
}

void Context::set_lanes(Operand operand, const Lanes& written, const Op& op) {
  if (operand.is_predicate()) return set_predicate(operand, lowest_bits(written));
  if (!may_overwrite(operand)) return copy_active(written, open(operand), active);
  Value result{0, &kOwnLanes};
  if (op.may_compact) result = worker.patterns.compact(written, active, operand.bits, allowance(op));
  if (!result.is_compact()) lanes_to_write(operand) = written;
  registers_[operand.index] = result;
}

const Op* Context::defer(const Op& op) {
  group().pc = op.next();
  warp->stall = Stall::global_order;
  warp->deferred_at = sm.clock.now();
  sm.deferred.push_back({warp, &op, active});
  return nullptr;
}

void Context::refuse(const Op& op, const std::string& why) const {
  throw InputError(grid.program.location_of(op) + ": " + refusal_text(grid.launch.kernel.name, why));
}

}  // namespace warpglass::sim
