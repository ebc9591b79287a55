#include "core/sim/program.h"

#include <iterator>

#include "core/sim/decode/ir.h"
#include "core/sim/decode/ptxas/rewrites.h"
#include "core/sim/machine/cached_access.h"

namespace warpglass::sim {

Program decode(const ptx::Module& module, const launch::Workload& workload, const launch::BoundLaunch& launch,
               const device::Device& device, BufferSet wanted) {
  Ir ir = lower(module, workload, launch);
  rewrite_as_ptxas(module, ir);
  find_blocks(ir);
  find_convergence(ir);
  pair_collectives(ir);
  forward_constants(ir);
  trace_values(ir);
  describe_instructions(ir);
  mark_address_sources(ir);
  mark_sign_tests(ir);
  place_waits(ir);
  time_ops(ir, device);
  BufferSet declared_locks = 0;
  for (size_t buffer = 0; buffer < workload.buffers.size(); ++buffer) {
    if (workload.buffers[buffer].holds_locks == true) declared_locks |= origin::of_buffer(buffer);
  }
  find_steering(ir, declared_locks);
  find_vital(ir);
  mark_waiting(ir, declared_locks);
  mark_spins(ir);
  find_ending(ir);
  slice(ir, wanted | declared_locks);
  assign_slots(ir);
  ir.program.ops.assign(std::make_move_iterator(ir.ops.begin()), std::make_move_iterator(ir.ops.end()));
  cache_plain_accesses(ir.program);
  return std::move(ir.program);
}

}  // namespace warpglass::sim
