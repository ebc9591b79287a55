#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/address/formula.h"
#include "core/ptx/module.h"
#include "core/ptx/signature.h"

namespace warpglass::address {

/// What one memory instruction's address is made of, for any launch.
struct Access {
  uint32_t function = 0;     ///< In Module::functions: the kernel, or a function that it calls.
  uint32_t instruction = 0;  ///< In Function::instructions.
  ptx::Space space = ptx::Space::global;
  std::string operation;  ///< "load", "store" or "atomic"; a copy has an entry for each of its sides.
  uint32_t width = 0;     ///< Bytes per lane.

  std::string expression;  ///< "b + 4*(k*n + blockDim.x*blockIdx.x + threadIdx.x)"
  /// Strides in bytes, as expressions; empty where there is no constant step, or no loop.
  std::string lane_stride;
  std::string iteration_stride;
  std::string block_stride;
  std::string pattern;  ///< "broadcast", "unit stride", "strided", "indirect" or "irregular".

  Formula formula;  ///< The expression, not truncated, for `evaluate`.
};

/// The kernel's global, shared and local accesses. Given a block size, it stands in for blockDim.
/// The space is generic where the base of a generic address does not tell it.
std::vector<Access> describe_accesses(const ptx::Module& module, const ptx::Signature& kernel,
                                      const std::optional<Dim3>& block = {});

}  // namespace warpglass::address
