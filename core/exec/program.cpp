#include "core/exec/program.h"

#include "core/exec/decode/draft.h"
#include "core/exec/machine/requests.h"
#include "core/exec/ptxas/rewrites.h"

namespace warpglass::exec {

Program decode(const ptx::Module& module, const launch::Workload& workload, const launch::BoundLaunch& launch,
               Origins wanted) {
  Draft draft = lower(module, workload, launch);
  rewrite_as_ptxas(module, draft);
  find_blocks(draft);
  find_convergence(draft);
  pair_collectives(draft);
  forward_constants(draft);
  trace_values(draft);
  describe_sites(draft);
  mark_address_sources(draft);
  place_waits(draft);
  Origins declared_locks = 0;
  for (size_t buffer = 0; buffer < workload.buffers.size(); ++buffer) {
    if (workload.buffers[buffer].holds_locks == true) declared_locks |= origin::of_buffer(buffer);
  }
  find_steering(draft, declared_locks);
  find_vital(draft);
  mark_waiting(draft, declared_locks);
  slice(draft, wanted | declared_locks);
  assign_slots(draft);
  route_plain_accesses(draft.program);
  return std::move(draft.program);
}

}  // namespace warpglass::exec
