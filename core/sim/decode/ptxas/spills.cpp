#include "core/sim/decode/ptxas/spills.h"

#include <algorithm>
#include <vector>

#include "core/sim/instructions/load_store.h"

namespace warpglass::sim {

SpillArea::SpillArea(Emitter& out, std::span<const std::optional<MachineCount>> counts) : out_(out) {
  constexpr uint32_t kWidestSpill = 16;
  uint32_t end = 0;
  for (const std::optional<MachineCount>& count : counts) {
    if (!count) continue;
    for (const compile::MachineInstruction& spill : count->spills) {
      lowest_ = std::min(lowest_, spill.offset / kWidestSpill * kWidestSpill);
      end = std::max(end, spill.offset + spill.width);
    }
  }
  if (end != 0) start_ = out.reserve_local(end - lowest_, kWidestSpill);
}

void SpillArea::emit(const MachineCount& count) const {
  for (const compile::MachineInstruction& spill : count.spills) {
    const Access access{.offset = (spill.offset - lowest_) / spill.width * spill.width,
                        .space = ptx::Space::local,
                        .width = spill.width};
    const Operand area = emit_frame_address(out_, start_);
    const size_t words = std::max(spill.width / 8, 1);
    if (spill.kind == compile::MachineInstruction::Kind::stack_store) {
      emit_store(out_, access, area, std::vector(words, out_.constant(0)), events::Form::spill)
          .cost[Pipe::load_store] += 1;
      continue;
    }
    std::vector<Operand> results(words);
    for (Operand& result : results) result = out_.temporary(64);
    emit_load(out_, access, area, results, events::Form::spill).cost[Pipe::load_store] += 1;
    // Some instruction of the block uses the register, so the warp has to wait for it.
    emit_copy(out_, results.front());
  }
}

}  // namespace warpglass::sim
