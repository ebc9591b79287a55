#pragma once

#define KERNEL extern "C" __global__ void

__device__ inline int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__device__ inline unsigned hashed(unsigned value) {
  value *= 2654435761u;
  value = (value ^ value >> 15) * 2246822519u;
  return value ^ value >> 13;
}

__device__ inline float warp_sum(float value) {
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
  return value;
}
