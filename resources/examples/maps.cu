// Two element-wise maps that pass their result through memory, and the one kernel that they could be.

__global__ void scale(int n, const float* in, float* out, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = factor * in[i];
}

__global__ void add_and_clamp(int n, const float* in, const float* bias, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaxf(in[i] + bias[i], 0);
}

__global__ void scale_add_and_clamp(int n, const float* in, const float* bias, float* out, float factor) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaxf(__fmul_rn(factor, in[i]) + bias[i], 0);
}
