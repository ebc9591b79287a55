#pragma once

#include <optional>

#include "core/sim/decode/decoder.h"

namespace warpglass::sim {

/// The op's sources are the registers of A, then B, then C.
const Op* run_matrix_product(Context& context, const Op& op);

/// For mma and wmma.mma; nothing for a form that is not computed.
std::optional<MatrixProduct> matrix_product_of(const ptx::Instruction& instruction);

}  // namespace warpglass::sim
