// Three transposes of an n by n matrix, in blocks of 32 by 8 threads; n is a multiple of 32.

constexpr int kTile = 32;
constexpr int kRows = 8;

// A warp reads along a row and writes down a column, so each lane's store has its own sector.
__global__ void transpose_naive(const float* in, float* out, int n) {
  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    out[x * n + y + j] = in[(y + j) * n + x];
  }
}

// Transposes each tile in shared memory. A column of the tile lies in one bank.
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[kTile][kTile];
  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  }
  __syncthreads();
  x = blockIdx.y * kTile + threadIdx.x;
  y = blockIdx.x * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
  }
}

// One more word in each row spreads a column over all 32 banks.
__global__ void transpose_padded(const float* in, float* out, int n) {
  __shared__ float tile[kTile][kTile + 1];
  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  }
  __syncthreads();
  x = blockIdx.y * kTile + threadIdx.x;
  y = blockIdx.x * kTile + threadIdx.y;
  for (int j = 0; j < kTile; j += kRows) {
    out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
  }
}
