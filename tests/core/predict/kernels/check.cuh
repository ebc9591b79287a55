#pragma once

// A self-checking kernel runs as 2 blocks of 64 threads. Each thread leaves 1 in `verdicts`, or the line of
// a check that failed. `one` is 1, which the compiler cannot know, and `scratch` has 4096 zeroed words.
#define SELF_CHECK(name)                                                          \
  __device__ int name##_verdict(int id, int one, int* scratch);                   \
  extern "C" __global__ void check_##name(int* verdicts, int one, int* scratch) { \
    const int id = blockIdx.x * blockDim.x + threadIdx.x;                         \
    verdicts[id] = name##_verdict(id, one, scratch);                              \
  }                                                                               \
  __device__ int name##_verdict(int id, int one, int* scratch)

#define CHECK(condition) \
  if (!(condition)) return __LINE__
