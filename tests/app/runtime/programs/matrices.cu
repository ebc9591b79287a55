// Products on the tensor cores, against the same products by plain loops. It prints the forms that differ.
#include <cuda_bf16.h>
#include <mma.h>

#include <cstdio>

using namespace nvcuda::wmma;

__device__ int a_at(int row, int k) { return (row * 7 + k * 3) % 5 - 2; }
__device__ int b_at(int k, int column) { return (k * 5 + column * column) % 7 - 3; }

__device__ int product_at(int row, int column, int depth) {
  int sum = row - column;
  for (int k = 0; k < depth; ++k) sum += a_at(row, k) * b_at(k, column);
  return sum;
}

template <typename Factor, typename Stored, typename Sum, int M, int N, int K, bool kByRows>
__global__ void through_fragments(int form) {
  __shared__ alignas(32) Stored a[M * K], b[K * N];
  __shared__ alignas(32) Sum c[M * N];
  for (int i = threadIdx.x; i < M * K; i += 32) a[i] = kByRows ? a_at(i / K, i % K) : a_at(i % M, i / M);
  for (int i = threadIdx.x; i < K * N; i += 32) b[i] = kByRows ? b_at(i % K, i / K) : b_at(i / N, i % N);
  for (int i = threadIdx.x; i < M * N; i += 32) c[i] = i / N - i % N;
  __syncwarp();
  fragment<matrix_a, M, N, K, Factor, std::conditional_t<kByRows, row_major, col_major>> left;
  fragment<matrix_b, M, N, K, Factor, std::conditional_t<kByRows, col_major, row_major>> right;
  fragment<accumulator, M, N, K, Sum> sums;
  load_matrix_sync(left, a, kByRows ? K : M);
  load_matrix_sync(right, b, kByRows ? K : N);
  load_matrix_sync(sums, c, N, mem_row_major);
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, N, mem_row_major);
  __syncwarp();
  bool is_right = true;
  for (int i = threadIdx.x; i < M * N; i += 32) is_right &= c[i] == Sum(product_at(i / N, i % N, K));
  if (!__all_sync(~0U, is_right) && threadIdx.x == 0) printf("form %d differs\n", form);
}

__device__ unsigned halves(int low, int high) {
  return __half_as_ushort(half(low)) | __half_as_ushort(half(high)) << 16;
}

// Each register is filled as the PTX ISA's table for m16n8k16 says.
__global__ void through_registers() {
  const int group = threadIdx.x / 4, k = threadIdx.x % 4 * 2;
  const auto a = [](int row, int first) { return halves(a_at(row, first), a_at(row, first + 1)); };
  const auto b = [&](int first) { return halves(b_at(first, group), b_at(first + 1, group)); };
  float d[4];
  for (int i = 0; i < 4; ++i) d[i] = group + i / 2 * 8 - (k + i % 2);
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a(group, k)), "r"(a(group + 8, k)), "r"(a(group, k + 8)), "r"(a(group + 8, k + 8)), "r"(b(k)),
        "r"(b(k + 8)));
  for (int i = 0; i < 4; ++i) {
    if (d[i] != product_at(group + i / 2 * 8, k + i % 2, 16)) printf("lane %d differs\n", threadIdx.x);
  }
}

int main() {
  through_fragments<half, half, float, 16, 16, 16, true><<<1, 32>>>(1);
  through_fragments<half, half, half, 32, 8, 16, false><<<1, 32>>>(2);
  through_fragments<nv_bfloat16, nv_bfloat16, float, 8, 32, 16, true><<<1, 32>>>(3);
  through_fragments<precision::tf32, float, float, 16, 16, 8, false><<<1, 32>>>(4);
  through_fragments<signed char, signed char, int, 16, 16, 16, true><<<1, 32>>>(5);
  through_fragments<double, double, double, 8, 8, 4, true><<<1, 32>>>(6);
  through_fragments<double, double, double, 8, 8, 4, false><<<1, 32>>>(7);
  through_registers<<<1, 32>>>();
  std::printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
