// General kernels, whose arguments ../cases.cpp draws.

#include "common.cuh"

// A period of 0 means never. Block b makes trips * (1 + b % spread) trips.
KERNEL strided(const float* in, const float* table, float* out, unsigned size, unsigned table_size,
               unsigned threads, unsigned trips, unsigned spread, unsigned lane_stride, unsigned block_stride,
               unsigned trip_stride, unsigned gather_period, unsigned store_period, unsigned barrier_period) {
  const auto is_due = [](unsigned trip, unsigned period) { return period != 0 && trip % period == 0; };
  const unsigned first = blockIdx.x * block_stride + threadIdx.x * lane_stride;
  float sum = 0;
  for (unsigned trip = 0; trip < trips * (1 + blockIdx.x % spread); ++trip) {
    if (threadIdx.x < threads) {
      const unsigned at = (first + trip * trip_stride) % size;
      sum += in[at];
      if (is_due(trip, gather_period)) sum += table[hashed(hashed(column()) + trip) % table_size];
      if (is_due(trip, store_period)) out[at] = sum;
    }
    if (is_due(trip, barrier_period)) __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

// A block 32 threads wide shares a panel of `a` with its row of the grid, and one of `b` with its column.
KERNEL panels(const float* a, const float* b, float* out, int width, int steps, int shared_reads,
              int is_triangular, int has_barriers) {
  __shared__ float tile[16][32];
  const int last = is_triangular ? steps * (blockIdx.y + 1) / gridDim.y : steps;
  float sum = 0;
  for (int step = 0; step < last; ++step) {
    const float left = a[(row() * steps + step) * 32 + threadIdx.x];
    tile[threadIdx.y][threadIdx.x] =
        column() < width ? b[(step * blockDim.y + threadIdx.y) * width + column()] : 0;
    has_barriers ? __syncthreads() : __syncwarp();
    for (int read = 0; read < shared_reads; ++read)
      sum += left * tile[threadIdx.y][(threadIdx.x + read) % 32];
    has_barriers ? __syncthreads() : __syncwarp();
  }
  if (column() < width) out[row() * width + column()] = sum;
}
