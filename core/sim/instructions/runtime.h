#pragma once

#include <string>
#include <vector>

#include "core/sim/decode/emitter.h"

namespace warpglass::sim {

/// A call of a function that the module only declares: printf, assert, malloc or free. Any other refuses
/// the kernel if it is ever reached.
void emit_runtime_call(Emitter& out, const std::string& name, const std::vector<Operand>& results,
                       std::vector<Operand> arguments);

}  // namespace warpglass::sim
