struct View {
  const float* data;
  int stride;
};

__constant__ float gain;
__constant__ float weights[4];
__device__ View spare;

__global__ void gather(int n, View in, const int* order, float* const* rows, float* unused) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) rows[i % 2][i] = in.data[order[i] * in.stride] * gain * weights[i % 4] + spare.data[0];
}

__global__ void strided(const float* in, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[4 * i];
}

__global__ void count(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  atomicAdd(total, 1);
  __threadfence();
  atomicExch(lock, 0);
}
