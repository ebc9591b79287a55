#include "core/sim/machine/untimed.h"

#include <algorithm>
#include <ranges>

#include "core/sim/machine/direct_access.h"

namespace warpglass::sim {
namespace {

/// A loop that memory can end, where the kernel also writes such memory.
bool may_wait_for_other_blocks(const Program& program) {
  const bool writes_deciding =
      ((program.written | program.updated) & program.deciding & origin::kBuffers) != 0;
  return std::ranges::any_of(program.ops, [&](const Op& op) {
    return op.access.is_polled || (writes_deciding && (op.loop.rereads || op.kind == Op::Kind::call));
  });
}

}  // namespace

Program without_timing(Program program) {
  size_t loop_start = program.ops.size();
  for (size_t index = program.ops.size(); index-- > 0;) {
    Op& op = program.ops[index];
    if (op.loop.is_back_edge) loop_start = std::min<size_t>(loop_start, op.targets[0]);
    // With no shapes to look up, a pattern repays its cost only if the register is read many times.
    if (index >= loop_start) op.may_compact = false;
    op.waits = 0;
    if (!program.tracks_definedness) access_directly(op);
  }
  return program;
}

device::Occupancy untimed_occupancy(const Program& program, const Dim3& block, device::Occupancy occupancy) {
  constexpr uint64_t kThreadsPerSm = 256;
  if (!may_wait_for_other_blocks(program))
    occupancy.blocks_per_sm = std::clamp<uint64_t>(kThreadsPerSm / volume(block), 1, occupancy.blocks_per_sm);
  return occupancy;
}

}  // namespace warpglass::sim
