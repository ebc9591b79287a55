#include <cooperative_groups.h>

#include <cstdio>

struct Span {
  int count;
  const int* values;
};

__constant__ int scale[2];
__device__ int base = 100;
__device__ int* base_pointer = &base;

// Reaches its inputs in each way that needs an address of the GPU's.
extern "C" __global__ void pointers(Span span, const int* const* table, int* out) {
  out[threadIdx.x] = span.values[span.count] + scale[1] * table[1][threadIdx.x] + *base_pointer;
  if (threadIdx.x == 0) printf("base %d\n", base);
}

extern "C" __global__ void neighbours(int* turns, int* out) {
  if (threadIdx.x == 0) turns[blockIdx.x] = blockIdx.x + 1;
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) out[blockIdx.x] = turns[(blockIdx.x + 1) % gridDim.x];
}

extern "C" __global__ void roomy(int* out) {
  extern __shared__ int room[];
  room[15000 + threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = room[15031 - threadIdx.x];
}

extern "C" __global__ void traps(int* out) {
  if (out[0] == 0) __trap();
}

// It ends by itself, so that a failure of the time limit cannot hold the GPU.
extern "C" __global__ void slow(int* out) {
  for (int turn = 0; turn < 6000; ++turn) __nanosleep(1'000'000);
  out[0] = 1;
}
