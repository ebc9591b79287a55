// y = A*x for a sparse matrix in CSR form, one thread per row. The matrix decides the addresses.

__global__ void spmv(int rows, const int* starts, const int* columns, const float* values, const float* x,
                     float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
    int column = columns[entry];
    float value = values[entry];
    sum += value * x[column];
  }
  y[row] = sum;
}

// Each block first copies x, which has `width` entries, into shared memory.
__global__ void spmv_cached(int rows, int width, const int* starts, const int* columns, const float* values,
                            const float* x, float* y) {
  extern __shared__ float cached_x[];
  for (int i = threadIdx.x; i < width; i += blockDim.x) cached_x[i] = x[i];
  __syncthreads();
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int entry = starts[row]; entry < starts[row + 1]; ++entry) {
    int column = columns[entry];
    float value = values[entry];
    sum += value * cached_x[column];
  }
  y[row] = sum;
}
