#pragma once

#include <cstddef>
#include <vector>

#include "core/launch/memory.h"
#include "core/ptx/signature.h"

namespace warpglass::launch {

/// The kernel's parameter bytes for these arguments. Throws InputError naming the parameter at fault.
Packed bind_parameters(const ptx::Module& module, const ptx::Signature& kernel,
                       const std::vector<Argument>& arguments, Memory& memory);

/// How many of the last parameters are pointers that Triton added and the kernel never reads.
size_t hidden_parameters(const ptx::Module& module, const ptx::Signature& kernel);

}  // namespace warpglass::launch
