#include "calls_library.cuh"

__device__ float peek(const float* from) { return *from; }
__device__ float peek_at(const float* from, int step) { return peek(from + step * threadIdx.x); }
__device__ __noinline__ float called(const float* from, int step) { return peek_at(from, step); }

__global__ void unrolled(const float* in, float* out, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += peek_at(in + 32 * i, 64);         // scattered
    sum *= peek_at(in + 32 * i + 65536, 1);  // contiguous
  }
  out[threadIdx.x] = sum;
}

__global__ void not_inlined(const float* in, float* out, int) {
  float sum = called(in, 1);
  sum += called(in + 64, 64);  // executed call
  out[threadIdx.x] = sum;
}

__global__ void with_library(float* in, float* out, int) {
  tiles::copy(tiles::View{in, 64}, tiles::View{out, 1});  // library
}

__global__ void faulting(const float* in, float* out, int count) {
  out[0] = peek(in);
  out[1] = peek(in - count);  // fault
}

__device__ void acquire(int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
}

__global__ void relocking(int* lock, float*, int count) {
  acquire(lock);          // first acquisition
  acquire(lock + count);  // second acquisition
}
