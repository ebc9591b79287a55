#pragma once

#include <optional>

#include "core/sim/decode/decoder.h"

namespace warpglass::sim {

/// How to compute an op's results from its sources, which are the registers of A, B and C in turn.
struct MatrixProduct {
  Handler run = nullptr;
  uint32_t mode = 0;
};

/// For mma and wmma.mma; nothing for a form that is not computed.
std::optional<MatrixProduct> matrix_product_of(const ptx::Instruction& instruction);

}  // namespace warpglass::sim
