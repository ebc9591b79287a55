#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "check.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

SELF_CHECK(tiles) {
  const auto block = cg::this_thread_block();
  const auto eight = cg::tiled_partition<8>(block);
  const int first = id / 8 * 8;
  CHECK(eight.shfl(id, 3) == first + 3 && eight.ballot(id % 2) == 0xAA);
  CHECK(cg::reduce(eight, id, cg::plus<int>()) == 8 * first + 28);
  CHECK(cg::reduce(eight, id * 0.5F, cg::greater<float>()) == (first + 7) * 0.5F);
  CHECK(cg::inclusive_scan(eight, one) == id % 8 + 1);
  CHECK(cg::reduce(cg::tiled_partition<64>(block), id, cg::plus<int>()) == id / 64 * 4096 + 2016);
  CHECK(cg::labeled_partition(cg::tiled_partition<32>(block), id % 4).size() == 8);
  if (id % 4 == 1) CHECK(cg::coalesced_threads().thread_rank() == id % 32 / 4);
  return 1;
}

SELF_CHECK(grid_sync) {
  const cg::grid_group grid = cg::this_grid();
  int seen = 0;
  for (int round = 1; round <= 3; ++round) {
    scratch[id] = round * id;
    grid.sync();
    seen += scratch[127 - id];
    grid.sync();
  }
  CHECK(seen == 6 * (127 - id));
  return 1;
}

SELF_CHECK(asynchronous_copies) {
  __shared__ alignas(16) int staged[3][64];
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  int* own = scratch + blockIdx.x * 256;
  for (int part = 0; part < 4; ++part) own[part * 64 + threadIdx.x] = part * 1000 + id;
  if (threadIdx.x == 0) init(&arrived, block.size());
  block.sync();
  const int opposite = 63 - threadIdx.x;
  const int expected = id ^ 63;

  cuda::memcpy_async(block, staged[2], own, cuda::aligned_size_t<16>(256), arrived);
  arrived.arrive_and_wait();
  CHECK(staged[2][opposite] == expected);

  auto pipeline = cuda::make_pipeline(block, &state);
  for (int part = 0; part < 4; ++part) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, staged[part % 2], own + part * 64, 256 * one, pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    CHECK(staged[part % 2][opposite] == part * 1000 + expected);
    pipeline.consumer_release();
  }

  cg::memcpy_async(block, staged[2], own + 64, 256);
  cg::wait(block);
  CHECK(staged[2][opposite] == 1000 + expected);
  return 1;
}

/// Loads a tile by rows and stores it by columns.
template <typename T, int M, int N>
__device__ bool transposes(int* scratch) {
  __shared__ alignas(32) T tiles[2][M * N];
  T* tile = tiles[threadIdx.x / 32];
  T* out = reinterpret_cast<T*>(scratch + (2 * blockIdx.x + threadIdx.x / 32) * M * N);
  for (int i = threadIdx.x % 32; i < M * N; i += 32) tile[i] = i;
  __syncwarp();
  wmma::fragment<wmma::accumulator, M, N, 16, T> fragment;
  wmma::load_matrix_sync(fragment, tile, N, wmma::mem_row_major);
  wmma::store_matrix_sync(out, fragment, M, wmma::mem_col_major);
  __syncwarp();
  bool is_right = true;
  for (int i = threadIdx.x % 32; i < M * N; i += 32) is_right &= out[i % N * M + i / N] == T(i);
  return __all_sync(~0U, is_right);
}

SELF_CHECK(fragments) {
  CHECK((transposes<float, 16, 16>(scratch)));
  CHECK((transposes<half, 16, 16>(scratch)));
  CHECK((transposes<int, 8, 32>(scratch)));
  CHECK((transposes<float, 32, 8>(scratch)));
  return 1;
}

SELF_CHECK(narrow_floats) {
  const half2 pair = __floats2half2_rn(id, 0.25F * one);
  const float2 got = __half22float2(__hfma2(pair, __float2half2_rn(2), __lowhigh2highlow(pair)));
  CHECK(got.x == 2 * id + 0.25F && got.y == id + 0.5F);
  CHECK(__half2int_rn(__int2half_rn(2049 * one)) == 2048 && __hisinf(__float2half(70000.0F * one)));
  CHECK(hsqrt(__int2half_rn(49 * one)) == half(7) && __hmax(half(id), half(-1)) == half(id));
  const nv_bfloat16 big = __float2bfloat16(257.0F * one);
  CHECK(__bfloat162float(big) == 256 &&
        __bfloat162float(big * nv_bfloat16(0.5F) + nv_bfloat16(id % 8)) == 128 + id % 8);

  __shared__ half total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, half(0.5F));
  __syncthreads();
  CHECK(total == half(32));
  return 1;
}
