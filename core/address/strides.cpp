#include "core/address/strides.h"

#include <algorithm>

#include "core/address/print.h"

namespace warpglass::address {
namespace {

/// The change for one step of `atom`, if it is a plain factor and no other atom moves with it.
template <typename Moves>
std::optional<Polynomial> step_of(const Algebra& algebra, const Polynomial& address, AtomId atom,
                                  Moves moves) {
  for (AtomId other : address.atoms()) {
    if (other != atom && moves(algebra[other].facts)) return std::nullopt;
  }
  Polynomial step = address.factor_of(atom);
  return step.factor_of(atom) == 0 ? std::optional(std::move(step)) : std::nullopt;
}

/// Neighbouring lanes differ in the first index that has more than one value.
int64_t lane_axis(const std::optional<Dim3>& size) {
  if (!size || (*size)[0] > 1) return 0;
  return (*size)[1] == 1 && (*size)[2] > 1 ? 2 : static_cast<int64_t>((*size)[1] > 1);
}

/// The address with the thread index split into warp and lane, so that threadIdx.x/32 and %32 simplify.
Polynomial by_lane(Algebra& algebra, const Polynomial& address, AtomId thread, const Polynomial& lane) {
  const auto warps = [&](int64_t which) {
    return algebra.add({.op = Op::warp, .detail = which, .name = "warp", .facts = {.largest = kUnbounded}});
  };
  const Polynomial first_lane = warps(0) * kWarpSize, block_size = warps(1) * kWarpSize;
  return algebra.rewrite(address, [&](AtomId id) -> std::optional<Polynomial> {
    if (id == thread) return first_lane + lane;
    if (algebra[id].op == Op::block_size && algebra[id].detail == 0) return block_size;
    return std::nullopt;
  });
}

std::string pattern_of(const Access& access, const std::optional<Polynomial>& step, bool follows_data) {
  if (!step) return follows_data ? "indirect" : "irregular";
  // Local memory is interleaved: one address in every lane means consecutive words.
  if (*step == 0) return access.space == ptx::Space::local ? "unit stride" : "broadcast";
  const bool is_dense = magnitude(step->constant().value_or(0)) == access.width;
  return is_dense && access.space != ptx::Space::local ? "unit stride" : "strided";
}

}  // namespace

void classify(const Body& body, Algebra& algebra, Symbols& symbols, uint32_t loop, Access& access) {
  const Polynomial& address = access.formula.value;
  const auto text = [&](const std::optional<Polynomial>& step) { return step ? print(algebra, *step) : ""; };
  const int64_t axis = lane_axis(body.block_size);
  const auto with_lane = [&](const Facts& facts) { return (facts.variation & by_thread(axis)) != 0; };
  const AtomId thread = *symbols.index({Op::thread_index, axis}).atom();

  auto lane_step = step_of(algebra, address, thread, with_lane);
  bool follows_data = false;
  if (!lane_step) {
    const Polynomial lane = symbols.index({Op::lane}), split = by_lane(algebra, address, thread, lane);
    lane_step = step_of(algebra, split, *lane.atom(), with_lane);
    if (lane_step && !algebra.find_all(*lane_step, Op::warp).empty()) lane_step.reset();
    for (Op op : {Op::load, Op::unknown, Op::parameter}) {
      for (AtomId id : algebra.find_all(split, op)) {
        follows_data |= with_lane(algebra[id].facts) && (algebra[id].facts.variation & kByData) != 0;
      }
    }
  }
  access.lane_stride = text(lane_step);
  access.pattern = pattern_of(access, lane_step, follows_data);
  access.block_stride =
      text(step_of(algebra, address, *symbols.index({Op::block_index, 0}).atom(),
                   [](const Facts& facts) { return (facts.variation & by_block(0)) != 0; }));
  if (loop == kNone) return;
  const uint32_t header = body.flow.loops[loop].header;
  access.iteration_stride = text(step_of(algebra, address, *symbols.counter(loop).atom(),
                                         [&](const Facts& facts) { return facts.last_block >= header; }));
}

}  // namespace warpglass::address
