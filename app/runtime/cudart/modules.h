#pragma once

#include "app/runtime/client/connection.h"

// These need the lock.
namespace warpglass::runtime {

/// The memory of a __device__, __constant__ or __managed__ variable, by its address on the host.
cudaError_t find_symbol(const void* symbol, protocol::Range& range);

/// Undoes every cudaFuncSetAttribute.
void forget_function_attributes();

}  // namespace warpglass::runtime
