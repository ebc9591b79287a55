// Convolution, and kernels that reduce rows or arrays.

#include "common.cuh"

// A 3 by 3 filter over all input channels, for the output channel blockIdx.z.
KERNEL convolve(const float* in, const float* filters, float* out, int side, int channels) {
  if (column() >= side - 2 || row() >= side - 2) return;
  float sum = 0;
  for (int channel = 0; channel < channels; ++channel)
    for (int tap = 0; tap < 9; ++tap)
      sum += in[(channel * side + row() + tap / 3) * side + column() + tap % 3] *
             filters[(blockIdx.z * channels + channel) * 9 + tap];
  out[(blockIdx.z * (side - 2) + row()) * (side - 2) + column()] = sum;
}

__device__ float block_sum(float value) {
  __shared__ float sums[32];
  value = warp_sum(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
}

KERNEL layer_norm(const float* in, const float* gain, float* out, int n) {
  const float* mine = in + blockIdx.x * n;
  float sum = 0, squares = 0;
  for (int at = threadIdx.x; at < n; at += blockDim.x) sum += mine[at];
  const float mean = block_sum(sum) / n;
  for (int at = threadIdx.x; at < n; at += blockDim.x) squares += (mine[at] - mean) * (mine[at] - mean);
  const float scale = rsqrtf(block_sum(squares) / n);
  for (int at = threadIdx.x; at < n; at += blockDim.x)
    out[blockIdx.x * n + at] = (mine[at] - mean) * scale * gain[at];
}

KERNEL reduce_in_shared(const float* in, float* out, int n) {
  __shared__ float sums[256];
  sums[threadIdx.x] = column() < n ? in[column()] : 0;
  for (int gap = 1; gap < 256; gap *= 2) {
    __syncthreads();
    if (threadIdx.x % (2 * gap) == 0) sums[threadIdx.x] += sums[threadIdx.x + gap];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

KERNEL reduce_in_place(float* data, float* out) {
  float* mine = data + blockIdx.x * 2 * blockDim.x;
  for (int gap = blockDim.x; gap > 0; gap /= 2) {
    if (threadIdx.x < gap) mine[threadIdx.x] += mine[threadIdx.x + gap];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = mine[0];
}
