#pragma once

#include <cstddef>
#include <vector>

#include "core/launch/memory.h"
#include "core/ptx/signature.h"

namespace warpglass::launch {

/// The kernel's parameter bytes for these arguments. Throws InputError naming the parameter at fault.
Packed bind_parameters(const ptx::Module& module, const ptx::Signature& kernel,
                       const std::vector<Argument>& arguments, Memory& memory);

/// The bytes of one parameter. Throws InputError without the parameter's name.
Packed bind_argument(const ptx::Module& module, const ptx::Signature& kernel, size_t index,
                     const Argument& argument, Memory& memory);

/// The 8 bytes at that offset of a launch's parameters.
uint64_t parameter_word(std::span<const std::byte> parameters, uint64_t offset);

/// Whether, given this many arguments, each buffer expands to all the parameters of a Numba array.
bool takes_numba_arrays(const ptx::Module& module, const ptx::Signature& kernel, size_t arguments);

/// How many of the last parameters are pointers that Triton added and the kernel never reads.
size_t hidden_parameters(const ptx::Module& module, const ptx::Signature& kernel);

}  // namespace warpglass::launch
