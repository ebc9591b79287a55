// Kernels whose addresses come from data or from a hash.

#include "common.cuh"

KERNEL histogram(const int* keys, unsigned* bins, int n) {
  for (int at = column(); at < n; at += gridDim.x * blockDim.x) atomicAdd(&bins[keys[at]], 1);
}

KERNEL gather(const int* indices, const float* table, float* out, int n) {
  if (column() < n) out[column()] = table[indices[column()]];
}

KERNEL sum_fours(const float4* table, float* out) {
  const float4 four = table[column()];
  out[column()] = four.x + four.y + four.z + four.w;
}

// A warp for each row. A row has `pitch / rank` entries, so with uniform ranks a few rows are very long.
KERNEL spmv_skewed(const int* ranks, const int* columns, const float* values, const float* x, float* y,
                   int pitch, int starts) {
  const int mine = column() / 32, start = hashed(mine) % starts, length = pitch / ranks[mine];
  float sum = 0;
  for (int at = threadIdx.x % 32; at < length; at += 32) sum += values[start + at] * x[columns[start + at]];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) y[mine] = sum;
}
