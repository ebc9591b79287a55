#pragma once

#include "app/runtime/client/connection.h"

namespace warpglass::runtime {

/// Runs `work` at once, unless the stream has been destroyed or never was one.
template <typename Work>
cudaError_t on_stream(cudaStream_t stream, const Work& work) {
  const cudaError_t error = cudaStreamSynchronize(stream);
  return error != cudaSuccess ? error : noted(work());
}

/// Destroys every stream and event. It needs the lock.
void forget_streams();

}  // namespace warpglass::runtime
