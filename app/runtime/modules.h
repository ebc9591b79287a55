#pragma once

#include "app/runtime/connection.h"

namespace warpglass::runtime {

/// The memory of a __device__, __constant__ or __managed__ variable, by its address on the host. It needs
/// the lock.
cudaError_t find_symbol(const void* symbol, protocol::Range& range);

}  // namespace warpglass::runtime
