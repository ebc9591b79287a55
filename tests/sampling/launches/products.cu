// Products of an m by k matrix with a k by n matrix, or with a vector.

#include "common.cuh"

KERNEL naive(const float* a, const float* b, float* c, int m, int n, int k) {
  if (row() >= m || column() >= n) return;
  float sum = 0;
  for (int at = 0; at < k; ++at) sum += a[row() * k + at] * b[at * n + column()];
  c[row() * n + column()] = sum;
}

KERNEL tiled(const float* a, const float* b, float* c, int n, int k) {
  __shared__ float left[16][16], right[16][16];
  float sum = 0;
  for (int base = 0; base < k; base += 16) {
    left[threadIdx.y][threadIdx.x] = a[row() * k + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(base + threadIdx.y) * n + column()];
    __syncthreads();
    for (int at = 0; at < 16; ++at) sum += left[threadIdx.y][at] * right[at][threadIdx.x];
    __syncthreads();
  }
  c[row() * n + column()] = sum;
}

// The operands of one step of a block of 256 threads, each of which keeps Side by Side results.
template <int Side>
struct Tiles {
  static constexpr int kWidth = 16 * Side, kDepth = 8;
  float left[kDepth][kWidth], right[kDepth][kWidth];

  __device__ void load(const float* a, const float* b, int n, int k, int base) {
#pragma unroll
    for (int part = 0; part < Side / 2; ++part) {
      const int at = part * 256 + threadIdx.x;
      left[at % kDepth][at / kDepth] = a[(blockIdx.y * kWidth + at / kDepth) * k + base + at % kDepth];
      right[at / kWidth][at % kWidth] = b[(base + at / kWidth) * n + blockIdx.x * kWidth + at % kWidth];
    }
  }

  __device__ void multiply(float (&sums)[Side][Side]) const {
#pragma unroll
    for (int at = 0; at < kDepth; ++at)
      for (int i = 0; i < Side; ++i)
        for (int j = 0; j < Side; ++j)
          sums[i][j] += left[at][threadIdx.x / 16 + 16 * i] * right[at][threadIdx.x % 16 + 16 * j];
  }
};

template <int Side>
__device__ void store_results(const float (&sums)[Side][Side], float* c, int n) {
  const int top = blockIdx.y * 16 * Side + threadIdx.x / 16, left = blockIdx.x * 16 * Side + threadIdx.x % 16;
#pragma unroll
  for (int i = 0; i < Side; ++i)
    for (int j = 0; j < Side; ++j) c[(top + 16 * i) * n + left + 16 * j] = sums[i][j];
}

template <int Side>
__global__ void register_tiled(const float* a, const float* b, float* c, int n, int k) {
  __shared__ Tiles<Side> tiles;
  float sums[Side][Side] = {};
  for (int base = 0; base < k; base += 8) {
    tiles.load(a, b, n, k, base);
    __syncthreads();
    tiles.multiply(sums);
    __syncthreads();
  }
  store_results(sums, c, n);
}

template <int Side>
__global__ void double_buffered(const float* a, const float* b, float* c, int n, int k) {
  __shared__ Tiles<Side> tiles[2];
  float sums[Side][Side] = {};
  tiles[0].load(a, b, n, k, 0);
  __syncthreads();
  for (int step = 0; step < k / 8; ++step) {
    if (step + 1 < k / 8) tiles[(step + 1) % 2].load(a, b, n, k, (step + 1) * 8);
    tiles[step % 2].multiply(sums);
    __syncthreads();
  }
  store_results(sums, c, n);
}

template __global__ void register_tiled<4>(const float*, const float*, float*, int, int);
template __global__ void register_tiled<8>(const float*, const float*, float*, int, int);
template __global__ void double_buffered<4>(const float*, const float*, float*, int, int);
template __global__ void double_buffered<8>(const float*, const float*, float*, int, int);

KERNEL gemv_rows(const float* a, const float* x, float* y, int m, int k) {
  if (column() >= m) return;
  float sum = 0;
  for (int at = 0; at < k; ++at) sum += a[column() * k + at] * x[at];
  y[column()] = sum;
}

KERNEL gemv_columns(const float* a, const float* x, float* y, int m, int k) {
  if (column() >= m) return;
  float sum = 0;
  for (int at = 0; at < k; ++at) sum += a[at * m + column()] * x[at];
  y[column()] = sum;
}

KERNEL relu(float* c) { c[column()] = fmaxf(c[column()], 0); }
