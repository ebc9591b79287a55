// Elementwise kernels and transposes.

#include "common.cuh"

KERNEL triad(const float* a, const float* b, float* out, int n) {
  if (column() < n) out[column()] = a[column()] + 3 * b[column()];
}

KERNEL update_by_grid(const float* gradient, float* weight, int n) {
  for (int at = column(); at < n; at += gridDim.x * blockDim.x) weight[at] -= 0.1f * gradient[at];
}

// From NCHW with a padded width, adding a bias for each channel.
KERNEL crop_and_bias(const float* in, const float* bias, float* out, int n, int width, int pitch, int height,
                     int channels) {
  for (int at = column(); at < n; at += gridDim.x * blockDim.x) {
    const int x = at % width, y = at / width;
    out[at] = in[y * pitch + x] + bias[y / height % channels];
  }
}

KERNEL scale_backwards(const float* in, float* out, int n) {
  const int at = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
  if (at < n) out[at] = 2 * in[at];
}

KERNEL transpose_naive(const float* in, float* out, int width, int height) {
  if (column() < width && row() < height) out[column() * height + row()] = in[row() * width + column()];
}

KERNEL transpose_tiled(const float* in, float* out, int width, int height) {
  __shared__ float tile[32][33];
  const int left = blockIdx.x * 32, top = blockIdx.y * 32, x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8)
    if (left + x < width && top + y < height) tile[y][x] = in[(top + y) * width + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    if (top + x < height && left + y < width) out[(left + y) * height + top + x] = tile[x][y];
}
