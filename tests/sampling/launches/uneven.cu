// Kernels whose work differs between blocks, or changes during a block.

#include "common.cuh"

// A block has 32 queries of the head blockIdx.y, and visits the tiles of 32 keys up to its own.
KERNEL causal_attention(const float* queries, const float* keys, const float* values, float* out) {
  __shared__ float key[32][65], value[32][64];
  const int head = blockIdx.y * gridDim.x * 2048, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  float query[8], sums[8] = {};
  for (int part = 0; part < 8; ++part)
    query[part] = queries[head + blockIdx.x * 2048 + part * 256 + threadIdx.x];
  for (int tile = 0; tile <= blockIdx.x; ++tile) {
    for (int at = threadIdx.x; at < 2048; at += 256) {
      key[at / 64][at % 64] = keys[head + tile * 2048 + at];
      value[at / 64][at % 64] = values[head + tile * 2048 + at];
    }
    __syncthreads();
    float score = 0;
    for (int part = 0; part < 8; ++part) score += query[part] * key[lane][warp * 8 + part];
    for (int part = 0; part < 8; ++part)
      sums[part] += __expf(score) * value[warp * 4 + part / 2][part % 2 * 32 + lane];
    __syncthreads();
  }
  for (int part = 0; part < 8; ++part) out[head + blockIdx.x * 2048 + part * 256 + threadIdx.x] = sums[part];
}

// Only the blocks within `reach` of the diagonal work.
KERNEL banded_product(const float* a, const float* b, float* c, int n, int k, int reach) {
  if (abs(static_cast<int>(blockIdx.x - blockIdx.y)) > reach) return;
  float sum = 0;
  for (int at = 0; at < k; ++at) sum += a[row() * k + at] * b[at * n + column()];
  c[row() * n + column()] = sum;
}

// One block in `rarity` reads `heavy` chunks, and the others `light`.
KERNEL few_heavy(const float* in, float* out, unsigned chunks, unsigned rarity, int light, int heavy) {
  const unsigned mixed = hashed(blockIdx.x + 1);
  const int trips = mixed % rarity == 0 ? heavy : light;
  float sum = 0;
  for (int trip = 0; trip < trips; ++trip) sum += in[(mixed / 7 + trip) % chunks * blockDim.x + threadIdx.x];
  out[column()] = sum;
}

// A resident grid streams, rereads a small tile, gathers and then writes.
KERNEL phases(const float* in, const float* table, float* out, int trips, unsigned table_size) {
  const int threads = gridDim.x * blockDim.x;
  float sum = 0;
  for (int trip = 0; trip < trips; ++trip) sum += in[trip * threads + column()];
  __syncthreads();
  for (int trip = 0; trip < 3 * trips; ++trip) sum += in[trip % 4 * threads + column()];
  __syncthreads();
  for (int trip = 0; trip < trips / 16; ++trip) sum += table[hashed(trip * threads + column()) % table_size];
  __syncthreads();
  for (int trip = 0; trip < trips; ++trip) out[trip * threads + column()] = sum + trip;
}

// Each block smooths its own segment, back and forth between two buffers.
KERNEL smooth_segments(float* even, float* odd, int length, int passes) {
  for (int pass = 0; pass < passes; ++pass) {
    const float* from = (pass % 2 ? odd : even) + blockIdx.x * length;
    float* to = (pass % 2 ? even : odd) + blockIdx.x * length;
    for (int at = threadIdx.x; at < length - 1; at += blockDim.x) to[at] = from[at] + from[at + 1];
    __syncthreads();
  }
}

// The array is in local memory, since its indices are not constants.
KERNEL local_filter(const float* in, float* out, int length, int step) {
  float window[96];
  const int threads = gridDim.x * blockDim.x;
  for (int at = 0; at < length; ++at) window[at] = in[at * threads + column()];
  for (int pass = 1; pass <= 3; ++pass)
    for (int at = 0; at < length; ++at) window[at] += window[(at + pass * step + threadIdx.x % 2) % length];
  out[column()] = window[step];
}
