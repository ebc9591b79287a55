#pragma once

#include <span>

#include "core/sim/decode/decoder.h"

namespace warpglass::sim {

/// ld.param or st.param of a variable by its name, which never reaches memory: a kernel's parameters are
/// constants, and a function's are registers. False if the address is computed.
bool decode_named_parameter(Decoder& in, const ptx::Operand& address, std::span<const Operand> data,
                            bool is_load);

}  // namespace warpglass::sim
