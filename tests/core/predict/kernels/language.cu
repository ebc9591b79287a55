#include <cassert>
#include <cstdint>
#include <cstdio>

#include "check.cuh"

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__device__ __noinline__ int sum_of_frames(const int* outer, int depth) {
  int own[3] = {outer[0] + 1, outer[1] + depth, 0};
  return depth == 0 ? own[0] : sum_of_frames(own, depth - 1) + own[1] - outer[1];
}

SELF_CHECK(recursion) {
  int a = 0;
  int b = 1;
  for (int i = 0; i < id % 9; ++i) b += a, a = b - a;
  CHECK(fibonacci(id % 9) == a);
  const int start[2] = {id, one};
  const int depth = id % 5;
  CHECK(sum_of_frames(start, depth) == id + depth + 1 + depth * (depth + 1) / 2);
  return 1;
}

struct Shape {
  __device__ virtual int area() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  __device__ explicit Square(int length) : side(length) {}
  __device__ int area() const override { return side * side; }
  int side;
};
struct Strip : Shape {
  __device__ explicit Strip(int size) : length(size) {}
  __device__ int area() const override { return length; }
  long long length;
};
__device__ __noinline__ int area_of(const Shape& shape) { return shape.area(); }

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*operations[])(int) = {twice, negated};

SELF_CHECK(indirect_calls) {
  const Square square(id);
  const Strip strip(id);
  const int expected = id % 3 == 0 ? id * id : id;
  CHECK(area_of(id % 3 == 0 ? static_cast<const Shape&>(square) : strip) == expected);
  Shape* made = id % 3 == 0 ? static_cast<Shape*>(new Square(id)) : new Strip(id);
  CHECK(area_of(*made) == expected);
  delete made;
  CHECK(operations[id % 2](id) == (id % 2 == 0 ? 2 * id : -id));
  return 1;
}

struct Record {
  signed char tag;
  short level;
  int values[5];
  double weight;
  int* place;
};

__device__ __noinline__ Record rotated(Record record, int by) {
  Record result = record;
  for (int i = 0; i < 5; ++i) result.values[i] = record.values[(i + by) % 5];
  result.tag = -record.tag;
  result.weight *= 2;
  *record.place = record.level;
  return result;
}

SELF_CHECK(structs) {
  const Record given{
      static_cast<signed char>(id), static_cast<short>(-id), {0, one, 2, 3, 4}, id + 0.5, scratch + id};
  const Record got = rotated(given, id);
  CHECK(got.tag == -id && got.level == -id && got.weight == 2 * id + 1);
  CHECK(got.values[2] == (2 + id) % 5 && *got.place == -id);
  return 1;
}

SELF_CHECK(local_arrays) {
  unsigned char sieve[50] = {};
  int primes = 0;
  for (int n = 2; n < 50; n += one) {
    if (sieve[n] != 0) continue;
    ++primes;
    for (int multiple = n; multiple < 50; multiple += n) sieve[multiple] = n;
  }
  CHECK(primes == 15 && sieve[49] == 7);
  int mine = 0;
  __shared__ int ours[64];
  int* places[3] = {&mine, &ours[threadIdx.x], scratch + id};
  *places[id % 3] = id;
  CHECK((id % 3 == 0 ? mine : id % 3 == 1 ? ours[threadIdx.x] : scratch[id]) == id);
  return 1;
}

__constant__ short squares[4] = {0, 1, 4, 9};
__device__ double halves[3] = {0.5, 1.5};
__device__ const double* second_half = &halves[1];
__device__ const char* words[2] = {"warp", "glass"};

SELF_CHECK(module_data) {
  CHECK(squares[id % 4] == id % 4 * (id % 4));
  CHECK(*second_half == 1.5 && halves[1 + one] == 0);
  CHECK(words[id % 2][one] == (id % 2 == 0 ? 'a' : 'l'));
  return 1;
}

SELF_CHECK(heap) {
  struct Node {
    Node* next;
    int value;
  };
  Node* list = nullptr;
  for (int i = 0; i <= id % 4; ++i) {
    auto* node = static_cast<Node*>(malloc(sizeof(Node)));
    *node = {list, id};
    list = node;
  }
  int sum = 0;
  while (Node* node = list) {
    sum += node->value;
    list = node->next;
    free(node);
  }
  CHECK(sum == id * (id % 4 + 1));
  CHECK(malloc(size_t{1} << 30) == nullptr);
  return 1;
}

__device__ bool is_near(double a, double b, double tolerance) {
  return fabs(a - b) <= tolerance * (1 + fabs(b));
}

SELF_CHECK(maths) {
  const float x = id * 0.37F + one;
  const float huge = x * 1e9F;  // takes the slow reduction of arguments, with its table and local array
  CHECK(is_near(sinf(huge), sin(static_cast<double>(huge)), 1e-6));
  CHECK(is_near(sin(1e22 * one), -0.8522008497671888, 1e-15));
  CHECK(is_near(logf(expf(x)), x, 1e-6) && is_near(log(exp(double{x})), x, 1e-15));
  CHECK(is_near(powf(x, 3 * one), double{x} * x * x, 1e-6) &&
        is_near(cbrt(pow(double{x}, 3.0 * one)), x, 1e-15));
  CHECK(is_near(atan2(1.0 * one, 1.0), 0.7853981633974483, 1e-15) && is_near(erff(one), 0.84270079, 1e-6));
  CHECK(is_near(tgamma(5.0 * one), 24, 1e-14) && fmodf(id + 0.5F, 4) == id % 4 + 0.5F);
  return 1;
}

SELF_CHECK(wide_integers) {
  const int64_t divisor = 0x100000007LL * one + id;
  const int64_t dividend = -(divisor * 1000003 + id);
  CHECK(dividend / divisor == -1000003 && dividend % divisor == -id);
  const unsigned __int128 product = static_cast<unsigned __int128>(~0ULL - id) * divisor;
  CHECK(product / divisor == ~0ULL - id && product >> 64 == __umul64hi(~0ULL - id, divisor));
  return 1;
}

SELF_CHECK(packed_integers) {
  const unsigned a = 0x80FF0510U * one;
  const unsigned b = 0x7F020A08U * one;
  CHECK(__vadd4(a, b) == 0xFF010F18 && __vaddus4(a, b) == 0xFFFF0F18 && __vsubss4(a, b) == 0x80FDFB08);
  CHECK(__vabsdiffu4(a, b) == 0x01FD0508 && __vsadu4(a, b) == 267 && __vcmpgtu4(a, b) == 0xFFFF00FF);
  CHECK(__vmaxs2(a, b) == 0x7F020A08 && __vavgu2(a, b) == 0x8001078C && __vimin_s16x2_relu(a, b) == 0x0510);
  return 1;
}

extern "C" __global__ void prints(int* verdicts, int one, int* scratch) {
  if (threadIdx.x == 3 && blockIdx.x == 1)
    printf("%s %3d %.2f %llx%c", words[one], -one, 0.5F * one, 1ULL << 40, '!');
}

extern "C" __global__ void asserts(int* verdicts, int one, int* scratch) { assert(threadIdx.x * one != 37); }

// Kernels whose addresses come from indices alone, for 128 threads and buffers of 4096 floats.

extern "C" __global__ void plain_saxpy(float* out, int n, const float* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += 2 * in[i];
}

struct Matrix {
  __device__ float& at(int row, int column) const { return cells[row * width + column]; }
  float* cells;
  int width;
};

extern "C" __global__ void plain_product(float* out, int n, float* in) {
  const Matrix a{in, n};
  const Matrix c{out, n};
  const int2 cell = make_int2(threadIdx.x % n, threadIdx.x / n + blockIdx.x);
  float2 sum = make_float2(0, 0);
  for (int k = 0; k < n; ++k) sum.x += a.at(cell.y, k) * a.at(k + 16, cell.x);
  c.at(cell.y, cell.x) = sum.x;
}

struct Sample {
  int index;
  float value;
};

__device__ Sample take(const float* from, int index) { return {index, from[index]}; }
__device__ void scale(Sample& sample, float by) { sample.value *= by; }
__device__ void put(float* to, Sample sample) { to[sample.index] = sample.value; }

extern "C" __global__ void plain_helpers(float* out, int n, const float* in) {
  Sample sample = take(in, 2 * threadIdx.x);
  scale(sample, n);
  put(out, sample);
}

extern "C" __global__ void plain_arrays(float* out, int n, const float* in) {
  int places[4];
  float values[4];
  for (int i = 0; i < 4; ++i) places[i] = threadIdx.x + i * n * 8;
  for (int i = 0; i < 4; ++i) values[i] = in[places[i]];
  for (int i = 0; i < 4; ++i) out[places[i]] = fmaxf(values[3 - i], 0);
}

extern "C" __global__ void plain_waves(float* out, int n, const float* in) {
  out[threadIdx.x] = in[threadIdx.x] * sinf(threadIdx.x * n);  // libdevice's table is no data
}

// The same shapes with a loaded index, which has to be noticed.

extern "C" __global__ void gather_helpers(float* out, int n, const float* in) {
  Sample sample = take(in, threadIdx.x);
  sample.index = sample.value;
  put(out, sample);
}

extern "C" __global__ void gather_arrays(float* out, int n, const float* in) {
  int places[4] = {};
  places[2] = in[threadIdx.x];
  out[places[threadIdx.x % 4]] = 1;
}
