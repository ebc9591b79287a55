// Ordinary kernels. The model is fitted to none of them but `drift`.

#define KERNEL extern "C" __global__ void

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

KERNEL five_points(const float* in, float* out, int n) {
  const int x = column(), y = row(), at = y * n + x;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  out[at] = in[at - n] + in[at - 1] + in[at] + in[at + 1] + in[at + n];
}

KERNEL seven_points(const float* in, float* out, int n) {
  const int x = column(), y = row();
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; ++z) {
    const int at = (z * n + y) * n + x;
    out[at] = in[at - n * n] + in[at - n] + in[at - 1] + in[at] + in[at + 1] + in[at + n] + in[at + n * n];
  }
}

KERNEL rows_times_vector(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[column() * n + k] * x[k];
  y[column()] = sum;
}

KERNEL columns_times_vector(const float* a, const float* x, float* y, int n) {
  for (int k = 0; k < n; ++k) y[column()] += a[k * n + column()] * x[k];
}

KERNEL times_own_transpose(const float* a, float* c, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row() * n + k] * a[column() * n + k];
  c[row() * n + column()] = sum;
}

KERNEL read_down_columns(const float* in, float* out, int n) {
  out[row() * n + column()] = in[column() * n + row()];
}

struct Particle {
  float x, y, z, vx, vy, vz;
};

KERNEL drift(Particle* particles, float step) {
  Particle& one = particles[column()];
  one.x += step * one.vx, one.y += step * one.vy, one.z += step * one.vz;
}

KERNEL hashed_gather(const float* table, float* out, unsigned size) {
  unsigned mixed = column() * 2654435761u;
  mixed = (mixed ^ mixed >> 15) * 2246822519u;
  out[column()] = table[(mixed ^ mixed >> 13) % size];
}

KERNEL grey(const unsigned char* rgb, unsigned char* out) {
  const int at = column();
  out[at] = (rgb[3 * at] + 2 * rgb[3 * at + 1] + rgb[3 * at + 2]) / 4;
}

KERNEL softmax_rows(const float* in, float* out, int n) {
  const float* mine = in + row() * n;
  float most = -1e30f, sum = 0;
  for (int k = threadIdx.x; k < n; k += 32) most = fmaxf(most, mine[k]);
  for (int gap = 16; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, gap));
  for (int k = threadIdx.x; k < n; k += 32) sum += __expf(mine[k] - most);
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  for (int k = threadIdx.x; k < n; k += 32) out[row() * n + k] = __expf(mine[k] - most) * sum;
}

KERNEL all_pairs(const float4* bodies, float* out, int n) {
  __shared__ float4 tile[256];
  const float4 mine = bodies[column()];
  float pull = 0;
  for (int base = 0; base < n; base += 256) {
    tile[threadIdx.x] = bodies[base + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 256; ++k) {
      const float4 other = tile[k];
      const float dx = other.x - mine.x, dy = other.y - mine.y, dz = other.z - mine.z;
      pull += other.w * rsqrtf(dx * dx + dy * dy + dz * dz + 1);
    }
    __syncthreads();
  }
  out[column()] = pull;
}

// Each thread keeps 4 by 4 results of a 64 by 64 tile in registers.
KERNEL register_tiled_product(const float* a, const float* b, float* c, int n) {
  __shared__ float left[16][64], right[16][64];
  const int thread = threadIdx.y * 16 + threadIdx.x;
  float sums[4][4] = {};
  for (int base = 0; base < n; base += 16) {
    for (int part = 0; part < 4; ++part) {
      const int at = part * 256 + thread;
      left[at % 16][at / 16] = a[(blockIdx.y * 64 + at / 16) * n + base + at % 16];
      right[at / 64][at % 64] = b[(base + at / 64) * n + blockIdx.x * 64 + at % 64];
    }
    __syncthreads();
    for (int k = 0; k < 16; ++k)
      for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
          sums[i][j] += left[k][threadIdx.y * 4 + i] * right[k][threadIdx.x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i)
    for (int j = 0; j < 4; ++j) c[(row() * 4 + i) * n + column() * 4 + j] = sums[i][j];
}
